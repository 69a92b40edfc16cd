"""SQLite connections.

They keep the rollback journal, as WAL is unsafe on network file systems. A reader then holds up
writers, so long reads go by `paged`.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

_PAGE = 5_000


def connect(path: Path) -> sqlite3.Connection:
    if not path.exists():
        path.touch()
        path.chmod(0o660)  # Whatever the umask: colleagues label in one project.
    db = sqlite3.connect(path, timeout=30, isolation_level=None)
    db.row_factory = sqlite3.Row
    return db


def revision(db: sqlite3.Connection) -> int:
    """A cheap number that changes whenever another connection writes."""
    return int(db.execute("PRAGMA data_version").fetchone()[0])


def never_wait(db: sqlite3.Connection) -> None:
    """From now on, reading while another process writes raises an error at once."""
    db.execute("PRAGMA busy_timeout = 0")


@contextmanager
def keeping_journal(db: sqlite3.Connection) -> Iterator[None]:
    """As safe as deleting the journal after each write, and a far shorter wait for the disk."""
    db.execute("PRAGMA journal_mode = PERSIST")
    try:
        yield
    finally:
        with suppress(sqlite3.Error):
            db.execute("PRAGMA journal_mode = DELETE")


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
