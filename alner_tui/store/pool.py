"""Which sentences are still open, and the leases that keep two people off the same one."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from itertools import islice

from alner_tui.text import Sentence

LEASE_SECONDS = 300
_PAGE = 200  # A reader holds up a labeller's save, so each read is short.

# A repeat of a sentence that was answered or skipped is not asked. Only the labeller writes `undo`
# rows, and it redoes with a fresh row, so one level of undoing is all there is to look at.
_IS_ANSWERED = """EXISTS (
    SELECT 1 FROM live_sentences AS twin CROSS JOIN live_labels AS l ON l.sentence = twin.id
    WHERE twin.repeat_key = s.repeat_key AND twin.split = 'train'
    AND l.action IN ('accept', 'settle', 'skip') AND l.types IS NOT '[]'
    AND NOT EXISTS (SELECT 1 FROM labels WHERE sentence = l.sentence AND undoes = l.id))"""


def unanswered(db: sqlite3.Connection, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    stream = iter(sentences)
    query = (
        "SELECT id FROM sentences AS s WHERE id IN (SELECT value FROM json_each(?))"
        f" AND {_IS_ANSWERED}"
    )
    while page := list(islice(stream, _PAGE)):
        ids = json.dumps([sentence.id for sentence in page])
        closed = {row["id"] for row in db.execute(query, (ids,)).fetchall()}
        yield from (sentence for sentence in page if sentence.id not in closed)


def count_imports(db: sqlite3.Connection) -> int:
    """The pool grows only when this does."""
    return int(db.execute("SELECT count(*) FROM imports WHERE done").fetchone()[0])


def is_answered(db: sqlite3.Connection, sentence: int) -> bool:
    query = f"SELECT {_IS_ANSWERED} FROM sentences AS s WHERE id = ?"
    return bool(db.execute(query, (sentence,)).fetchone()[0])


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
