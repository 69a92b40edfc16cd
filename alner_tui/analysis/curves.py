"""Learning curves over seeds."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from alner_tui.analysis.results import Axis, Result, by_strategy
from alner_tui.evaluation.scores import Match
from alner_tui.evaluation.statistics import Estimate, estimate

Points = Sequence[tuple[float, float]]  # (cost, F1), in the order of the rounds.


class Step(NamedTuple):
    """One round of a learning curve, over seeds."""

    cost: float  # The seeds' mean.
    f1: Estimate


def curves(
    experiment: Iterable[Result],
    label: str = "micro",
    match: Match = "lenient",
    axis: Axis = "tokens",
) -> dict[str, list[Step]]:
    """Each strategy's curve, a step a round. It ends with its shortest seed, as a mean of the
    seeds that went on would be a mean of the weakest."""
    return {
        name: [
            Step(fmean(cost for cost, _ in seeds), estimate(f1 for _, f1 in seeds))
            for seeds in zip(*(result.points(label, match, axis) for result in own), strict=False)
        ]
        for name, own in by_strategy(experiment).items()
    }


def f1_at(points: Points, cost: float) -> float:
    """Between rounds the curve is a straight line; beyond its ends, level."""
    for (x0, y0), (x1, y1) in pairwise(points):
        if x0 <= cost < x1:
            return y0 + (y1 - y0) * (cost - x0) / (x1 - x0)
    return points[0][1] if cost < points[0][0] else points[-1][1]


def cost_to_reach(points: Points, f1: float) -> float | None:
    """Where the curve first reaches a score."""
    if points[0][1] >= f1:
        return points[0][0]
    for (x0, y0), (x1, y1) in pairwise(points):
        if y1 >= f1:
            return x0 + (x1 - x0) * (f1 - y0) / (y1 - y0)
    return None
