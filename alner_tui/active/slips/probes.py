"""Linear probes on an encoder's word vectors: a second opinion that knows words from elsewhere."""

import warnings
from collections.abc import Callable, Sequence

import numpy as np

from alner_tui.active.slips.mends import Probed, Reading
from alner_tui.learners.chain import Floats
from alner_tui.text import bio

_UNSEEN = -9.0  # The log chance of a class that no training word had.


class Probes:
    """They learn a word's tag, a span's type, and the gaps at which spans start and stop."""

    def __init__(self, readings: Sequence[Reading], vectors: Sequence[Floats]) -> None:
        stacked, types = np.vstack(vectors, dtype=np.float32), readings[0].types
        self._mean, self._scale = stacked.mean(axis=0), stacked.std(axis=0) + 1e-6
        pairs = list(zip(readings, map(self._padded, vectors), strict=True))
        self._tags = _probe(
            [_with_neighbours(own) for _, own in pairs],
            [tag for reading in readings for tag in reading.tags],
            len(bio.tag_names(types)),
            penalty=200,
        )
        self._kinds = _probe(
            [own[run.first + 1 : run.stop + 1].mean(axis=0) for r, own in pairs for run in r.runs],
            [run.kind for reading in readings for run in reading.runs],
            len(types),
            penalty=50,
        )
        self._edges = _probe(
            [_gaps(own) for _, own in pairs],
            [edge for reading in readings for edge in _edges(reading)],
            4,
            penalty=300,
        )

    def _padded(self, vectors: Floats) -> Floats:
        return np.pad((vectors - self._mean) / self._scale, ((1, 1), (0, 0)))

    def read(self, vectors: Floats) -> Probed:
        own = self._padded(vectors)
        edges = self._edges(_gaps(own))
        starts, stops = (np.logaddexp(edges[:, side], edges[:, 3]) for side in (1, 2))
        tags = np.exp(self._tags(_with_neighbours(own)))
        return Probed(tags, self._kinds(own[1:-1]), starts, stops)


def _with_neighbours(padded: Floats) -> Floats:
    return np.hstack([padded[1:-1], 0.7 * padded[:-2], 0.7 * padded[2:]])


def _gaps(padded: Floats) -> Floats:
    """The words on both sides, and how alike they are."""
    return np.hstack([padded[:-1], padded[1:], 0.5 * padded[:-1] * padded[1:]])


def _edges(reading: Reading) -> list[int]:
    """For each gap: 1 if a span starts there, 2 if one stops, and 3 if both do."""
    starts, stops = ({run[side] for run in reading.runs} for side in (0, 1))
    return [(gap in starts) + 2 * (gap in stops) for gap in range(len(reading.words) + 1)]


def _probe(
    rows: Sequence[Floats], classes: Sequence[int], count: int, penalty: float
) -> Callable[[Floats], Floats]:
    """A function from rows to the log chances of `count` classes."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    model, seen = LogisticRegression(alpha=penalty, max_iter=30), sorted(set(classes))
    if len(seen) > 1:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(np.vstack(rows), classes)

    def log_chances(given: Floats) -> Floats:
        logs = np.full((len(given), count), _UNSEEN, np.float32)
        logs[:, seen] = np.log(model.predict_proba(given) + 1e-7) if len(seen) > 1 else 0
        return logs

    return log_chances
