"""The questions that are still open, and the leases that keep two people off the same one."""

import json
import random
import sqlite3
import time
from collections.abc import Iterator
from itertools import islice
from math import gcd

from alner_tui.evaluation.cost import Cost
from alner_tui.store.sentences import as_sentence
from alner_tui.text import Sentence

LEASE_SECONDS = 300
_PAGE = 400  # A reader holds up a labeller's save, so each read is short.

# A repeat of a question that was answered or skipped is not asked. Only the labeller writes `undo`
# rows, and it redoes with a fresh row, so one level of undoing is all there is to look at.
_IS_ANSWERED = """EXISTS (
    SELECT 1 FROM live_sentences AS twin CROSS JOIN live_labels AS l ON l.sentence = twin.id
    WHERE twin.question = s.question AND twin.split = 'train'
    AND l.action IN ('accept', 'settle', 'skip') AND l.types IS NOT '[]'
    AND NOT EXISTS (SELECT 1 FROM labels WHERE sentence = l.sentence AND undoes = l.id))"""
_IS_SAMPLED = """EXISTS (
    SELECT 1 FROM sentences AS twin CROSS JOIN sample ON sample.sentence = twin.id
    WHERE twin.question = s.question)"""


def draw_pool(db: sqlite3.Connection, seed: int, open_only: bool = True) -> Iterator[Sentence]:
    """The pool's distinct questions in a shuffled order, read only as far as they are wanted."""
    ids, met = _shuffled_ids(db, seed), set[int]()
    query = (
        "SELECT * FROM live_sentences AS s WHERE id IN (SELECT value FROM json_each(?))"
        " AND split = 'train' AND NOT held_out"
    )
    closed = (
        "SELECT question FROM (SELECT value AS question FROM json_each(?)) AS s"
        f" WHERE {_IS_SAMPLED} OR (? AND {_IS_ANSWERED})"
    )
    while page := list(islice(ids, _PAGE)):
        rows = {row["id"]: row for row in db.execute(query, (json.dumps(page),)).fetchall()}
        fresh = json.dumps(list({row["question"] for row in rows.values()} - met))
        met.update(question for (question,) in db.execute(closed, (fresh, open_only)).fetchall())
        for row in filter(None, map(rows.get, page)):
            if row["question"] not in met:
                met.add(row["question"])
                yield as_sentence(row)


def _last_id(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(id), 1) FROM sentences").fetchone()[0])


def _shuffled_ids(db: sqlite3.Connection, seed: int) -> Iterator[int]:
    """Steps of a length that shares no factor with the count visit every id once."""
    count, rng = _last_id(db), random.Random(seed)
    first, step = rng.randrange(count), int(count * rng.uniform(0.3, 0.7))
    while gcd(step, count) != 1:
        step += 1
    return (1 + (first + n * step) % count for n in range(count))


def pool_cost(db: sqlite3.Connection) -> Cost:
    """The sentences and tokens of the whole pool."""
    query = (
        "SELECT count(*), total(tokens) FROM live_sentences"
        " WHERE id >= ? AND id < ? AND split = 'train' AND NOT held_out"
    )
    step, total = 10 * _PAGE, Cost()
    for first in range(1, _last_id(db) + 1, step):
        sentences, tokens = db.execute(query, (first, first + step)).fetchone()
        total += Cost(sentences, int(tokens))
    return total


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
        "INSERT INTO leases SELECT question, ?, ? FROM sentences WHERE id = ?"
        " ON CONFLICT DO UPDATE SET seat = excluded.seat, expires = excluded.expires"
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
        " AND question = coalesce((SELECT question FROM sentences WHERE id = ?), question)",
        (seat, sentence),
    )
