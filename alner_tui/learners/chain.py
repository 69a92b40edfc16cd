"""Inference in a linear-chain CRF, for many sentences at once and for either learner.

There is no padding: step t handles the t-th word of every sentence that has one. Tables are tags by
words, in the order of steps and with longer sentences first, so each step works on one slice.
"""

from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Steps = list[tuple[slice, slice]]  # The words before each step's, and its own.

FORBIDDEN = -10_000.0  # Finite, as minus infinity times a zero mask is NaN.


def bio_penalties(tag_count: int) -> tuple[Floats, Floats]:
    """What to add to start and transition scores, so that an I only continues its own type."""
    tags = np.arange(tag_count)
    is_inside = (tags > 0) & (tags % 2 == 0)
    same_type = (tags[:, None] + 1) // 2 == (tags + 1) // 2
    return FORBIDDEN * is_inside, FORBIDDEN * (is_inside & ~same_type)


class Inference(NamedTuple):
    """What a CRF says of some sentences."""

    tags: Ints  # The best path, one tag a word.
    marginals: Floats  # Words by tags.
    log_probability: Floats  # Of each sentence's best path.


@dataclass(frozen=True)
class Chain:
    """A CRF's scores for the first tag, for each pair of neighbouring tags and for the last."""

    start: Floats
    transitions: Floats  # From the row's tag to the column's.
    end: Floats

    def infer(self, emissions: Floats, lengths: Ints) -> Inference:
        """`emissions` is words by tags; every length is at least 1."""
        firsts = np.cumsum(lengths) - lengths
        order = np.argsort(-lengths, kind="stable")
        alive = np.searchsorted(-lengths[order], -np.arange(lengths.max(initial=1))).tolist()
        words = np.concatenate([firsts[order[:count]] + t for t, count in enumerate(alive)])
        places = np.empty_like(words)
        places[words] = np.arange(len(words))
        lasts, bases = places[firsts + lengths - 1], list(accumulate(alive, initial=0))
        steps = [
            (slice(before, before + count), slice(base, base + count))
            for before, base, count in zip(bases, bases[1:], alive[1:], strict=False)
        ]
        scores = emissions.take(words, axis=0).T.astype(np.float64, order="C")
        scores[:, : len(lengths)] += self.start[:, None]
        scores[:, lasts] += self.end[:, None]
        scores -= scores.max(axis=0)
        tags, best = self._viterbi(scores.astype(np.float32), steps, lasts)
        marginals, scales = self._forward_backward(np.exp(scores, out=scores), steps)
        log_probability = best - np.add.reduceat(np.log(scales)[places], firsts)
        marginals = marginals.T.astype(np.float32, order="C").take(places, axis=0)
        return Inference(tags[places], marginals, np.minimum(log_probability, 0))

    def _viterbi(self, best: Floats, steps: Steps, lasts: Ints) -> tuple[Ints, Floats]:
        transitions = self.transitions.astype(np.float32)
        for before, now in steps:
            best[:, now] += (best[:, None, before] + transitions[:, :, None]).max(axis=0)
        tags = np.zeros(best.shape[1], np.intp)
        tags[lasts] = best[:, lasts].argmax(axis=0)
        for before, now in reversed(steps):
            tags[before] = (best[:, before] + transitions.take(tags[now], axis=1)).argmax(axis=0)
        return tags, best[tags[lasts], lasts]

    def _forward_backward(self, weights: Floats, steps: Steps) -> tuple[Floats, Floats]:
        """Rescaled at each word, so that a step is one matrix product."""
        transitions = np.exp(self.transitions.astype(np.float64))
        scales = weights.sum(axis=0)  # Right for first words; the steps replace the rest.
        forward, backward = weights / scales, np.ones_like(weights)
        for before, now in steps:
            mass = weights[:, now] * (transitions.T @ forward[:, before])
            scales[now] = mass.sum(axis=0)
            forward[:, now] = mass / scales[now]
        for before, now in reversed(steps):
            backward[:, before] = transitions @ (weights[:, now] * backward[:, now] / scales[now])
        forward *= backward
        return forward, scales
