"""The engine's progress, written to the store for any screen to read."""

import time
from collections.abc import Callable

from alner_tui.store.runs import RunStore

_INTERVAL = 0.2  # Seconds between writes within a phase.


class Stopped(Exception):
    """A screen asked for the run to stop."""


class ProgressWriter:
    """A `Watcher` for one run."""

    def __init__(self, store: RunStore, run: str, notify: Callable[[], None]) -> None:
        self.store, self.run, self.notify = store, run, notify
        self._place: tuple[int, str] | None = None
        self._due = 0.0

    def __call__(self, number: int, phase: str, share: float) -> None:
        if (number, phase) == self._place and time.monotonic() < self._due:
            return
        if self.store.run(self.run).stop_asked:
            raise Stopped
        self.store.update(self.run, status="running", round=number, phase=phase, progress=share)
        self.notify()
        self._place, self._due = (number, phase), time.monotonic() + _INTERVAL
