"""Starting the engine from a screen, which must not import it, and learning why it ended."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from alner_tui.store import Project

_MESSAGE = "engine.error"


def start_engine(
    project: Project, module: str, arguments: Sequence[str]
) -> subprocess.Popen[bytes]:
    """Run a module of this package, with the project's folder as its first argument.

    The streams are explicit, as a running Textual app has replaced the standard ones.
    """
    (project.root / _MESSAGE).unlink(missing_ok=True)
    with (project.root / "engine.log").open("wb") as log:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.{module}", str(project.root), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
            start_new_session=True,
        )


def fail(root: Path, message: str) -> NoReturn:
    """End the engine's process, and leave the message for `engine_error`."""
    (root / _MESSAGE).write_text(message, "utf-8")
    sys.exit(1)


def engine_error(project: Project) -> str:
    """The message with which the last engine that a screen started ended, if there was one."""
    path = project.root / _MESSAGE
    return path.read_text("utf-8") if path.exists() else ""
