"""The process that a labeller starts for the live engine. It ends with the last labeller.

Its arguments are the project's folder and the command line's settings, as JSON.
"""

import json
import sys
import time
from pathlib import Path

from alner_tui.store import Project
from alner_tui.store.database import keeping_journal
from alner_tui.workflows.processes.serving import PAUSE, serve


def _serve(project: Project, overrides: str) -> None:
    from alner_tui.workflows.live import LiveEngine

    # Deleting a journal at each note of progress would make a labeller's save wait for the disk.
    with keeping_journal(project.runs_db):
        engine = LiveEngine(project, project.settings(json.loads(overrides)))
        while True:
            if not engine.step():
                time.sleep(PAUSE)


def main(root: str, overrides: str) -> None:
    project = Project(Path(root))
    serve(project, "engine", lambda: _serve(project, overrides))


if __name__ == "__main__":
    main(*sys.argv[1:])
