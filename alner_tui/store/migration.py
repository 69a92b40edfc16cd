"""Opening a database in today's format. Its version is the number of schema scripts it has had."""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from filelock import FileLock

from alner_tui.errors import AlnerError
from alner_tui.store.database import connect, transaction
from alner_tui.text.spans import Span, encode_span


def open_database(path: Path) -> sqlite3.Connection:
    """An older one is migrated in one transaction, with a copy beside it until that has ended."""
    db, copy = connect(path), path.with_name(f"{path.name}.before-upgrade")
    folder = files("alner_tui.store") / "schema" / path.stem
    scripts = sorted(folder.iterdir(), key=lambda script: script.name)
    if _version(db) > len(scripts):
        raise AlnerError("A later release made this project.", "Upgrade alner.", path)
    if _version(db) < len(scripts):
        try:
            with FileLock(path.with_name(".upgrade.lock")):
                _migrate(db, scripts, copy)
        except (sqlite3.Error, OSError) as error:
            problem = f"This could not be upgraded, and is unchanged: {error}."
            remedy = "The folder must be writable, with free space of three times this file's size."
            raise AlnerError(problem, remedy, path) from None
    if copy.exists():
        copy.unlink(missing_ok=True)
    db.execute("PRAGMA foreign_keys = ON")
    return db


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _migrate(db: sqlite3.Connection, scripts: Sequence[Traversable], copy: Path) -> None:
    if 0 < _version(db) < len(scripts):  # Another process may have been quicker.
        copy.unlink(missing_ok=True)
        with closing(connect(copy)) as target:
            db.backup(target)
    db.create_function("keyed_spans", 1, _keyed_spans)
    with transaction(db):
        for script in scripts[_version(db) :]:
            for statement in script.read_text("utf-8").split(";\n"):
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {len(scripts)}")


def _keyed_spans(stored: str) -> str:
    """Format 1 kept a span as a list: its start, its end, its type and then any fragments."""
    spans = (
        Span(start, end, label, tuple(rest)) for start, end, label, *rest in json.loads(stored)
    )
    return json.dumps(list(map(encode_span, spans)))
