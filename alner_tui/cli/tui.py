"""`alner tui`."""

import gc
import sys

from alner_tui.cli.options import HERE, ProjectFolder
from alner_tui.errors import AlnerError


def tui(project: ProjectFolder = HERE) -> None:
    """Open the dashboard, to watch and compare runs."""
    gc.set_threshold(100_000)  # Collecting during the imports is a tenth of the time to open.
    from alner_tui.store import Project

    opened = Project(project)
    if not has_terminal():
        remedy = "Run it in one (over SSH, with -t), or write a report with `alner export`."
        raise AlnerError("The dashboard needs a terminal.", remedy)
    from alner_tui.tui.dashboard import watch

    if watch(opened):
        print(
            f"The run goes on in the background. To watch or stop it: alner tui -p {project}",
            file=sys.stderr,
        )


def has_terminal() -> bool:
    """Textual draws on standard error."""
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))
