"""Each strategy against random, at equal cost and seed by seed; and its annotation rates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from alner_tui.analysis.curves import Points, cost_to_reach, f1_at
from alner_tui.analysis.results import BASELINE, Axis, Result, by_strategy
from alner_tui.evaluation.rates import annotation_rates
from alner_tui.evaluation.scores import Match
from alner_tui.evaluation.statistics import Estimate, estimate, paired


@dataclass(frozen=True)
class Standing:
    """`gain` and `saving` take the seeds that random has too; their `p_value` is the paired
    t-test's. Both are None for random itself, and where it was not run."""

    strategy: str
    budget: float  # The cost at which `f1` and `gain` are read.
    f1: Estimate
    gain: Estimate | None  # F1 above random's.
    saving: Estimate | None  # The share of random's cost that it does without; see `saving`.


def compare(
    experiment: Iterable[Result],
    label: str = "micro",
    match: Match = "lenient",
    axis: Axis = "tokens",
    budget: float | None = None,
) -> list[Standing]:
    """Best first. By default at the greatest cost that every run reached: none is extrapolated.

    A strategy that has not finished does not cut short those that have: it stands last, at the
    cost that it has reached so far.
    """
    strategies = by_strategy(experiment)
    lines = {
        name: seeds
        for name, own in strategies.items()
        if (seeds := {r.run.seed: p for r in own if (p := r.points(label, match, axis))})
    }
    ends = {name: min(p[-1][0] for p in seeds.values()) for name, seeds in lines.items()}
    finished = [end for name, end in ends.items() if strategies[name][0].run.status == "finished"]
    common = min(finished or ends.values(), default=0) if budget is None else budget
    standings = []
    for name, seeds in lines.items():
        baseline = lines.get(BASELINE, {}) if name != BASELINE else {}
        pairs = [(points, baseline[seed]) for seed, points in seeds.items() if seed in baseline]
        at = min(common, ends[name], ends[BASELINE] if pairs else common)
        gain = paired([f1_at(own, at) for own, _ in pairs], [f1_at(b, at) for _, b in pairs])
        savings = estimate(saving(*pair) for pair in pairs)
        f1 = estimate(f1_at(points, at) for points in seeds.values())
        standings.append(Standing(name, at, f1, *((gain, savings) if pairs else (None, None))))
    return sorted(standings, key=lambda standing: (-standing.budget, -standing.f1.mean))


def saving(own: Points, baseline: Points) -> float:
    """1 - own cost / the baseline's, each to first reach the lower of their two last scores.

    Both curves reach that score, so no seed drops out; a worse strategy's saving is negative.
    """
    level = min(own[-1][1], baseline[-1][1])
    cost, baseline_cost = cost_to_reach(own, level), cost_to_reach(baseline, level)
    return 1 - cost / baseline_cost if cost is not None and baseline_cost else 0.0


@dataclass(frozen=True)
class RatesOverSeeds:
    """The three rates are over the seeds that reached the target, and None if none did."""

    target: float
    seeds: int
    reached: int
    sar: Estimate | None
    tar: Estimate | None
    car: Estimate | None


def rates(experiment: Sequence[Result], target: float | None = None) -> dict[str, RatesOverSeeds]:
    """By strategy, for a strict micro-F1; by default the runs' own target, if they have one."""
    target = target or next((r.run.target for r in experiment if r.run.target), None)
    if target is None:
        return {}
    table = {}
    for name, own in by_strategy(experiment).items():
        found = [annotation_rates(result.rounds, result.run.pool, target) for result in own]
        reached = [shares for shares in found if shares]
        sar, tar, car = map(estimate, zip(*reached, strict=True)) if reached else (None,) * 3
        table[name] = RatesOverSeeds(target, len(own), len(reached), sar, tar, car)
    return table


def shown_target(experiment: Sequence[Result]) -> tuple[float, str] | None:
    """The target for a screen's or a report's rates, and where it comes from."""
    if target := next((result.run.target for result in experiment if result.run.target), None):
        return target, "the target"
    baseline = by_strategy(r for r in experiment if r.run.status == "finished").get(BASELINE, [])
    lowest = min((result.scores("strict")[-1]["micro"].f1 for result in baseline), default=0)
    return (lowest, f"{BASELINE}'s lowest last score") if lowest else None
