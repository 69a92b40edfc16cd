"""Which sentences are still open, and the leases that keep two people off the same one."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice

from alner_tui.store.types import TypeTable
from alner_tui.text import Sentence

LEASE_SECONDS = 300
_PAGE = 200  # A reader holds up a labeller's save, so each read is short.

# The standing answers and skips of the sentence `s` and its repeats. Only the labeller writes
# `undo` rows, and it redoes with a fresh row, so one level of undoing is all there is to look at.
_ANSWERS = """live_sentences AS twin CROSS JOIN live_labels AS l ON l.sentence = twin.id
    WHERE twin.repeat_key = s.repeat_key AND twin.split = 'train'
    AND l.action IN ('accept', 'settle', 'skip') AND l.types IS NOT '[]'
    AND NOT EXISTS (SELECT 1 FROM labels WHERE sentence = l.sentence AND undoes = l.id)"""


def unanswered(db: sqlite3.Connection, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    stream = iter(sentences)
    while page := list(islice(stream, _PAGE)):
        closed = _answered(db, [sentence.id for sentence in page])
        yield from (sentence for sentence in page if sentence.id not in closed)


def is_current(db: sqlite3.Connection, sentence: int) -> bool:
    """False once an amendment has changed it."""
    return bool(db.execute("SELECT 1 FROM live_sentences WHERE id = ?", (sentence,)).fetchall())


def is_open(db: sqlite3.Connection, sentence: int) -> bool:
    return is_current(db, sentence) and not _answered(db, [sentence])


def _answered(db: sqlite3.Connection, ids: Sequence[int]) -> set[int]:
    """Those that a person has dealt with, or that imports have labelled for every type."""
    query = (
        "SELECT id, repeat_key FROM sentences AS s WHERE id IN (SELECT value FROM json_each(?))"
        f" AND EXISTS (SELECT 1 FROM {_ANSWERS})"
    )
    if not (touched := db.execute(query, (json.dumps(ids),)).fetchall()):
        return set()
    types = TypeTable(db)
    return {sentence for sentence, key in touched if _is_whole(db, types, key)}


def _is_whole(db: sqlite3.Connection, types: TypeTable, repeat_key: int) -> bool:
    query = f"SELECT l.types, l.id, l.import FROM (SELECT ? AS repeat_key) AS s, {_ANSWERS}"
    unread = set(types.names)
    with closing(db.execute(query, (repeat_key,))) as rows:
        for row in rows:
            offered = types.on_offer(*row) if row["import"] else None
            if offered is None or not (unread := unread - offered):
                return True
    return False


def count_imports(db: sqlite3.Connection) -> int:
    """The pool grows only when this does."""
    return int(db.execute("SELECT count(*) FROM imports WHERE done").fetchone()[0])


def take_lease(db: sqlite3.Connection, sentence: int, seat: int) -> bool:
    """Hold a sentence and its repeats, unless another seat does. Call it in a transaction."""
    now = time.time()
    taken = db.execute(
        "INSERT INTO leases SELECT repeat_key, ?, ? FROM sentences WHERE id = ?"
        " ON CONFLICT (repeat_key) DO UPDATE SET seat = excluded.seat, expires = excluded.expires"
        " WHERE seat = excluded.seat OR expires < ?",
        (seat, now + LEASE_SECONDS, sentence, now),
    )
    return taken.rowcount > 0


def renew_leases(db: sqlite3.Connection, seat: int) -> None:
    db.execute("UPDATE leases SET expires = ? WHERE seat = ?", (time.time() + LEASE_SECONDS, seat))


def drop_leases(db: sqlite3.Connection, seat: int, sentence: int | None = None) -> None:
    """All of a seat's, or the one on a sentence."""
    db.execute(
        "DELETE FROM leases WHERE seat = ?"
        " AND repeat_key = coalesce((SELECT repeat_key FROM sentences WHERE id = ?), repeat_key)",
        (seat, sentence),
    )
