"""What a strategy may know. No field here holds a label that has not been paid for."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from alner_tui.config import Settings
from alner_tui.evaluation.records import Diagnostics, Json
from alner_tui.learners import Learner, Predictions, Progress, TrainedModel, silent
from alner_tui.learners.chain import Floats
from alner_tui.lexicon import Lexicon
from alner_tui.text import Example, Sentence, Span

Scores = Floats  # One for each candidate; the highest is labelled first.


class Pick(NamedTuple):
    """A candidate that a strategy chose."""

    position: int  # Among the candidates.
    score: float
    reason: str = ""  # For the person who labels it. It never quotes the text.


def best_first(scores: Scores, rng: np.random.Generator) -> Iterator[Pick]:
    """Chance breaks ties, so that file order favours none."""
    for position in np.lexsort((rng.random(len(scores)), -scores)).tolist():
        yield Pick(position, float(scores[position]))


@dataclass(frozen=True)
class Candidates:
    """The unlabelled sentences of one round. Each derived value is computed on first use."""

    sentences: Sequence[Sentence]
    labelled: Sequence[Example]
    model: TrainedModel
    learner: Learner
    lexicon: Lexicon  # The project's, grown with the labelled spans.
    types: tuple[str, ...]
    rare: tuple[str, ...]
    settings: Settings
    rng: np.random.Generator
    validation: Sequence[Example] = ()
    progress: Progress = silent
    memory: Json = field(default_factory=dict)  # What a strategy puts here, it finds next round.
    diagnostics: Diagnostics = field(default_factory=Diagnostics)  # A strategy may fill it in.
    # In a simulation: pay for the labels of sentences without adding them to the training set.
    buy: Callable[[Sequence[Sentence]], list[Example]] | None = None
    given_lexicon: Lexicon | None = None  # The project's, before it was grown.

    def __len__(self) -> int:
        return len(self.sentences)

    def narrowed(self, sentences: Sequence[Sentence]) -> Candidates:
        """The same round, asked of other sentences."""
        return replace(self, sentences=sentences, progress=silent)

    @cached_property
    def predictions(self) -> Predictions:
        return self.model.predict(self.sentences, self.progress)

    @property
    def is_scored(self) -> bool:
        return "predictions" in vars(self)

    @cached_property
    def seen(self) -> Candidates:
        """The labelled sentences, as the model and the lexicon see them."""
        return self.narrowed([example.sentence for example in self.labelled])

    @cached_property
    def terms(self) -> list[list[Span]]:
        return self.lexicon.match(self.sentences)

    @cached_property
    def mwom(self) -> list[list[Span]]:
        return self.lexicon.only(self.focus).mwom(self.sentences)

    @property
    def focus(self) -> tuple[str, ...]:
        """The types that the meta-features are built for."""
        return self.settings.meta_model.types or self.rare


# It scores every candidate, or yields them best first for as long as the budget asks.
Strategy = Callable[[Candidates], Scores | Iterator[Pick]]
