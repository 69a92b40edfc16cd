"""Every run of the project: watch, stop, resume or delete one, and see why one failed."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from alner_tui.analysis import phrases
from alner_tui.analysis.results import Result
from alner_tui.store.runs import ACTIVE
from alner_tui.tui.dashboard import look
from alner_tui.tui.dashboard.dialogs import Confirm
from alner_tui.tui.dashboard.look import dotted, muted, styled
from alner_tui.tui.dashboard.page import NEW_RUN, Page
from alner_tui.tui.dashboard.table import Cell, Column, TableView
from alner_tui.workflows.processes.simulation import settings_of

_COLUMNS = [
    Column("status", 11, left=True),
    Column("strategy", 12, left=True, grows=1),
    Column("seed", 4),
    Column("round", 5),
    Column("tokens", 8),
    Column("micro", 6),
    Column("rare", 6),
    Column(" learner", 12, left=True, grows=1),
    Column("exp.", 4, left=True, grows=1),
    Column("trend", 8, left=True, grows=1, optional=True),
    Column("made", 16, left=True, grows=1, optional=True),
]
_UNFINISHED = ("stopped", "failed")


class Runs(Page):
    """The page that lists, resumes and deletes runs."""

    MAIN = "#runs"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "watch", "watch"),
        NEW_RUN,
        Binding("s", "stop(False)", "stop"),
        Binding("S", "stop(True)", "stop all"),
        Binding("r", "resume(False)", "resume"),
        Binding("R", "resume(True)", show=False),
        Binding("d", "delete", "delete"),
    ]

    def compose(self) -> ComposeResult:
        yield TableView[str]("runs")
        with VerticalScroll(id="details", classes="panel"):
            yield Static()

    @property
    def _chosen(self) -> Result | None:
        return self.board.results.get(self.query_one(TableView).key or "")

    def show(self, result: Result) -> None:
        results = self.board.results
        rows = partial(self._cells, results)
        self.query_one(TableView).show(_COLUMNS, list(results), rows, start=result.run.id)
        self.entitle("#runs", phrases.counted(len(results), "run"), f"{self.board.match} F1")
        self._details()

    def _cells(self, results: dict[str, Result], key: str) -> list[Cell]:
        result, match = results[key], self.board.match
        run, last = result.run, result.rounds[-1] if result.rounds else None
        table = result.scores(match)[-1] if last else {}
        scores = [table.get(label) for label in ("micro", "rare")]
        planned = "" if result.is_labelling else f"/{run.planned_rounds}"
        history = [f1 for _, f1 in result.points("micro", match, "tokens")]
        return [
            look.state(run),
            styled("labelling" if result.is_labelling else run.strategy, "bold"),
            str(run.seed),
            f"{last.number if last else phrases.NOTHING}{planned}",
            f"{last.cost.tokens:,}" if last else "",
            *(f"{score.f1:.3f}" if score and score.support else "" for score in scores),
            muted(f" {run.learner}"),
            muted(run.experiment[:4]),
            partial(look.sparkline, history),
            muted(f"{datetime.fromtimestamp(run.created):%Y-%m-%d %H:%M}"),
        ]

    @on(TableView.Moved)
    def _details(self) -> None:
        if not (result := self._chosen):
            return
        run, settings = result.run, result.run.settings
        own = settings.get(run.learner, {})
        budgets = f"{settings.get('initial')}, then {', '.join(settings.get('batch', ()))}"
        facts = {
            "learner": dotted(*(str(own.get(k, "")) for k in ("encoder", "recipe", "groups"))),
            "budgets": dotted("" if result.is_labelling else budgets),
            "rare": dotted(", ".join(run.rare)),
            "made by": dotted(*(f"{name} {value}" for name, value in run.provenance.items())),
        }
        causes = dict.fromkeys(filter(None, (run.error, self.board.engine_error)))
        lines = [styled(f"✗ {cause}", "bold $error") for cause in causes]
        lines += [muted(name.ljust(9)) + value for name, value in facts.items() if value]
        self.write("#details Static", *lines)
        self.entitle("#details", f"run {run.id}", f"experiment {run.experiment}")

    async def action_watch(self) -> None:
        if result := self._chosen:
            self.board.pinned = "" if result.run.status == "running" else result.run.id
            await self.app.run_action("page(0)")

    def action_stop(self, every: bool) -> None:
        result = self._chosen
        chosen = [run for run in self.board.active() if every or (result and run == result.run)]
        if chosen or self.board.is_starting:
            self.attempt(partial(self.board.stop, chosen))
        elif result and result.is_labelling:
            self.notify("This engine ends when the last labeller quits.")
        else:
            self.notify("No run is at work." if every else "This run is not at work.")

    def action_resume(self, every: bool) -> None:
        if not (result := self._chosen):
            return
        chosen = self.board.experiment(result) if every else [result]
        if result.is_labelling:
            self.notify("Go on with `alner label`.")
        elif runs := [other.run for other in chosen if other.run.status in _UNFINISHED]:
            self.attempt(lambda: self.board.start(settings_of(runs)))
        else:
            self.notify("Only a stopped or failed run can be resumed.")

    def action_delete(self) -> None:
        if not (result := self._chosen):
            return
        run = result.run
        if run.status in ACTIVE:
            self.notify("Stop this run first.")
            return
        question = Content.assemble(
            "Delete the scores and selections of ",
            styled(
                "labelling" if result.is_labelling else f"{run.strategy}, seed {run.seed}", "bold"
            ),
            "?\nNotes and labels stay as they are.",
        )
        delete: Callable[[], None] = partial(self.board.delete, run.id)
        self.app.push_screen(Confirm(question), lambda sure: self.attempt(delete) if sure else None)
