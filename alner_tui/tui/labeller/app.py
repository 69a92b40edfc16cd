"""The labeller as an application."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from textual.screen import Screen

from alner_tui.active.strategies import STRATEGIES, find_strategy
from alner_tui.errors import AlnerError
from alner_tui.labelling.seats import take_seat
from alner_tui.labelling.tasks import TaskQueue
from alner_tui.store import Project
from alner_tui.store.database import keeping_journal
from alner_tui.store.labels import IMPORT
from alner_tui.store.pool import drop_leases
from alner_tui.store.sentences import has_sentences
from alner_tui.tui.keyed import KeyedApp
from alner_tui.tui.keymap import Keymap, check_names
from alner_tui.tui.labeller.keys import LABELLING, word_letters
from alner_tui.tui.labeller.list_keys import BULK, NOTE, PROGRESS, REVIEW
from alner_tui.tui.labeller.screen import LabelScreen
from alner_tui.tui.labeller.session import Session
from alner_tui.workflows.processes.supervisor import EngineSupervisor

_KEYS = "labelling.keys"


class LabellerApp(KeyedApp):
    """The application behind `alner label`."""

    CSS_PATH = "labeller.tcss"
    TITLE = "alner label"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False  # Dragging selects a span.

    def __init__(
        self, session: Session, keymap: Keymap, engine: EngineSupervisor, runs_engine: bool
    ) -> None:
        super().__init__()
        self.session, self.engine, self._runs_engine = session, engine, runs_engine
        self._labelling_keys = keymap

    def get_default_screen(self) -> Screen[None]:
        return LabelScreen(self.session, self._labelling_keys, self.engine, self._runs_engine)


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
    keymap = _checked_keys(settings.labelling.keys)
    engine = EngineSupervisor(project, overrides)
    with take_seat(project) as seat, keeping_journal(project.db):
        try:
            drop_leases(project.db, seat)  # Those of whoever was killed in this seat.
            tasks = TaskQueue(project, settings, annotator, seat)
            tasks.poll()
            yield LabellerApp(
                Session(tasks, alphabet=word_letters(keymap)), keymap, engine, runs_engine
            )
        finally:
            engine.close(seat)
            with suppress(sqlite3.Error):  # They expire anyway.
                drop_leases(project.db, seat)


def _checked_keys(chosen: Mapping[str, str]) -> Keymap:
    check_names(chosen, tables := (LABELLING, REVIEW, NOTE, BULK, PROGRESS), _KEYS)
    keymap, *_ = (Keymap(table, chosen, _KEYS) for table in tables)
    if not word_letters(keymap):
        problem = "No letter is left to stand above the words."
        raise AlnerError(problem, "Give some actions other keys.", f"alner.yaml, {_KEYS}")
    return keymap


def _check(project: Project, annotator: str, strategy: str) -> None:
    if not annotator or not annotator.isprintable() or annotator == IMPORT:
        raise AlnerError("That cannot be an annotator's name.", "Give another with --annotator.")
    if not has_sentences(project, "train"):
        raise AlnerError("The project has no notes to label.", "Add some with `alner import`.")
    if not project.types().names:
        raise AlnerError("The project has no entity types.", "Add them with `alner types add`.")
    if strategy not in STRATEGIES:
        find_strategy(strategy)  # For its error.
