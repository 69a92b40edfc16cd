"""Means over seeds with their 95% intervals, and the paired t-test."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import fmean, stdev

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Estimate:
    """One value a seed. SciPy loads only once an interval or a test is asked for."""

    values: tuple[float, ...]

    @property
    def mean(self) -> float:
        return fmean(self.values)

    @property
    def margin(self) -> float | None:
        """Half the width of the 95% t interval. One seed has none."""
        if len(self.values) < 2:
            return None
        from scipy.special import stdtrit

        return float(stdtrit(len(self.values) - 1, 1 - SIGNIFICANCE / 2)) * self._standard_error

    @property
    def interval(self) -> tuple[float, float] | None:
        margin = self.margin
        return None if margin is None else (self.mean - margin, self.mean + margin)

    @property
    def p_value(self) -> float | None:
        """Of the two-sided t-test that the true mean is 0."""
        if len(self.values) < 2:
            return None
        if not self._standard_error:
            return 0.0 if self.mean else 1.0
        return t_p_value(self.mean / self._standard_error, len(self.values) - 1)

    @property
    def _standard_error(self) -> float:
        return stdev(self.values) / sqrt(len(self.values))


def estimate(values: Iterable[float]) -> Estimate:
    return Estimate(tuple(map(float, values)))


def paired(first: Sequence[float], second: Sequence[float]) -> Estimate:
    """`first - second`, seed by seed: its `p_value` is the paired t-test's."""
    return estimate(a - b for a, b in zip(first, second, strict=True))


def t_p_value(t: float, degrees_of_freedom: int) -> float:
    """Two-sided."""
    from scipy.special import stdtr

    return float(2 * stdtr(degrees_of_freedom, -abs(t)))
