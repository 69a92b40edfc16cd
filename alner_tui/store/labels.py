"""The append-only label log, and the consensus that a sentence's rows add up to."""

import json
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, Literal

from alner_tui.store.database import paged
from alner_tui.store.types import TypeTable
from alner_tui.text import Span, Stretch
from alner_tui.text.spans import decode_span, encode_span

IMPORT = "import"  # The origin of imported labels, and their annotator unless the file names one.
CHECK = "held-out sample"  # The origin of a blind answer to a sentence that the sampler drew.

# `accept` is one annotator's answer. `settle` overrules all earlier answers for its types.
# `undo` cancels the row that it names, which may be an `undo` itself. The rest say nothing
# of what the sentence holds: their spans are only where the annotator had got to.
Action = Literal["accept", "settle", "skip", "flag", "draft", "undo"]


@dataclass(frozen=True, slots=True)
class Label:
    """One row of the log. Offsets count from the sentence's start, as in `Example`."""

    sentence: int
    action: Action
    annotator: str
    spans: tuple[Span, ...] = ()
    types: frozenset[str] | None = None  # For which the whole sentence was read; None: all.
    parts: tuple[Stretch, ...] = ()  # Where an import read only part of the sentence.
    origin: str = ""  # How it was chosen: `IMPORT`, a strategy's name, or a kind of sample.
    inclusion: float | None = None
    seconds: float | None = None
    note: str | None = field(default=None, repr=False)
    undoes: int | None = None
    at: float = field(default_factory=time.time)
    id: int = 0
    suggested: frozenset[Span] = frozenset()  # Those of a draft's spans that nobody has confirmed.


@dataclass(frozen=True, slots=True)
class Consensus:
    """What a sentence's annotators agree on, and the types that they dispute."""

    spans: tuple[Span, ...] = ()
    types: frozenset[str] | None = frozenset()  # With an agreed answer; None: all.
    parts: tuple[Stretch, ...] = ()
    disputed: frozenset[str] = frozenset()

    @property
    def is_usable(self) -> bool:
        """Whether it may train or score."""
        return self.types != frozenset() and not self.disputed


def standing(history: Sequence[Label]) -> list[Label]:
    """The rows that have not been undone, oldest first."""
    cancelled: set[int | None] = set()
    rows = []
    for label in reversed(history):
        if label.id in cancelled:
            continue
        if label.action == "undo":
            cancelled.add(label.undoes)
        else:
            rows.append(label)
    return rows[::-1]


def overrules(later: Label, earlier: Label) -> bool:
    """A person is asked about an imported sentence only as a check, or for the types that it
    lacks, and then with its labels on the screen."""
    was_asked = later.origin == CHECK or (later.origin != IMPORT and earlier.types is not None)
    return later.action == "settle" or (earlier.origin == IMPORT and was_asked)


def resolve(history: Sequence[Label], types: Sequence[str]) -> Consensus:
    """Type by type, each annotator's latest answer counts; where they differ, it is disputed."""
    rows = [label for label in standing(history) if label.action in ("accept", "settle")]
    if len(rows) < 2:
        return Consensus(rows[0].spans, rows[0].types, rows[0].parts) if rows else Consensus()
    latest: dict[str, dict[str, Label]] = defaultdict(dict)
    for label in rows:
        for name in types if label.types is None else label.types:
            others = {by: row for by, row in latest[name].items() if not overrules(label, row)}
            latest[name] = others | {label.annotator: label}
    answers = {
        name: [tuple(s for s in row.spans if s.label == name) for row in given.values()]
        for name, given in latest.items()
    }
    disputed = {name for name, given in answers.items() if len(set(map(frozenset, given))) > 1}
    agreed = frozenset(answers.keys() - disputed)
    spans = [span for name in agreed for span in answers[name][0]]
    # Spans of a type for which nobody read the whole sentence are kept all the same.
    spans += {span for label in rows for span in label.spans if span.label not in answers}
    is_whole = len(agreed) == len(types)
    parts = () if is_whole else tuple(dict.fromkeys(part for row in rows for part in row.parts))
    return Consensus(tuple(sorted(spans)), None if is_whole else agreed, parts, frozenset(disputed))


def stored_span(span: Span, types: TypeTable) -> dict[str, Any]:
    return encode_span(span) | {"label": types.id_of(span.label)}


def parse_span(record: dict[str, Any], types: TypeTable) -> Span | None:
    """None if its type was removed."""
    name = types.shown.get(record["label"])
    return decode_span(record | {"label": name}) if name else None


