"""Opening a database in today's format. Its version is the number of schema scripts it has had."""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from alner_tui.errors import AlnerError, DamagedFile, is_damage
from alner_tui.store.database import connect, transaction
from alner_tui.store.sharing import create_shared, shared_lock
from alner_tui.text.spans import Span, encode_span


def open_database(path: Path, is_new: bool = False) -> sqlite3.Connection:
    """An older one is migrated in one transaction, with a copy beside it until that has ended."""
    copy = path.with_name(f"{path.name}.before-upgrade")
    folder = files("alner_tui.store") / "schema" / path.stem
    scripts = sorted(folder.iterdir(), key=lambda script: script.name)
    try:
        db = connect(path)
        db.execute("SELECT count(*) FROM sqlite_master").fetchall()  # A cut file fails here.
    except sqlite3.DatabaseError as error:
        raise damaged(path, "cut short or overwritten") if is_damage(error) else error from None
    if path.name == "project.db" and not is_new and not _version(db):
        raise damaged(path, "empty")
    if _version(db) > len(scripts):
        raise AlnerError("A later release made this project.", "Upgrade alner.", path)
    if _version(db) < len(scripts):
        try:
            with shared_lock(path.with_name(".upgrade.lock")):
                _migrate(db, scripts, copy)
        except (sqlite3.Error, OSError) as error:
            if is_damage(error):
                raise damaged(path, "overwritten in places") from None
            problem = f"This could not be upgraded, and is unchanged: {error}."
            remedy = "The folder must be writable, with free space of three times this file's size."
            raise AlnerError(problem, remedy, path) from None
    if copy.exists():
        copy.unlink(missing_ok=True)
    db.execute("PRAGMA foreign_keys = ON")
    return db


def damaged(path: Path, how: str) -> DamagedFile:
    remedy = {
        "project.db": "Restore a backup into a new folder with `alner restore FILE DIR`.",
        "runs.db": "Run `alner check`, which makes a new one. No label is in it.",
    }[path.name]
    return DamagedFile(f"This file is damaged: it is {how}.", remedy, path)


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _migrate(db: sqlite3.Connection, scripts: Sequence[Traversable], copy: Path) -> None:
    if 0 < _version(db) < len(scripts):  # Another process may have been quicker.
        copy.unlink(missing_ok=True)
        create_shared(copy)
        with closing(sqlite3.connect(copy)) as target:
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
