"""What a learner is given, and what it must do.

A learner's package has `create(resources) -> Learner` and `load(folder, types) -> Model`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable

from alner_tui.config import Settings
from alner_tui.learners.predictions import Predictions
from alner_tui.learners.starter import Starter
from alner_tui.lexicon import Lexicon
from alner_tui.text import Example, Sentence

MOST_TEXT = 50_000  # Sentences that are given to a learner to learn from without labels.

Progress = Callable[[float], None]  # Told the share done, often. It may raise to stop the work.


def silent(share: float) -> None:
    """The progress callback of work that nobody watches."""


@dataclass(frozen=True)
class Resources:
    """What stays the same from round to round."""

    settings: Settings
    lexicon: Lexicon
    text: Sequence[Sentence]  # The project's own, without labels; never test or held-out text.
    cache: Path | None = None  # For what is slow to remake.
    starter: Starter | None = None  # For a learner that can begin from it.


@dataclass(frozen=True)
class Training:
    """All that one call of `Learner.fit` is given."""

    examples: Sequence[Example]
    seed: int
    validation: Sequence[Example] = ()
    start: TrainedModel | None = None  # Continue from this model, where the learner can.
    progress: Progress = silent
    is_round: bool = False  # A later round may continue from the model, so keep what that needs.
    verdicts: Sequence[Example] = ()  # Only the words of their `spans` and `rejected` are known.


class TrainedModel(Protocol):
    """A trained model. Nothing changes it, so runs can share one."""

    @property
    def learner(self) -> str: ...

    @property
    def types(self) -> tuple[str, ...]:
        """Sorted: those that its training spans had."""

    def predict(self, sentences: Sequence[Sentence], progress: Progress = silent) -> Predictions:
        """One pass for spans, marginals and embeddings."""

    def save(self, folder: Path) -> None: ...


@runtime_checkable
class DropoutModel(Protocol):
    """A model that can predict with dropout on, as `u-mcd` needs."""

    def sample(self, sentences: Sequence[Sentence], seed: int) -> Predictions:
        """One Monte Carlo pass, with dropout on."""


class Learner(Protocol):
    """It makes a new model from labelled sentences."""

    device: str  # With its precision and the fingerprints of its files; part of a run's name.
    continues: bool  # Each round starts from the last one's model, and stops early on validation.
    starter_types: Mapping[str, str]  # As in `Starter.types`, if it does begin from the starter.

    def fit(self, training: Training) -> TrainedModel: ...
