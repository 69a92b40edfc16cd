"""The review of cases as an application."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from textual.screen import Screen

from alner_tui.errors import AlnerError
from alner_tui.labelling.seats import take_seat
from alner_tui.store import Project
from alner_tui.store.database import keeping_journal
from alner_tui.store.pool import drop_leases
from alner_tui.tui.cases.keys import REVIEWING
from alner_tui.tui.cases.screen import CaseScreen
from alner_tui.tui.keyed import KeyedApp
from alner_tui.tui.keymap import Keymap, check_names
from alner_tui.workflows.cases.review import Review
from alner_tui.workflows.cases.subject import open_subject
from alner_tui.workflows.processes.cases import search_job
from alner_tui.workflows.processes.supervisor import EngineSupervisor

_KEYS = "cases.keys"


class CasesApp(KeyedApp):
    """The application behind `alner cases`."""

    CSS_PATH = ["../labeller/labeller.tcss", "cases.tcss"]  # noqa: RUF012
    TITLE = "alner cases"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False  # Dragging adds an event.

    def __init__(self, review: Review, keymap: Keymap, engine: EngineSupervisor | None) -> None:
        super().__init__()
        self.review, self.engine, self._review_keys = review, engine, keymap

    def get_default_screen(self) -> Screen[None]:
        return CaseScreen(self.review, self._review_keys, self.engine)


@contextmanager
def open_review(
    project: Project,
    reviewer: str,
    label: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    runs_engine: bool = True,
) -> Iterator[CasesApp]:
    """An app that is ready to run. It shows the last sitting's queue while the search starts."""
    if not reviewer or not reviewer.isprintable():
        raise AlnerError("That cannot be a reviewer's name.", "Give another with --annotator.")
    settings = project.settings(overrides)
    check_names(settings.cases.keys, [REVIEWING], _KEYS)
    keymap = Keymap(REVIEWING, settings.cases.keys, _KEYS)
    with take_seat(project) as seat, keeping_journal(project.db):
        subject = open_subject(project, settings, label)
        job = search_job(project, subject.label)
        engine = EngineSupervisor(project, overrides, "cases", job, [subject.label])
        try:
            review = Review(subject, reviewer, seat)
            review.poll()
            yield CasesApp(review, keymap, engine if runs_engine else None)
        finally:
            engine.close(seat)
            with suppress(sqlite3.Error):  # They expire anyway.
                drop_leases(project.db, seat)
