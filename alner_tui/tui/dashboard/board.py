"""What the dashboard knows of the project, and what the user has chosen to look at."""

import subprocess
import time
from collections.abc import Iterable

from alner_tui.analysis.results import Axis, Result, foremost
from alner_tui.config import Settings
from alner_tui.errors import AlnerError
from alner_tui.evaluation.scores import Match
from alner_tui.store import Project
from alner_tui.store.database import revision
from alner_tui.store.runs import ACTIVE, Run, RunStore
from alner_tui.workflows.processes.child import engine_error
from alner_tui.workflows.processes.simulation import start_simulation

_LIFE_CHECK = 1.0  # Seconds. A killed engine writes nothing, so only its lock tells.


class Board:
    """The runs as last read, the user's choices, and the engine that the dashboard started."""

    def __init__(self, project: Project, tied_to: str = "") -> None:
        self.project, self.store, self.tied_to = project, RunStore(project), tied_to
        self.results: dict[str, Result] = {}
        self.match: Match = "lenient"
        self.axis: Axis = "tokens"
        self.pinned = ""  # A run that the user chose; otherwise the screens follow the engine.
        self.child: subprocess.Popen[bytes] | None = None
        self.engine_error, self._has_begun = "", False
        self._stamps: dict[str, object] = {}
        self._revision, self._read_at, self._selections = (0, 0), 0.0, 0
        self.read()

    @property
    def current(self) -> Result | None:
        if not self.results:
            return None
        return self.results.get(self.pinned) or foremost(list(self.results.values()))

    def experiment(self, result: Result) -> list[Result]:
        return [r for r in self.results.values() if r.run.experiment == result.run.experiment]

    def active(self) -> list[Run]:
        """The simulations that are running or queued."""
        simulations = (r.run for r in self.results.values() if not r.is_labelling)
        return [run for run in simulations if run.status in ACTIVE]

    @property
    def is_starting(self) -> bool:
        return self.child is not None and not self._has_begun

    @property
    def signature(self) -> object:
        """Changes whenever a page would; progress within a round is the status line's alone."""
        states = [(r.run.status, r.run.stop_asked, r.run.rare) for r in self.results.values()]
        choices = (self.match, self.axis, self.pinned, self.is_starting, self.engine_error)
        return self._stamps, self._selections, states, choices, self._revision[1]

    def poll(self) -> bool:
        """Read again if there is news, and say whether there was."""
        has_ended = self.child is not None and self.child.poll() is not None
        if self.child and has_ended:
            if self.child.returncode:
                self.engine_error = engine_error(self.project) or (
                    f"The engine ended with code {self.child.returncode}. It may have run out of"
                    " memory; finished rounds are kept."
                )
            self.child = None
        is_due = time.monotonic() - self._read_at > _LIFE_CHECK and any(
            result.run.status in ACTIVE for result in self.results.values()
        )
        if has_news := has_ended or is_due or self._revisions() != self._revision:
            self.read()
        return has_news

    def _revisions(self) -> tuple[int, int]:
        """Until there is a run, an import is news too: it changes the next step."""
        notes = 0 if self.results else revision(self.project.db)
        return revision(self.store.db), notes

    def read(self) -> None:
        self._revision, self._read_at = self._revisions(), time.monotonic()
        runs, known = self.store.runs(), self.results
        rounds = self.store.stamps()
        stamps: dict[str, object] = {r.id: (r.created, r.rare, rounds.get(r.id)) for r in runs}
        self.results = {
            run.id: known[run.id].with_run(run)
            if self._stamps.get(run.id) == stamps[run.id]
            else Result(run, self.store.rounds(run.id))
            for run in runs
        }
        self._stamps, self._selections = stamps, self.store.selections_stamp()
        self._has_begun = self._has_begun or bool(self.active())

    def start(self, settings: Settings) -> None:
        if self.child or self.project.is_locked("engine"):
            raise AlnerError("An engine is at work in this project.", "Wait for it, or stop it.")
        self.child = start_simulation(self.project, settings, self.tied_to)
        self.pinned, self.engine_error, self._has_begun = "", "", False

    def stop(self, runs: Iterable[Run]) -> None:
        """The engine obeys at its next report of progress. One that has no run yet is ended."""
        if self.is_starting:
            self.end_child()
        for run in runs:
            self.store.update(run.id, stop_asked=True)
        self.read()

    def delete(self, run: str) -> None:
        self.read()
        if run in self.results and self.results[run].run.status in ACTIVE:
            raise AlnerError("This run is at work.", "Stop it first.")
        self.store.delete(run)
        self.read()

    def end_child(self) -> None:
        """This costs at most the round in progress."""
        if self.child:
            self.child.terminate()
            self.child.wait()
            self.child = None
