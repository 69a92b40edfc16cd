"""Axes for the screen's plots and the report's."""

from collections.abc import Collection, Iterable
from math import ceil, floor, log10
from typing import NamedTuple


class Scale(NamedTuple):
    """An axis: its two ends, and the distance between its ticks."""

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
    step = _round_step((high - low) / max(most_ticks, 2))
    # A budget of 2,000 is spent at 2,003, and the axis should still begin with its tick.
    return Scale(low - low % step if low % step < step / 10 else low, high, step)


def score_scale(scores: Collection[float], edges: Iterable[float], rows: int) -> Scale:
    """The tightest whose ticks fall on whole rows, and of those the finest.

    It is at least 0.1 tall, so that noise does not look like progress. It takes in the edges
    of intervals only so far, as one from two seeds can be tall enough to flatten every line.
    """
    least, most = min(scores), max(scores)
    reach = (most - least) / 3
    scores = [least, most, *(min(max(edge, least - reach), most + reach) for edge in edges)]
    high = min(max(max(scores), min(scores) + 0.1), 1)
    low = max(min(min(scores), high - 0.1), 0)
    fits = []
    for step in (0.02, 0.05, 0.1, 0.2, 0.25, 0.5, 1):
        for rows_a_step in range(2 if rows > 3 else 1, max(rows // 2, 1) + 1):
            row = step / rows_a_step
            first = max(min(floor(low / row + 1e-9), round(1 / row) - rows), 0)
            if (first + rows) * row >= high - 1e-9:
                fits.append(Scale(first * row, (first + rows) * row, step))
    tightest = min(scale.high - scale.low for scale in fits)
    return next(scale for scale in fits if scale.high - scale.low <= 1.1 * tightest)


def _round_step(least: float) -> float:
    unit = 10.0 ** floor(log10(least))
    return next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least * 0.999)
