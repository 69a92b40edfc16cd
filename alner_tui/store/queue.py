"""What the live engine writes for labellers to read: the sentences to ask next."""

import json
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from alner_tui.store.database import transaction
from alner_tui.text.spans import Span, decode_span, encode_span

LABELLING = "labelling"  # The id of a project's one labelling run.
SECOND_LOOK = "second look"  # The origin of a labelled sentence that may hold a newer type.


class QueuedSentence(NamedTuple):
    """A sentence to ask, with the spans to suggest in it."""

    sentence: int
    origin: str  # The strategy that chose it.
    reason: str
    spans: tuple[Span, ...]


def write_queue(runs_db: sqlite3.Connection, queue: Sequence[QueuedSentence]) -> None:
    rows = [
        (rank, *item[:3], json.dumps(list(map(encode_span, item.spans))))
        for rank, item in enumerate(queue)
    ]
    with transaction(runs_db):
        runs_db.execute("DELETE FROM queue")
        runs_db.executemany("INSERT INTO queue VALUES (?, ?, ?, ?, ?)", rows)


def read_queue(runs_db: sqlite3.Connection) -> list[QueuedSentence]:
    query = "SELECT sentence, origin, reason, spans FROM queue ORDER BY rank"
    return [
        QueuedSentence(sentence, origin, reason, tuple(map(decode_span, json.loads(spans))))
        for sentence, origin, reason, spans in runs_db.execute(query).fetchall()
    ]
