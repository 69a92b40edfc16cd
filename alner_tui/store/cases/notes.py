"""Whole notes of every split, as a review of cases reads them."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from alner_tui.store.database import paged
from alner_tui.store.documents import META
from alner_tui.store.sentences import as_sentence
from alner_tui.text import Sentence
from alner_tui.text.passages import in_passages

IMPORTED = "(SELECT at FROM imports WHERE id = d.import)"  # When the document `d` came.


class NoteState(NamedTuple):
    """What a note's findings depend on, other than the model."""

    patient: str
    imported: float
    last_label: int


@dataclass(frozen=True)
class Note:
    """A document with its sentences, each in its passage."""

    id: int
    name: str
    patient: str
    split: str
    imported: float
    text: str = field(repr=False)
    meta: Mapping[str, Any] = field(repr=False)
    sentences: list[Sentence] = field(repr=False)


def note_states(db: sqlite3.Connection) -> dict[int, NoteState]:
    """Of every current note, by its id."""
    query = f"""SELECT id, grp, {IMPORTED}, (SELECT coalesce(max(l.id), 0) FROM sentences AS s
        CROSS JOIN live_labels AS l ON l.sentence = s.id WHERE s.document = d.id)
        FROM live_documents AS d"""
    return {row[0]: NoteState(*row[1:]) for row in paged(db, query, page=500)}


def read_note(db: sqlite3.Connection, document: int) -> Note:
    """An amended note's old version has only the sentences that the amendment changed."""
    query = (
        f"SELECT id, name, grp, split, {IMPORTED}, text, {META} FROM documents AS d WHERE id = ?"
    )
    [(*facts, meta)] = db.execute(query, (document,)).fetchall()
    query = "SELECT * FROM stored_sentences WHERE document = ? ORDER BY start"
    bare = list(map(as_sentence, db.execute(query, (document,)).fetchall()))
    number, name, patient, split, imported, text = facts
    sentences = in_passages(bare, bare)
    return Note(number, name, patient, split, imported, text, json.loads(meta or "{}"), sentences)


def note_holding(db: sqlite3.Connection, sentence: int) -> Note | None:
    rows = db.execute("SELECT document FROM sentences WHERE id = ?", (sentence,)).fetchall()
    return read_note(db, rows[0][0]) if rows else None


class Copy(NamedTuple):
    """A note that holds a sentence, or a copy of it."""

    name: str
    is_current: bool
    meta: dict[str, Any]


def copies_of(db: sqlite3.Connection, sentence: int) -> list[Copy]:
    """The sentence's own note, and then the patient's other current notes that repeat it."""
    query = f"""SELECT d.name, d.replaced_by IS NULL, {META}
        FROM stored_sentences AS own CROSS JOIN documents AS d ON d.grp = own.grp
        WHERE own.id = ? AND (d.id = own.document OR d.replaced_by IS NULL
            AND d.import NOT IN pending AND EXISTS (SELECT 1 FROM sentences
                WHERE document = d.id AND +repeat_key = own.repeat_key))
        ORDER BY d.id != own.document, d.id"""
    rows = db.execute(query, (sentence,)).fetchall()
    return [Copy(name, bool(current), json.loads(meta or "{}")) for name, current, meta in rows]


def all_columns(db: sqlite3.Connection) -> Iterable[dict[str, Any]]:
    """The other columns of each current note."""
    query = f"SELECT id, {META} FROM live_documents AS d"
    return (json.loads(meta) for _, meta in paged(db, query, page=500) if meta)


def notes_since(db: sqlite3.Connection, moment: float) -> int:
    query = """SELECT count(*) FROM documents WHERE replaced_by IS NULL
        AND import IN (SELECT id FROM imports WHERE done AND at > ?)"""
    is_any = db.execute("SELECT 1 FROM imports WHERE done AND at > ?", (moment,)).fetchall()
    return int(db.execute(query, (moment,)).fetchall()[0][0]) if is_any else 0
