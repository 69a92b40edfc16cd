"""Progress with the time left: a bar on a terminal, and now and then a line in a log."""

import time
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

_SECONDS_A_LINE = 10


class PhaseBar(Progress):
    """A progress bar for work that goes through named phases."""

    def __init__(self) -> None:
        console = Console(stderr=True, markup=False, highlight=False)
        columns = BarColumn(), TextColumn("{task.description}", markup=False)
        super().__init__(*columns, console=console, transient=True, disable=not console.is_terminal)
        self._task = self.add_task("loading", total=1)
        self._phase, self._began, self._first_share, self._logged = "", 0.0, 0.0, 0.0

    def __enter__(self) -> PhaseBar:
        super().__enter__()
        return self

    def show(self, phase: str, share: float) -> None:
        now = time.monotonic()
        if phase != self._phase:  # A resumed job's pace counts from where it resumed.
            self._phase, self._began, self._first_share, self._logged = phase, now, share, now
        text = phase
        if (gained := share - self._first_share) > 0:
            left = timedelta(seconds=round((now - self._began) * (1 - share) / gained))
            text = f"{phase}: {share:.0%}, {left} left"
        self.update(self._task, description=text, completed=share)
        if self.disable and now - self._logged > _SECONDS_A_LINE:
            self._logged = now
            self.console.print(text)
