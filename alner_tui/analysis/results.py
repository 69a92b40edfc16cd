"""Runs with their scores: where every screen, file and table gets them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from alner_tui.evaluation.records import Round
from alner_tui.evaluation.scores import AVERAGES, Counts, Level, Match, Score, score_table
from alner_tui.store import Project
from alner_tui.store.runs import Run, RunStore

Axis = Literal["sentences", "tokens", "spans", "minutes"]
AXES: tuple[Axis, ...] = ("tokens", "sentences", "spans", "minutes")
BASELINE = "random"


@dataclass(frozen=True)
class Result:
    """A run with its rounds, and the scores that follow from them."""

    run: Run
    rounds: Sequence[Round]
    _scores: dict[Level, list[dict[str, Score]]] = field(
        default_factory=dict, repr=False, compare=False
    )

    def with_run(self, run: Run) -> Result:
        """The same rounds, and the scores already worked out, under the run's latest state."""
        return replace(self, run=run)

    @property
    def is_labelling(self) -> bool:
        return self.run.kind == "labelling"

    @property
    def types(self) -> list[str]:
        """Every type that some round counted or tried to estimate."""
        named = {label for r in self.rounds for label in r.counts.get("lenient", ())}
        named |= {label for r in self.rounds for label in r.estimates}
        return sorted(named - set(AVERAGES))

    def scores(self, match: Level = "lenient") -> list[dict[str, Score]]:
        """A table a round. A labelling project's leaves out what has too few spans to say."""
        if match not in self._scores:
            nothing = dict.fromkeys(self.types, Counts())
            self._scores[match] = [self._table(r, nothing, match) for r in self.rounds]
        return self._scores[match]

    def _table(self, result: Round, nothing: dict[str, Counts], match: Level) -> dict[str, Score]:
        table = score_table(nothing | result.counts.get(match, {}), self.run.rare)
        if not self.is_labelling:
            return table
        known = {label for label, value in result.estimates.items() if value}
        for average, parts in (("macro", set(nothing)), ("rare", set(self.run.rare))):
            if parts and parts <= known:
                known.add(average)
        return {label: score for label, score in table.items() if label in known}

    def interval(self, label: str, match: Match, number: int = -1) -> tuple[float, float] | None:
        """Of a labelling project's estimated F1, which has one for lenient matching alone."""
        known = self.rounds[number].estimates.get(label)
        return (known.low, known.high) if known and match == "lenient" else None

    def points(self, label: str, match: Match, axis: Axis) -> list[tuple[float, float]]:
        """The learning curve, as (cost, F1)."""
        return [
            (getattr(result.cost, axis), table[label].f1)
            for result, table in zip(self.rounds, self.scores(match), strict=True)
            if label in table
        ]


def load_results(project: Project) -> list[Result]:
    """Oldest first."""
    store = RunStore(project)
    return [Result(run, store.rounds(run.id)) for run in store.runs()]


def by_experiment(results: Iterable[Result]) -> dict[str, list[Result]]:
    """Only runs of one experiment can be compared: they share data, settings and code."""
    experiments: dict[str, list[Result]] = {}
    for result in results:
        experiments.setdefault(result.run.experiment, []).append(result)
    return experiments


def by_strategy(experiment: Iterable[Result]) -> dict[str, list[Result]]:
    """The runs that speak for each strategy, random first.

    Those are its finished ones, so that a seed under way does not cut the others short; until
    one has finished, whichever have a round.
    """
    strategies: dict[str, list[Result]] = {}
    for result in sorted(experiment, key=lambda result: result.run.strategy != BASELINE):
        if result.rounds:
            strategies.setdefault(result.run.strategy, []).append(result)
    return {
        name: [result for result in own if result.run.status == "finished"] or own
        for name, own in strategies.items()
    }


def foremost(results: Sequence[Result]) -> Result:
    """The run to show when none was chosen: the one at work, or else the newest experiment's
    first that is not the baseline."""
    running = [result for result in results if result.run.status == "running"]
    newest = [r for r in results if r.run.experiment == results[-1].run.experiment]
    return (running or sorted(newest, key=lambda r: (not r.rounds, r.run.strategy == BASELINE)))[0]
