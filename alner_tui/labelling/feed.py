"""A labeller's side of the live engine: start it, and read what it has made without waiting."""

import json
import sqlite3
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from alner_tui.errors import describe
from alner_tui.labelling.seats import has_labellers
from alner_tui.store import Project
from alner_tui.store.queue import LABELLING, Latest, QueuedSentence, latest_round, read_queue
from alner_tui.workflows.processes.child import engine_error, start_engine


class EngineLink:
    def __init__(self, project: Project, overrides: Mapping[str, Any] | None = None) -> None:
        self.project, self._overrides = project, json.dumps(overrides or {})
        self.queue: list[QueuedSentence] = []
        self.latest = Latest(0, {}, {})
        self.phase, self.progress = "starting", 0.0
        self.problem = ""  # Why there is no engine.
        self._child: subprocess.Popen[bytes] | None = None
        self._revision: int | None = None

    def read(self) -> None:
        """Where the engine is writing, keep what was read last time."""
        with suppress(sqlite3.Error):
            db = self.project.runs_db
            db.execute("PRAGMA busy_timeout = 0")
            if (revision := db.execute("PRAGMA data_version").fetchone()[0]) == self._revision:
                return
            query = "SELECT round, phase, progress, status FROM runs WHERE id = ?"
            for number, phase, progress, status in db.execute(query, (LABELLING,)).fetchall():
                self.phase = phase if status == "running" else "starting"
                self.progress = progress
                if number != self.latest.rounds:
                    self.latest = latest_round(db)
            self.queue, self._revision = read_queue(db), revision

    def keep_alive(self) -> None:
        """Start an engine if the project has none; one that failed waits for `restart`."""
        code = self._child.poll() if self._child else 0
        if code is None:
            return
        if self.project.is_locked("engine"):
            self._child, self.problem = None, ""
        elif code:
            killed = f"Its process was killed (exit code {code}), perhaps for lack of memory."
            self.problem = self.problem or engine_error(self.project) or killed
        elif not self.problem:
            self.restart()

    def restart(self) -> None:
        arguments = [str(self.project.root), self._overrides]
        try:
            self._child = start_engine(
                self.project, arguments, "alner_tui.workflows.processes.live"
            )
            self.problem, self.phase = "", "starting"
        except OSError as error:
            self.problem = describe(error)

    def close(self, seat: int) -> None:
        """The engine would soon notice that it is alone; this frees the project at once."""
        if self._child and not has_labellers(self.project, but=seat):
            self._child.kill()
            self._child.wait()
