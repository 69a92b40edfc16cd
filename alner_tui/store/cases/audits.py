"""The samples that audits drew, and how far each has been read."""

import json
import sqlite3
import time
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from alner_tui.store.database import last_id, transaction
from alner_tui.store.types import TypeTable

_OF_TYPE = "kind = 'audit' AND type IN (SELECT value FROM json_each(?))"
# Undoing an import keeps the notes in which events were found, so what is left is no random sample.
_IS_SKEWED = """EXISTS (SELECT 1 FROM audit_sample CROSS JOIN documents AS d ON d.id = document
    CROSS JOIN imports AS i ON i.id = d.import
    WHERE wave = waves.id AND (i.undone > waves.at OR i.at > waves.at))"""


class Drawn(NamedTuple):
    """A patient in an audit's sample."""

    patient: str
    stratum: int
    chance: float  # Of being listed at all.
    notes: dict[int, bool]  # Whether each has been read.


class Audit(NamedTuple):
    """A sample of the patients who had no confirmed case. Any first part of it is a sample too."""

    wave: int
    at: float
    sample: list[Drawn]
    cleared: set[str]  # Patients left out, as earlier audits had read all of their notes.


def _type_ids(db: sqlite3.Connection, label: str) -> str:
    return json.dumps(TypeTable(db).ids_of([label]))


def add_audit(db: sqlite3.Connection, label: str, sample: Iterable[Drawn]) -> None:
    with transaction(db):
        wave = db.execute(
            "INSERT INTO waves (kind, at, last_sentence, type) VALUES ('audit', ?, ?, ?)",
            (time.time(), last_id(db, "sentences"), TypeTable(db).id_of(label)),
        ).lastrowid
        db.executemany(
            "INSERT INTO audit_sample (wave, document, chance, stratum, turn)"
            " VALUES (?, ?, ?, ?, ?)",
            [
                (wave, document, drawn.chance, drawn.stratum, turn)
                for turn, drawn in enumerate(sample)
                for document in drawn.notes
            ],
        )


def latest_audit(db: sqlite3.Connection, label: str) -> Audit | None:
    query = f"SELECT id, at FROM waves WHERE {_OF_TYPE} AND NOT {_IS_SKEWED} ORDER BY id"
    types = _type_ids(db, label)
    if not (waves := db.execute(query, (types,)).fetchall()):
        return None
    wave, at = waves[-1]
    query = """SELECT turn, grp, stratum, chance, document, read_at FROM audit_sample
        CROSS JOIN documents AS d ON d.id = document WHERE wave = ? ORDER BY turn, document"""
    turns = groupby(db.execute(query, (wave,)).fetchall(), lambda row: row[:4])
    sample = [
        Drawn(
            patient, stratum, chance, {row["document"]: row["read_at"] is not None for row in rows}
        )
        for (_, patient, stratum, chance), rows in turns
    ]
    query = f"""WITH earlier AS (SELECT document FROM audit_sample WHERE read_at < ?2
            AND wave IN (SELECT id FROM waves WHERE {_OF_TYPE.replace("?", "?1")}))
        SELECT grp FROM live_documents WHERE import IN (SELECT id FROM imports WHERE at <= ?2)
        AND grp IN (SELECT grp FROM documents WHERE id IN earlier)
        GROUP BY grp HAVING min(id IN earlier)"""
    return Audit(wave, at, sample, {grp for (grp,) in db.execute(query, (types, at)).fetchall()})


def audited_notes(db: sqlite3.Connection, label: str) -> set[int]:
    """Those that any audit of the type has read."""
    query = f"""SELECT document FROM audit_sample
        WHERE read_at NOTNULL AND wave IN (SELECT id FROM waves WHERE {_OF_TYPE})"""
    return {document for (document,) in db.execute(query, (_type_ids(db, label),)).fetchall()}


def mark_read(db: sqlite3.Connection, wave: int, document: int, reviewer: str | None) -> None:
    """With no reviewer, the note is unread again."""
    db.execute(
        "UPDATE audit_sample SET read_at = ?, annotator = ? WHERE wave = ? AND document = ?",
        (time.time() if reviewer else None, reviewer, wave, document),
    )
