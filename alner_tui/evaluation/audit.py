"""How many members of a population have a rare trait, from a sample that favours the likely ones.

The population is ranked by risk and cut into strata, each of which is sampled at random. A poor
ranking only widens the interval.
"""

import random
from collections.abc import Sequence
from itertools import cycle, pairwise
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_EDGES = (0, 0.1, 0.3, 1)  # The riskiest tenth, the next fifth, and the rest.
_TURNS = (0, 2, 1, 2, 2)  # The stratum of each draw. Most go where the ranking knows least.
_MOST_DRAWN = 2_000
# The prior's weight, in members with the trait, for each limit. Jeffreys' is a half; the upper
# limit takes more, so that it holds even if every such member is in the last stratum.
_PRIOR_LOW, _PRIOR_HIGH = 0.5, 0.75


class Stratum(NamedTuple):
    """A stratum's size, how many of it were examined, and how many of those have the trait."""

    size: int
    read: int
    found: int


class Draw(NamedTuple):
    """A member of the sample, by its place in the ranking."""

    rank: int
    stratum: int
    chance: float


def draw_sample(size: int, rng: random.Random) -> list[Draw]:
    """In an order of which every first part is itself a stratified random sample."""
    bounds = pairwise(ceil(edge * size) for edge in _EDGES)
    strata = [rng.sample(range(first, stop), stop - first) for first, stop in bounds]
    taken, order = [0] * len(strata), list[tuple[int, int]]()
    for stratum in cycle(_TURNS):
        if len(order) == min(size, _MOST_DRAWN):
            break
        if taken[stratum] < len(strata[stratum]):
            order.append((strata[stratum][taken[stratum]], stratum))
            taken[stratum] += 1
    return [Draw(rank, own, taken[own] / len(strata[own])) for rank, own in order]


def estimate_total(strata: Sequence[Stratum]) -> float:
    """Horvitz and Thompson's estimate. Every stratum must have been sampled."""
    return sum(stratum.size * stratum.found / stratum.read for stratum in strata)


def interval_of_total(strata: Sequence[Stratum]) -> tuple[int, int]:
    """95% limits: those found, plus quantiles of a beta-binomial count in each unread part."""
    found = sum(stratum.found for stratum in strata)
    low = np.searchsorted(_unread(strata, _PRIOR_LOW).cumsum(), 0.025)
    high = np.searchsorted(_unread(strata, _PRIOR_HIGH).cumsum(), 0.975)
    return found + int(low), found + int(high)


def _unread(strata: Sequence[Stratum], prior: float) -> NDArray[np.float64]:
    """The chance of each count of members with the trait, among those not examined."""
    population, length = sum(s.size for s in strata), sum(s.size - s.read for s in strata) + 1
    padded = 1 << length.bit_length()
    product = np.ones(padded // 2 + 1, complex)
    for size, read, found in strata:
        yes, no, rest = found + prior * size / population, read - found + 0.5, size - read
        x = np.arange(rest)
        ratios = (rest - x) * (x + yes) / ((x + 1) * (rest - x - 1 + no))
        logs = np.r_[0, np.log(ratios).cumsum()]
        chances = np.exp(logs - logs.max())
        product *= np.fft.rfft(chances / chances.sum(), padded)
    return np.fft.irfft(product, padded)[:length]
