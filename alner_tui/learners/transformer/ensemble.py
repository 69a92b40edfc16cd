"""`train --effort high`: the usual model teaches a larger encoder, and the two then vote."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from alner_tui.learners.base import Progress, silent
from alner_tui.learners.predictions import Predictions
from alner_tui.learners.transformer import model
from alner_tui.learners.transformer.model import TransformerModel
from alner_tui.text import Sentence
from alner_tui.text.passages import passage_id

_LARGE = "large"  # The folder of the second member, inside the first one's.
_LESSON_WORDS = 120_000  # What a large encoder can train on in a quarter of an hour on two cores.
_MOST_JUDGED = 20_000  # Sentences.


@dataclass(frozen=True)
class Ensemble:
    """Two models of the same types, whose marginals are averaged."""

    usual: TransformerModel
    large: TransformerModel
    types: tuple[str, ...]
    learner: str = "transformer"

    def predict(self, sentences: Sequence[Sentence], progress: Progress = silent) -> Predictions:
        usual, large = self.usual.predict(sentences), self.large.predict(sentences, progress)
        both = replace(usual, marginals=(usual.marginals + large.marginals) / 2)
        return both.marked_from(self.usual.threshold or 0.5)

    def save(self, folder: Path) -> None:
        self.usual.save(folder)
        self.large.save(folder / _LARGE)


def load(folder: Path, types: tuple[str, ...]) -> TransformerModel | Ensemble:
    usual = model.load(folder, types)
    if not (folder / _LARGE).exists():
        return usual
    return Ensemble(usual, model.load(folder / _LARGE, types), types)


def lesson(teacher: TransformerModel, text: Sequence[Sentence]) -> list[Sentence]:
    """The unlabelled text to teach with: whole passages, drawn by how much they hold.

    Every type has an equal share of the draw, and so has chance, which supplies ordinary text.
    """
    if not (text := text[:_MOST_JUDGED]):
        return []
    found = teacher.predict(text)
    _, passages = np.unique([passage_id(s) for s in text], axis=0, return_inverse=True)
    words = np.bincount(passages, found.lengths)
    held = [np.bincount(passages, own) + 1e-9 for own in found.expected_spans.T]
    weights = sum(own / own.sum() for own in (words, *held))
    order = np.argsort(np.random.default_rng(0).exponential(size=len(words)) / weights)
    chosen = set(order[np.cumsum(words[order]) <= _LESSON_WORDS].tolist())
    return [s for s, passage in zip(text, passages.tolist(), strict=True) if passage in chosen]
