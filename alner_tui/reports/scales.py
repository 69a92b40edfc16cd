"""Axes for the screen's plots and the report's."""

from collections.abc import Collection
from math import ceil, floor, log10
from typing import NamedTuple


class Scale(NamedTuple):
    low: float
    high: float
    step: float

    @property
    def ticks(self) -> list[float]:
        first, last = ceil(self.low / self.step - 1e-9), floor(self.high / self.step + 1e-9)
        return [round(n * self.step, 9) for n in range(first, last + 1)]

    def share(self, value: float) -> float:
        """From 0 at the low end to 1 at the high; what lies beyond is drawn at the edge."""
        return min(max((value - self.low) / (self.high - self.low), 0), 1)


def cost_scale(costs: Collection[float], most_ticks: int) -> Scale:
    low, high = min(costs), max(costs)
    if low == high:
        low, high = 0, 2 * high or 1
    return Scale(low, high, _round_step((high - low) / max(most_ticks, 2)))


def score_scale(scores: Collection[float], most_ticks: int) -> Scale:
    """At least 0.1 tall, so that noise does not look like progress."""
    high = min(max(max(scores), min(scores) + 0.1), 1)
    low = max(min(min(scores), high - 0.1), 0)
    step = max(_round_step((high - low) / max(most_ticks, 2)), 0.01)
    return Scale(floor(low / step + 1e-9) * step, ceil(high / step - 1e-9) * step, step)


def _round_step(least: float) -> float:
    unit = 10.0 ** floor(log10(least))
    return next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least * 0.999)
