"""The labeller as an application."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from textual import events
from textual.screen import Screen

from alner_tui.active.strategies import STRATEGIES, find_strategy
from alner_tui.errors import AlnerError
from alner_tui.labelling.feed import EngineLink
from alner_tui.labelling.seats import take_seat
from alner_tui.labelling.tasks import TaskQueue
from alner_tui.store import Project
from alner_tui.store.labels import IMPORT
from alner_tui.store.pool import drop_leases
from alner_tui.tui.labeller.screen import LabelScreen
from alner_tui.tui.labeller.session import Session
from alner_tui.tui.safe import SafeApp


class LabellerApp(SafeApp):
    CSS_PATH = "labeller.tcss"
    TITLE = "alner label"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False  # Dragging selects a span.

    def __init__(self, session: Session, runs_engine: bool) -> None:
        super().__init__()
        self.session, self._runs_engine = session, runs_engine

    def get_default_screen(self) -> Screen[None]:
        return LabelScreen(self.session, self._runs_engine)

    async def on_event(self, event: events.Event) -> None:
        """Keys come in bursts over SSH. Were they queued on the screen, the start of a note would
        be taken for commands before its dialog had opened."""
        if (
            isinstance(event, events.Key)
            and not event.is_forwarded
            and isinstance(self.screen, LabelScreen)
        ):
            await self.screen.take_key(event)
        else:
            await super().on_event(event)


@contextmanager
def open_labeller(
    project: Project,
    annotator: str,
    overrides: Mapping[str, Any] | None = None,
    runs_engine: bool = True,
) -> Iterator[LabellerApp]:
    """An app that is ready to run, with its first sentence chosen."""
    settings = project.settings(overrides)
    _check(project, annotator, settings.strategy[0])
    engine = EngineLink(project, overrides)
    with take_seat(project) as seat:
        try:
            # As safe as deleting the journal after each save, and a far shorter wait for the disk.
            project.db.execute("PRAGMA journal_mode = PERSIST")
            drop_leases(project.db, seat)  # Those of whoever was killed in this seat.
            tasks = TaskQueue(project, settings, annotator, seat, engine)
            tasks.poll()
            yield LabellerApp(Session(tasks), runs_engine)
        finally:
            engine.close(seat)
            with suppress(sqlite3.Error):  # They expire anyway.
                project.db.execute("PRAGMA journal_mode = DELETE")
                drop_leases(project.db, seat)


def _check(project: Project, annotator: str, strategy: str) -> None:
    if not annotator or not annotator.isprintable() or annotator == IMPORT:
        raise AlnerError("That cannot be an annotator's name.", "Give another with --annotator.")
    if not project.db.execute("SELECT 1 FROM live_documents WHERE split = 'train'").fetchone():
        raise AlnerError("The project has no notes to label.", "Add some with `alner import`.")
    if not project.types().names:
        raise AlnerError("The project has no entity types.", "Add them with `alner types add`.")
    if strategy not in STRATEGIES:
        find_strategy(strategy)  # For its error.
