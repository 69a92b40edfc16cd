"""The search for slips, in a process that a labeller starts.

Its arguments are the project's folder, and the labeller's learner and encoder.
"""

import subprocess
import sys
from pathlib import Path

from alner_tui.config import Settings
from alner_tui.errors import describe
from alner_tui.store import Project
from alner_tui.store.doubts import read_doubts
from alner_tui.store.ledger import Ledger
from alner_tui.workflows.processes.serving import follow_screens

_NEW_ROWS = 50  # Of the label log. With fewer, the last list still does.


class DoubtFinder:
    """A labeller's hold on that process."""

    def __init__(self, project: Project, settings: Settings) -> None:
        self._project, self.problem = project, ""
        self._arguments = str(project.root), settings.learner, settings.transformer.encoder
        self._child: subprocess.Popen[str] | None = None

    @property
    def is_at_work(self) -> bool:
        return self._child is not None

    def start_if_due(self, ledger: Ledger) -> None:
        read_to, _ = read_doubts(self._project, ledger.types, least=2)
        if not self._child and (not read_to or abs(ledger.read_to - read_to) >= _NEW_ROWS):
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, *self._arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                encoding="utf-8",
                errors="replace",
            )

    def has_just_ended(self) -> bool:
        if self._child is None or self._child.poll() is None:
            return False
        killed = "The search for slips was stopped." if self._child.returncode else ""
        self.problem, self._child = self._child.communicate()[0].strip() or killed, None
        return True


def _main(root: str, learner: str, encoder: str) -> None:
    project = Project(Path(root))
    follow_screens(project)
    try:
        from alner_tui.workflows.doubts import find_doubts

        find_doubts(project, project.settings({"learner": learner, "transformer.encoder": encoder}))
    except Exception as error:
        print(describe(error))


if __name__ == "__main__":
    _main(*sys.argv[1:])
