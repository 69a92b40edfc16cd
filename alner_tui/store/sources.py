"""Each import of suggestions as a whole: what it proposes, and which notes it saw."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from alner_tui.store.labels import parse_span
from alner_tui.store.types import TypeTable
from alner_tui.text import Span

# Spans that an amended note took over from its earlier version are nobody's suggestions.
_OUTSIDE = "source != 'an earlier version'"


class Source(NamedTuple):
    """An import that brought suggestions."""

    number: int
    name: str
    types: frozenset[str]


def read_sources(db: sqlite3.Connection, types: TypeTable) -> list[Source]:
    query = f"""SELECT import, json_extract(span, '$.label') FROM suggestions
        WHERE {_OUTSIDE} AND import NOT IN pending GROUP BY 1, 2"""
    labels = defaultdict(set)
    for number, type_id in db.execute(query).fetchall():
        if type_id in types.shown:
            labels[number].add(types.shown[type_id])
    names = dict(db.execute("SELECT id, source FROM imports").fetchall())
    return [Source(n, names[n] or f"import {n}", frozenset(own)) for n, own in labels.items()]


def suggested_by(
    db: sqlite3.Connection, types: TypeTable, source: Source, sentences: Iterable[int]
) -> dict[int, list[Span]]:
    """Its spans in each of these sentences that it saw, which may be none."""
    query = f"""SELECT s.id, span FROM json_each(:ids) AS given
        CROSS JOIN live_sentences AS s ON s.id = given.value
        LEFT JOIN suggestions AS own ON own.sentence = s.id AND own.import = :n AND {_OUTSIDE}
        WHERE span NOTNULL OR s.import = :n OR EXISTS (
            SELECT 1 FROM repeated_documents WHERE document = s.document AND import = :n)"""
    found = defaultdict[int, list[Span]](list)
    values = {"ids": json.dumps(list(sentences)), "n": source.number}
    for sentence, record in db.execute(query, values).fetchall():
        found[sentence] += filter(None, [record and parse_span(json.loads(record), types)])
    return dict(found)


def suggested_sentences(db: sqlite3.Connection, most: int = -1) -> list[int]:
    """Those that have suggestions and no row in the label log, of the latest import first."""
    query = """SELECT DISTINCT own.sentence FROM suggestions AS own
        CROSS JOIN live_sentences AS s ON s.id = own.sentence
        WHERE split = 'train' AND NOT held_out AND own.import NOT IN pending AND NOT EXISTS (
            SELECT 1 FROM labels WHERE sentence = s.id AND action IN ('accept', 'settle', 'skip'))
        ORDER BY own.id DESC LIMIT ?"""
    return [sentence for (sentence,) in db.execute(query, (most,)).fetchall()][::-1]
