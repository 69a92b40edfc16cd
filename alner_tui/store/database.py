"""SQLite connections.

They keep the rollback journal, as WAL is unsafe on network file systems. A reader then holds up
writers, so long reads go by `paged`.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from alner_tui.errors import is_damage
from alner_tui.store.sharing import create_shared, hands_down_group

_PAGE = 5_000


def connect(path: Path) -> sqlite3.Connection:
    create_shared(path)
    db = sqlite3.connect(path, timeout=30, isolation_level=None)
    db.row_factory = sqlite3.Row
    if not hands_down_group(path.parent):
        # SQLite would make each journal in its writer's own group, where colleagues cannot read it.
        create_shared(path.with_name(f"{path.name}-journal"))
        db.execute("PRAGMA journal_mode = TRUNCATE")
    return db


def last_id(db: sqlite3.Connection, table: str) -> int:
    """The highest id that a table has ever given out."""
    query = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = ?"
    return int(db.execute(query, (table,)).fetchone()[0])


def revision(db: sqlite3.Connection) -> int:
    """A cheap number that changes whenever another connection writes."""
    return int(db.execute("PRAGMA data_version").fetchone()[0])


def never_wait(db: sqlite3.Connection) -> None:
    """From now on, reading while another process writes raises an error at once."""
    db.execute("PRAGMA busy_timeout = 0")


@contextmanager
def keeping_journal(db: sqlite3.Connection) -> Iterator[None]:
    """As safe as deleting the journal after each write, and a far shorter wait for the disk."""
    (usual,) = db.execute("PRAGMA journal_mode").fetchone()
    db.execute("PRAGMA journal_mode = PERSIST")
    try:
        yield
    finally:
        with suppress(sqlite3.Error):
            db.execute(f"PRAGMA journal_mode = {usual}")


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


def is_sound(db: sqlite3.Connection) -> bool:
    """Whether every page and index can be read, and they agree."""
    try:
        return [row[0] for row in db.execute("PRAGMA integrity_check(1)")] == ["ok"]
    except sqlite3.DatabaseError as error:
        if is_damage(error):
            return False
        raise
