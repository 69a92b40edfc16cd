"""`alner tui`: a screen that only reads the store, and asks an engine to start or stop."""

from contextlib import suppress

from alner_tui.config import Settings
from alner_tui.errors import AlnerError
from alner_tui.store import Project
from alner_tui.tui.dashboard.app import Dashboard

__all__ = ["Dashboard", "watch", "watch_demo"]


def watch(project: Project) -> bool:
    """Open the dashboard, and say whether a simulation goes on after it has closed."""
    app = Dashboard(project)
    app.run_safely()
    return app.board.is_starting or bool(app.board.active())


def watch_demo(project: Project, settings: Settings) -> None:
    """Its engines end with it, however it ends."""
    with project.lock("demo"):
        app = Dashboard(project, tied_to="demo")
        with suppress(AlnerError):  # An engine is at work already, and can be watched.
            app.board.start(settings)
        try:
            app.run_safely()
        finally:
            app.board.end_child()
    if app.board.engine_error:
        raise AlnerError(app.board.engine_error, "Then run the demo again.")
