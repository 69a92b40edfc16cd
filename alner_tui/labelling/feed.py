"""What the live engine has made, as a labeller reads it: without ever waiting."""

import sqlite3
from contextlib import suppress

from alner_tui.evaluation.records import Round
from alner_tui.store import Project
from alner_tui.store.database import never_wait, revision
from alner_tui.store.queue import LABELLING, SECOND_LOOK, QueuedSentence, read_queue
from alner_tui.store.runs import RunStore


class EngineFeed:
    """The engine's queue, its latest round and what it is doing, as of the last `read`."""

    def __init__(self, project: Project) -> None:
        self._store = RunStore(project)
        never_wait(self._store.db)
        self.queue: list[QueuedSentence] = []
        self.second_look: dict[int, QueuedSentence] = {}  # Likeliest first.
        self.latest: Round | None = None
        self.phase, self.progress = "starting", 0.0
        self._revision: int | None = None

    @property
    def has_starter(self) -> bool:
        """Only the engine knows, as the starter model does not fit every encoder."""
        return bool(self.latest and self.latest.memory.get("has_starter"))

    def read(self) -> None:
        """Where the engine is writing, keep what was read last time."""
        with suppress(sqlite3.Error):
            if (now := revision(self._store.db)) == self._revision:
                return
            if run := self._store.find(LABELLING):
                self.phase = run.phase if run.status == "running" else "starting"
                self.progress = run.progress
                if not self.latest or run.round != self.latest.number + 1:
                    self.latest = self._store.last_round(LABELLING)
            queue, self._revision = read_queue(self._store.db), now
            self.queue = [item for item in queue if item.origin != SECOND_LOOK]
            self.second_look = {item.sentence: item for item in queue if item.origin == SECOND_LOOK}
