"""Inference in a linear-chain CRF, for many sentences at once and for either learner.

Sentences lie end to end, with no padding: step t handles the t-th word of every sentence that
has one.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]

FORBIDDEN = -10_000.0  # Finite, as minus infinity times a zero mask is NaN.


def bio_penalties(tag_count: int) -> tuple[Floats, Floats]:
    """What to add to start and transition scores, so that an I only continues its own type."""
    tags = np.arange(tag_count)
    is_inside = (tags > 0) & (tags % 2 == 0)
    same_type = (tags[:, None] + 1) // 2 == (tags + 1) // 2
    return FORBIDDEN * is_inside, FORBIDDEN * (is_inside & ~same_type)


class Inference(NamedTuple):
    tags: Ints  # The best path, one tag a word.
    marginals: Floats  # Words by tags.
    log_probability: Floats  # Of each sentence's best path.


@dataclass(frozen=True)
class Chain:
    start: Floats
    transitions: Floats  # From the row's tag to the column's.
    end: Floats

    def infer(self, emissions: Floats, lengths: Ints) -> Inference:
        """`emissions` is words by tags; every length is at least 1."""
        firsts = np.cumsum(lengths) - lengths
        scores = emissions.astype(np.float64)
        scores[firsts] += self.start
        scores[firsts + lengths - 1] += self.end
        scores -= scores.max(axis=1, keepdims=True)
        order = np.argsort(-lengths, kind="stable")
        alive = np.searchsorted(-lengths[order], -np.arange(lengths.max(initial=0)))
        steps = [firsts[order[:count]] + t for t, count in enumerate(alive)]
        tags, best = self._viterbi(scores.astype(np.float32), steps)
        marginals, log_scales = self._forward_backward(np.exp(scores), steps)
        log_probability = best[firsts + lengths - 1] - np.add.reduceat(log_scales, firsts)
        return Inference(tags, marginals.astype(np.float32), np.minimum(log_probability, 0))

    def _viterbi(self, best: Floats, steps: list[Ints]) -> tuple[Ints, Floats]:
        transitions = self.transitions.astype(np.float32)
        for rows in steps[1:]:
            best[rows] += (best[rows - 1].T[:, :, None] + transitions[:, None, :]).max(axis=0)
        tags = best.argmax(axis=1)  # Right for last words; the rest are traced back from those.
        for rows in reversed(steps[1:]):
            tags[rows - 1] = (best[rows - 1] + transitions.T[tags[rows]]).argmax(axis=1)
        return tags, best.max(axis=1)

    def _forward_backward(self, weights: Floats, steps: list[Ints]) -> tuple[Floats, Floats]:
        """Rescaled at each word, so that a step is one matrix product."""
        transitions = np.exp(self.transitions.astype(np.float64))
        forward, backward, scales = weights.copy(), np.ones_like(weights), np.ones(len(weights))
        for t, rows in enumerate(steps):
            mass = weights[rows] * (forward[rows - 1] @ transitions) if t else weights[rows]
            scales[rows] = mass.sum(axis=1)
            forward[rows] = mass / scales[rows, None]
        for rows in reversed(steps[1:]):
            backward[rows - 1] = (
                weights[rows] * backward[rows] / scales[rows, None]
            ) @ transitions.T
        return forward * backward, np.log(scales)
