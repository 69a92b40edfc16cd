"""How simulated runs look in a plain terminal: progress on standard error, results on output."""

from collections.abc import Sequence
from statistics import fmean

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn
from rich.table import Table

from alner_tui.evaluation.scores import score_table
from alner_tui.store import Project
from alner_tui.store.runs import Run, RunStore


class RunProgress(Progress):
    """A bar for the run in progress, and a line for each round that ends."""

    def __init__(self, project: Project) -> None:
        console = Console(stderr=True, markup=False, highlight=False)
        columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
        super().__init__(*columns, console=console, transient=True, disable=not console.is_terminal)
        self._store, self._reported = RunStore(project), dict[str, int]()
        self._task: TaskID = self.add_task("loading", total=None)

    def show(self, run: Run) -> None:
        if not self._reported and "starter" in run.provenance:
            self.console.print(f"The starter model is {run.provenance['starter']}.")
        name = f"{run.strategy}, seed {run.seed}"
        place = f"{name}: round {run.round} of {run.planned_rounds}, {run.phase}"
        self.update(self._task, description=place, total=1.001, completed=run.progress)
        done, reported = (
            run.round + (run.status == "finished"),
            self._reported.setdefault(run.id, 0),
        )
        if done > reported:
            for result in self._store.rounds(run.id)[reported:done]:
                scores = score_table(result.counts["lenient"], run.rare)
                self.console.print(
                    f"{name}, round {result.number}: {result.cost.tokens:,} tokens, "
                    f"micro-F1 {scores['micro'].f1:.3f}, rare-type F1 {scores['rare'].f1:.3f}"
                )
            self._reported[run.id] = done


def print_runs(project: Project, runs: Sequence[Run]) -> None:
    """Each strategy's last round, averaged over its seeds."""
    store = RunStore(project)
    table = Table("strategy", "seeds", "sentences", "tokens", "micro", "macro", "rare", box=None)
    for strategy in dict.fromkeys(run.strategy for run in runs):
        done = [run for run in runs if run.strategy == strategy and run.status == "finished"]
        if lasts := [store.rounds(run.id)[-1] for run in done]:
            scores = [score_table(last.counts["lenient"], done[0].rare) for last in lasts]
            table.add_row(
                strategy,
                str(len(done)),
                f"{fmean(last.cost.sentences for last in lasts):,.0f}",
                f"{fmean(last.cost.tokens for last in lasts):,.0f}",
                *(
                    f"{fmean(s[name].f1 for s in scores):.3f}"
                    for name in ("micro", "macro", "rare")
                ),
            )
    console = Console(markup=False, highlight=False)
    console.print(f"Lenient F1 after the last round. Rare types: {', '.join(runs[0].rare)}.")
    console.print(table)
