"""The append-only log of verdicts, and the names that reviewers have merged."""

import json
import sqlite3
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from alner_tui.store.cases.findings import Finding
from alner_tui.store.cases.notes import IMPORTED
from alner_tui.store.database import paged
from alner_tui.store.labels import stored_span
from alner_tui.store.types import TypeTable
from alner_tui.text import Span
from alner_tui.text.context import as_attributes
from alner_tui.text.documents import stable_hash

NameKind = Literal["event", "drug"]

# An amendment moves the sentence `s` to a newer version of its note.
_FIRST_CAME = f"""(SELECT min({IMPORTED}) FROM placements AS p
    CROSS JOIN documents AS d ON d.id = p.document WHERE p.sentence = s.id)"""


@dataclass(frozen=True, slots=True)
class Verdict:
    """A reviewer's decision on a finding. The finding's own `drugs` are those that were offered."""

    finding: Finding
    is_confirmed: bool
    drugs: tuple[str, ...] = field(repr=False)  # Those that the reviewer blames.
    reviewer: str
    seconds: float | None = None
    wave: int | None = None  # The audit in which it was found.
    at: float = field(default_factory=time.time)
    id: int = 0


def append_verdict(db: sqlite3.Connection, verdict: Verdict, label: str) -> int:
    found = verdict.finding
    span = Span(found.start, found.end, label, (), as_attributes(found.cues), verdict.drugs)
    offered = {"confidence": found.chance, "suspects": found.drugs, "cues": found.cues}
    row = db.execute(
        "INSERT INTO verdicts (sentence, span, action, annotator, at, seconds, wave)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)",
        (
            found.sentence,
            json.dumps(stored_span(span, TypeTable(db)) | offered),
            "confirm" if verdict.is_confirmed else "reject",
            *(verdict.reviewer, verdict.at, verdict.seconds, verdict.wave),
        ),
    )
    return row.lastrowid or 0


def undo_verdicts(db: sqlite3.Connection, ids: Iterable[int], reviewer: str) -> list[int]:
    """Cancel these rows, which may be undoings themselves. Gives the ids of the new rows."""
    insert = """INSERT INTO verdicts (sentence, span, action, annotator, at, undoes)
        SELECT sentence, span, 'undo', ?, ?, id FROM verdicts WHERE id = ?"""
    return [db.execute(insert, (reviewer, time.time(), row)).lastrowid or 0 for row in ids]


class VerdictLog:
    """The verdicts on one type. Each row is read once."""

    def __init__(self, db: sqlite3.Connection, label: str) -> None:
        self._db, self._types = db, TypeTable(db).ids_of([label])
        self._rows: dict[int, Verdict | int] = {}  # A number is the row that an undoing cancels.

    def standing(self) -> list[Verdict]:
        """Those that have not been undone, oldest first."""
        query = f"""SELECT v.*, s.text, d.grp, coalesce({_FIRST_CAME}, {IMPORTED}) AS imported
            FROM verdicts AS v
            CROSS JOIN sentences AS s ON s.id = v.sentence
            CROSS JOIN documents AS d ON d.id = s.document"""
        for row in paged(self._db, query, page=500, after=next(reversed(self._rows), -1)):
            if json.loads(row["span"])["label"] in self._types:
                self._rows[row["id"]] = row["undoes"] or _as_verdict(row)
        cancelled, verdicts = set[int](), []
        for number, entry in reversed(self._rows.items()):
            if number not in cancelled:
                cancelled.add(entry) if isinstance(entry, int) else verdicts.append(entry)
        return verdicts[::-1]


def _as_verdict(row: sqlite3.Row) -> Verdict:
    span = json.loads(row["span"])
    finding = Finding(
        *(row["sentence"], span["start"], span["end"], row["text"], row["grp"]),
        min(row["imported"], row["at"]),  # The note may have passed to a later import since.
        *(span.get("confidence", 1.0), tuple(span.get("suspects", ())), span.get("cues", {})),
    )
    return Verdict(
        *(finding, row["action"] == "confirm", tuple(span.get("drugs", ())), row["annotator"]),
        *(row["seconds"], row["wave"], row["at"], row["id"]),
    )


def types_with_verdicts(db: sqlite3.Connection) -> list[str]:
    query, shown = (
        "SELECT DISTINCT json_extract(span, '$.label') FROM verdicts",
        TypeTable(db).shown,
    )
    return sorted({shown[number] for (number,) in db.execute(query).fetchall() if number in shown})


def merged_names(db: sqlite3.Connection) -> dict[tuple[NameKind, int], str]:
    """By kind, and the hash of the key that was renamed. So the table quotes no note."""
    rows = db.execute("SELECT kind, hash, name FROM merged_names").fetchall()
    return {(kind, hashed): name for kind, hashed, name in rows}


def merge_name(db: sqlite3.Connection, kind: NameKind, key: str, name: str) -> None:
    """An empty name gives the key its own name back."""
    db.execute("DELETE FROM merged_names WHERE kind = ? AND hash = ?", (kind, stable_hash(key)))
    if name:
        db.execute("INSERT INTO merged_names VALUES (?, ?, ?)", (kind, stable_hash(key), name))
