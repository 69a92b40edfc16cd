"""The life of a process that works for the people at a project's screens, and ends with them."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

from alner_tui.errors import AlnerError, describe
from alner_tui.labelling.seats import has_labellers
from alner_tui.store import Project
from alner_tui.workflows.processes.child import fail

PAUSE = 0.25  # Seconds between two looks for work.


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
            time.sleep(PAUSE)
    os._exit(0)


def follow_screens(project: Project) -> None:
    """Make this process give way to the screens, and end with the last of them."""
    _give_way()
    threading.Thread(target=_end_with_labellers, args=(project,), daemon=True).start()


def serve(project: Project, job: str, work: Callable[[], None]) -> None:
    """Do the work under the job's lock, and leave a message for the screen if it fails."""
    follow_screens(project)
    with ExitStack() as stack:
        try:
            stack.enter_context(project.lock(job))
        except AlnerError:
            return  # Another screen's process was quicker.
        from alner_tui.workflows.progress import Stopped

        try:
            work()
        except Stopped:
            fail(project.root, "It was stopped from the dashboard.")
        except Exception as error:
            fail(project.root, describe(error))
