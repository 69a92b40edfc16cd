"""SQLite files with schema versions.

They keep the rollback journal, as WAL is unsafe on network file systems. A reader then holds up
writers, so long reads go by `paged`.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from alner_tui.errors import AlnerError

_PAGE = 5_000


def connect(path: Path) -> sqlite3.Connection:
    """Open a database, and run the scripts in `schema/<its stem>/` that it has not had."""
    if not path.exists():
        path.touch()
        path.chmod(0o660)  # Whatever the umask: colleagues label in one project.
    db = sqlite3.connect(path, timeout=30, isolation_level=None)
    db.row_factory = sqlite3.Row
    folder = files("alner_tui.store") / "schema" / path.stem
    scripts = sorted(folder.iterdir(), key=lambda script: script.name)
    if _version(db) > len(scripts):
        raise AlnerError("A later release made this project.", "Upgrade alner.", path)
    if _version(db) < len(scripts):
        with transaction(db):
            for script in scripts[_version(db) :]:
                for statement in script.read_text("utf-8").split(";\n"):
                    db.execute(statement)
            db.execute(f"PRAGMA user_version = {len(scripts)}")
    db.execute("PRAGMA foreign_keys = ON")
    return db


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """All or nothing, and on disk when it ends. An inner one joins the outer."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.commit()
    finally:
        db.rollback()


def paged(
    db: sqlite3.Connection,
    query: str,
    parameters: Sequence[object] = (),
    page: int = _PAGE,
    after: int = -1,
) -> Iterator[sqlite3.Row]:
    """The rows of a query in the order of its first column, a unique `id`, a page at a time.

    Give a lowest id as `after`: were it in the query, SQLite would start each page from there.
    """
    paging = f"SELECT * FROM ({query}) WHERE id > ? ORDER BY id LIMIT {page}"
    while rows := db.execute(paging, (*parameters, after)).fetchall():
        yield from rows
        after = rows[-1][0]
