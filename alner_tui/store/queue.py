"""What the live engine writes and labellers read: the queue, and its latest round."""

import json
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from alner_tui.evaluation.records import Json
from alner_tui.store.database import transaction
from alner_tui.text import Span

LABELLING = "labelling"  # The id of a project's one labelling run.


class QueuedSentence(NamedTuple):
    sentence: int
    origin: str  # The strategy that chose it.
    reason: str
    spans: tuple[Span, ...]  # Suggestions.


class Latest(NamedTuple):
    rounds: int
    notes: Json
    memory: Json


def latest_round(runs_db: sqlite3.Connection) -> Latest:
    query = "SELECT round, notes, memory FROM rounds WHERE run = ? ORDER BY round DESC LIMIT 1"
    for number, notes, memory in runs_db.execute(query, (LABELLING,)).fetchall():
        return Latest(number + 1, json.loads(notes), json.loads(memory))
    return Latest(0, {}, {})


def write_queue(runs_db: sqlite3.Connection, queue: Sequence[QueuedSentence]) -> None:
    rows = [
        (rank, *item[:3], json.dumps([(s.start, s.end, s.label) for s in item.spans]))
        for rank, item in enumerate(queue)
    ]
    with transaction(runs_db):
        runs_db.execute("DELETE FROM queue")
        runs_db.executemany("INSERT INTO queue VALUES (?, ?, ?, ?, ?)", rows)


def read_queue(runs_db: sqlite3.Connection) -> list[QueuedSentence]:
    query = "SELECT sentence, origin, reason, spans FROM queue ORDER BY rank"
    return [
        QueuedSentence(sentence, origin, reason, tuple(Span(*span) for span in json.loads(spans)))
        for sentence, origin, reason, spans in runs_db.execute(query).fetchall()
    ]
