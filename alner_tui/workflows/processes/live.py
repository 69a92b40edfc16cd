"""The process that a labeller starts for the live engine. It ends with the last labeller.

Its arguments are the project's folder and the command line's settings, as JSON.
"""

import json
import os
import sys
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from alner_tui.errors import AlnerError, describe
from alner_tui.labelling.seats import has_labellers
from alner_tui.store import Project
from alner_tui.store.database import keeping_journal
from alner_tui.workflows.processes.child import fail

_PAUSE = 0.25


def _give_way() -> None:
    """Run below the screen, and leave it a core. The numerical libraries must not be loaded yet."""
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(name, str(max((os.cpu_count() or 2) // 2, 1)))
    if sys.platform == "win32":
        from ctypes import windll

        windll.kernel32.SetPriorityClass(-1, 0x4000)  # This process; below normal.
    else:
        os.nice(10)


def _end_with_labellers(project: Project) -> None:
    """Even in the middle of training: whatever the engine writes is whole or absent."""
    with suppress(OSError):
        while has_labellers(project):
            time.sleep(_PAUSE)
    os._exit(0)


def _serve(project: Project, overrides: str) -> None:
    from alner_tui.workflows.live import LiveEngine

    # Deleting a journal at each note of progress would make a labeller's save wait for the disk.
    with keeping_journal(project.runs_db):
        engine = LiveEngine(project, project.settings(json.loads(overrides)))
        while True:
            if not engine.step():
                time.sleep(_PAUSE)


def main(root: str, overrides: str) -> None:
    _give_way()
    project = Project(Path(root))
    threading.Thread(target=_end_with_labellers, args=(project,), daemon=True).start()
    with ExitStack() as stack:
        try:
            stack.enter_context(project.lock("engine"))
        except AlnerError:
            return  # Another labeller's engine was quicker.
        from alner_tui.workflows.progress import Stopped

        try:
            _serve(project, overrides)
        except Stopped:
            fail(project.root, "It was stopped from the dashboard.")
        except Exception as error:
            fail(project.root, describe(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
