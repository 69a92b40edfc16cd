"""Starting the engine from a screen, which must not import it."""

import subprocess
import sys
from collections.abc import Sequence

from alner_tui.store import Project


def start_engine(
    project: Project, arguments: Sequence[str], module: str = "alner_tui"
) -> subprocess.Popen[bytes]:
    """Run `python -m module arguments`. Its messages go to the log that `engine_error` reads.

    The streams are explicit, as a running Textual app has replaced the standard ones.
    """
    with (project.root / "engine.log").open("wb") as log:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", module, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
            start_new_session=True,
        )


def engine_error(project: Project) -> str:
    """The message with which the last engine that a screen started ended, if there was one."""
    log = project.root / "engine.log"
    text = log.read_text("utf-8", "replace") if log.exists() else ""
    return text.partition("Error: ")[2].strip()