def append_label(
    db: sqlite3.Connection, label: Label, types: TypeTable, importing: int | None = None
) -> int:
    """Write a row and return its id. Outside a transaction, it is on disk when this returns."""

    def ids(names: frozenset[str] | None) -> list[int] | None:
        return None if names is None else types.ids_of(names)

    # A person was offered today's types, whatever is added or imported later.
    is_open = importing and label.types is None
    offered = types.names if label.types is None else label.types
    spans = [
        stored_span(span, types) | ({"suggested": True} if span in label.suggested else {})
        for span in sorted(label.spans)
    ]
    parts = [[part.start, part.end, ids(part.types)] for part in label.parts]
    cursor = db.execute(
        "INSERT INTO labels (sentence, import, action, annotator, at, seconds, origin, inclusion,"
        " types, spans, parts, note, undoes) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            *(label.sentence, importing, label.action, label.annotator, label.at, label.seconds),
            *(label.origin, label.inclusion),
            None if is_open else json.dumps(types.ids_of(offered)),
            json.dumps(spans),
            json.dumps(parts) if parts else None,
            *(label.note, label.undoes),
        ),
    )
    return cursor.lastrowid or 0


def parse_label(row: sqlite3.Row, types: TypeTable) -> Label:
    def offered(ids: str | None) -> frozenset[str] | None:
        return types.on_offer(ids, row["id"], row["import"])

    spans = {  # A merge can make two spans one.
        span: "suggested" in record
        for record in json.loads(row["spans"])
        if (span := parse_span(record, types))
    }
    parts = json.loads(row["parts"]) if row["parts"] else ()
    return Label(
        **{name: row[name] for name in _PLAIN_COLUMNS},
        spans=tuple(sorted(spans)),
        suggested=frozenset(filter(spans.get, spans)),
        types=offered(row["types"]),
        parts=tuple(
            Stretch(start, end, offered(None if ids is None else json.dumps(ids)))
            for start, end, ids in parts
        ),
    )


_PLAIN_COLUMNS = "id sentence action annotator at seconds origin inclusion note undoes".split()


def _group(rows: Iterable[sqlite3.Row], types: TypeTable) -> dict[int, list[Label]]:
    """Rows of the labels table, oldest first, by sentence."""
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["sentence"]].append(parse_label(row, types))
    return dict(grouped)


def histories(
    db: sqlite3.Connection, types: TypeTable, sentences: Iterable[int] | None = None
) -> dict[int, list[Label]]:
    """The rows of each of these sentences that has any; by default, of every sentence."""
    if sentences is None:
        return _group(paged(db, "SELECT * FROM live_labels"), types)
    query = (
        "SELECT * FROM live_labels WHERE sentence IN (SELECT value FROM json_each(?)) ORDER BY id"
    )
    return _group(db.execute(query, (json.dumps(list(sentences)),)).fetchall(), types)


def has_labels(db: sqlite3.Connection) -> bool:
    return bool(db.execute("SELECT 1 FROM live_labels").fetchone())


def origins_of_answers(db: sqlite3.Connection) -> set[str]:
    """How the sentences that only people labelled came to be chosen."""
    query = (
        "SELECT DISTINCT origin FROM live_labels WHERE action IN ('accept', 'settle') AND sentence"
        " NOT IN (SELECT sentence FROM live_labels WHERE import IS NOT NULL)"
    )
    return {origin for (origin,) in db.execute(query).fetchall()}


def last_drafts(db: sqlite3.Connection, annotator: str) -> list[int]:
    """The sentences that an annotator left half marked since they last saved one, oldest first."""
    query = (
        "SELECT sentence, action FROM labels WHERE import IS NULL AND annotator = ?"
        " ORDER BY id DESC LIMIT 100"
    )
    rows = takewhile(
        lambda row: row["action"] == "draft", db.execute(query, (annotator,)).fetchall()
    )
    return list(dict.fromkeys(row["sentence"] for row in rows))[::-1]


def recent_sentences(db: sqlite3.Connection, annotator: str, most: int = 1_000) -> list[int]:
    """Those that an annotator last answered or skipped, oldest first."""
    query = (
        "SELECT sentence FROM labels WHERE import IS NULL AND annotator = ?"
        " AND action IN ('accept', 'skip') ORDER BY id DESC LIMIT ?"
    )
    rows = db.execute(query, (annotator, most)).fetchall()
    return list(dict.fromkeys(row[0] for row in reversed(rows)))
