"""Strategies that compare embeddings: paper 1's D-Cos and R-Cos, paper 2's IDiv and IDD."""

from collections.abc import Iterator

import numpy as np

from alner_tui.active.strategies.candidates import Candidates, Pick, Scores
from alner_tui.active.strategies.uncertainty import least_confidence
from alner_tui.learners.chain import Floats

_SHORTLIST = 20_000  # Bounds the work of one pick of the k-centre cover.
_PAIRS_AT_ONCE = 1 << 24


def directions(pool: Candidates) -> Floats:
    """The embeddings at length 1, so that a product is a cosine."""
    embeddings = pool.predictions.embeddings
    lengths: Floats = np.linalg.norm(embeddings, axis=1, keepdims=True)
    return embeddings / np.maximum(lengths, 1e-12)


def mean_similarity(pool: Candidates, others: Candidates) -> Scores:
    """The mean of the cosines is the product with the mean direction, so no pair is formed."""
    if not len(others):
        return np.zeros(len(pool))
    similarity: Scores = directions(pool) @ directions(others).mean(axis=0)
    return similarity


def cosine_distance(pool: Candidates) -> Scores:
    """D-Cos: unlike what is already labelled."""
    return 1 - mean_similarity(pool, pool.seen)


def information_diversity(pool: Candidates) -> Scores:
    """IDiv (Kholghi et al. 2015; reconstructed): uncertain, and unlike what is labelled."""
    return least_confidence(pool) * cosine_distance(pool)


def information_density_and_diversity(pool: Candidates) -> Scores:
    """IDD (reconstructed): IDiv, but no outlier of the pool."""
    return information_diversity(pool) * mean_similarity(pool, pool)


def k_centre(pool: Candidates) -> Iterator[Pick]:
    """R-Cos (Sener and Savarese 2018): always the farthest from all that is labelled or picked.

    A large pool is covered a shortlist at a time, the farthest sentences first.
    """
    points = directions(pool)
    distances = _distance_to_nearest(points, directions(pool.seen))
    order = np.lexsort((pool.rng.random(len(pool)), -distances))
    for first in range(0, len(pool), _SHORTLIST):
        rows = order[first : first + _SHORTLIST]
        listed, gaps = points[rows], distances[rows]
        for _ in rows:
            farthest = gaps.argmax()
            yield Pick(int(rows[farthest]), float(gaps[farthest]))
            gaps = np.minimum(gaps, 1 - listed @ listed[farthest])
            gaps[farthest] = -np.inf


def _distance_to_nearest(points: Floats, centres: Floats) -> Floats:
    step = _PAIRS_AT_ONCE // max(len(centres), 1) + 1
    parts = (points[first : first + step] @ centres.T for first in range(0, len(points), step))
    distances: Floats = 1 - np.concatenate([part.max(axis=1, initial=-1) for part in parts])
    return distances
