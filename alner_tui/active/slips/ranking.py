"""The classifier of mends, and each sentence's chance of holding a slip."""

import random
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from alner_tui.active.slips.evidence import Evidence, Habits
from alner_tui.active.slips.mends import SLIPS_A_SENTENCE, Mend, Reading
from alner_tui.learners.base import Progress
from alner_tui.learners.chain import Floats

_FOLDS = 10  # Of the habits.
_CLASSIFIERS = 5  # Each judges the sentences that it did not learn from.
_MOST_LEARNED = 150  # Sentences of each fold.
_USUAL = 0.05  # The share of sentences that are taken to hold a slip.


class Slip(NamedTuple):
    """A sentence's likeliest mend, and the chance that it needs any."""

    reading: Reading
    chance: float
    mend: Mend


def likeliest_slips(readings: Sequence[Reading], progress: Progress) -> list[Slip]:
    """Likeliest first. A sentence for which no mend can be thought of is left out."""
    habits, rng, slips = Habits(readings), random.Random(0), list[Slip]()
    folds = [readings[first::_FOLDS] for first in range(_FOLDS)]
    lessons = list[Floats]()
    for fold in folds:
        learned = rng.sample(fold, min(len(fold), _MOST_LEARNED))
        rows = list(_lesson(Evidence(habits, fold), learned, rng))
        lessons.append(np.array(rows, np.float32))
        progress(len(lessons) / _FOLDS / 2)
    for part in range(_CLASSIFIERS):
        others = [t for n, t in enumerate(lessons) if n % _CLASSIFIERS != part and t.size]
        if others and len(set((table := np.vstack(others))[:, 0])) == 2:
            classifier = _fitted(table)
            for fold in folds[part::_CLASSIFIERS]:
                slips += _judged(classifier, Evidence(habits, fold), fold)
        progress((1 + (part + 1) / _CLASSIFIERS) / 2)
    return sorted(slips, key=lambda slip: -slip.chance)


def _lesson(
    evidence: Evidence, readings: Sequence[Reading], rng: random.Random
) -> Iterator[list[float]]:
    """Rows of whether the mend is of a made slip, its weight, and its features."""
    for reading in readings:
        for mend in reading.mends(reading.runs):
            yield [0, 1, *evidence.of_mend(reading, reading.runs, mend)]
        for runs, mend, weight in reading.slips(rng):
            yield [1, weight, *evidence.of_mend(reading, runs, mend)]


def _fitted(table: Floats) -> Any:
    from sklearn.ensemble import HistGradientBoostingClassifier

    classifier = HistGradientBoostingClassifier(
        learning_rate=0.07,
        max_iter=150,
        max_leaf_nodes=15,
        min_samples_leaf=min(40, 1 + len(table) // 100),
        l2_regularization=2,
        max_features=0.4,
        early_stopping=False,
        random_state=0,
    )
    features = table[:, 2:]
    features[:, np.isnan(features).all(axis=0)] = 0
    return classifier.fit(features, table[:, 0], sample_weight=table[:, 1])


def _judged(classifier: Any, evidence: Evidence, fold: Sequence[Reading]) -> Iterator[Slip]:
    """A mend's odds say how much likelier the labels are to come of that slip than to be meant."""
    for first in range(0, len(fold), _MOST_LEARNED):
        some = [(r, list(r.mends(r.runs))) for r in fold[first : first + _MOST_LEARNED]]
        rows = [evidence.of_mend(r, r.runs, mend) for r, mends in some for mend in mends]
        odds = np.exp(classifier.decision_function(np.array(rows, np.float32))) if rows else []
        for reading, mends in some:
            own, odds = odds[: len(mends)], odds[len(mends) :]
            if mends:
                total = float(sum(own)) / SLIPS_A_SENTENCE * _USUAL / (1 - _USUAL)
                yield Slip(reading, total / (1 + total), mends[int(np.argmax(own))])
