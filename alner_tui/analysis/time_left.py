"""How long runs still need, judged from the rounds that their experiment has timed."""

from collections.abc import Sequence

from alner_tui.analysis.results import Result
from alner_tui.store.runs import ACTIVE, Run

_PHASES = ("training", "testing", "selecting")


def seconds_left(experiment: Sequence[Result]) -> float | None:
    """Until its running and queued runs have played every round. None before any has a round."""
    timed = [result for result in experiment if result.rounds]
    if not timed:
        return None
    total = 0.0
    for result in experiment:
        run = result.run
        if run.status not in ACTIVE or run.stop_asked:
            continue
        guide = max(timed, key=lambda r: (r.run.strategy == run.strategy, len(r.rounds)))
        for number in range(len(result.rounds), run.planned_rounds + 1):
            expected = _expected(guide, number, run)
            total += sum(expected[phase] * _share_left(run, number, phase) for phase in _PHASES)
    return total


def _expected(guide: Result, number: int, run: Run) -> dict[str, float]:
    """The guide's times for a round. Past its last, training grows with the labelled tokens."""
    first, known = guide.rounds[0], guide.rounds[min(number, len(guide.rounds) - 1)]
    times = {phase: known.timings.get(phase, 0.0) for phase in _PHASES}
    growth = known.cost.tokens - first.cost.tokens
    batch = growth / known.number if known.number else first.cost.tokens / 2
    times["training"] *= 1 + batch * (number - known.number) / max(known.cost.tokens, 1)
    times["selecting"] *= number < run.planned_rounds
    return times


def _share_left(run: Run, number: int, phase: str) -> float:
    if run.status != "running" or number != run.round or run.phase not in _PHASES:
        return 1
    ahead = _PHASES.index(phase) - _PHASES.index(run.phase)
    return 1 - run.progress if not ahead else float(ahead > 0)
