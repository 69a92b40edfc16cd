"""The spans that imported files propose. They are shown to a person, and never train or score."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable

from alner_tui.store.labels import parse_span, stored_span
from alner_tui.store.types import TypeTable
from alner_tui.text import Suggestion


def add_suggestions(
    db: sqlite3.Connection,
    sentence: int,
    suggestions: Iterable[Suggestion],
    types: TypeTable,
    importing: int,
) -> None:
    """Offsets count from the sentence's start."""
    db.executemany(
        "INSERT INTO suggestions (sentence, import, source, span, confidence)"
        " VALUES (?, ?, ?, ?, ?)",
        [
            (sentence, importing, s.source, json.dumps(stored_span(s.span, types)), s.confidence)
            for s in suggestions
        ],
    )


def read_suggestions(
    db: sqlite3.Connection, types: TypeTable, sentences: Iterable[int]
) -> dict[int, list[Suggestion]]:
    """For each sentence and type, those of the latest import that had any."""
    query = """SELECT * FROM suggestions WHERE sentence IN (SELECT value FROM json_each(?))
        AND import NOT IN pending ORDER BY import DESC, id"""
    found, latest = defaultdict(list), dict[tuple[int, str], int]()
    for row in db.execute(query, (json.dumps(list(sentences)),)).fetchall():
        span = parse_span(json.loads(row["span"]), types)
        if (
            span
            and latest.setdefault((row["sentence"], span.label), row["import"]) == row["import"]
        ):
            found[row["sentence"]].append(Suggestion(span, row["confidence"], row["source"]))
    return dict(found)
