"""Looking up a note, a patient, and the sentences that a search has found."""

import json
import sqlite3
from collections.abc import Sequence
from typing import Literal, NamedTuple

from alner_tui.store.sentences import as_sentence
from alner_tui.text import Sentence


class Hit(NamedTuple):
    """What decides whether a sentence that was found is listed."""

    id: int
    repeat_key: int
    is_held_out: bool  # Or in the validation or test split.
    section: str


def read_hits(db: sqlite3.Connection, ids: Sequence[int]) -> list[Hit]:
    """Those that are current, in the order given."""
    query = """SELECT s.id, repeat_key, held_out OR split != 'train', section
        FROM json_each(?) AS given CROSS JOIN live_sentences AS s ON s.id = given.value"""
    return list(map(Hit._make, db.execute(query, (json.dumps(ids),)).fetchall()))


def is_held_out(db: sqlite3.Connection, sentence: int) -> bool:
    query = "SELECT held_out FROM stored_sentences WHERE id = ?"
    return any(held_out for (held_out,) in db.execute(query, (sentence,)).fetchall())


def sentences_of(db: sqlite3.Connection, kind: Literal["note", "patient"], name: str) -> list[int]:
    """In the order of reading. A name that ends in `*` is the start of one."""
    column = "name" if kind == "note" else "grp"
    bounds = (name[:-1], f"{name[:-1]}\U0010ffff") if name.endswith("*") else (name, name)
    query = f"""SELECT s.id FROM live_documents AS d CROSS JOIN sentences AS s ON s.document = d.id
        WHERE d.{column} BETWEEN ? AND ? ORDER BY d.id, s.start"""
    return [sentence for (sentence,) in db.execute(query, bounds).fetchall()]


def note_text(db: sqlite3.Connection, name: str) -> tuple[str, str] | None:
    """The text and the group of the note with this id, if the project has one."""
    query = "SELECT text, grp FROM live_documents WHERE name = ?"
    return next(((text, group) for text, group in db.execute(query, (name,)).fetchall()), None)


def around(db: sqlite3.Connection, sentence: int, most: int = -1) -> tuple[list[Sentence], ...]:
    """The sentences of its note before and after it: the nearest `most` on each side, or all."""
    query = """SELECT s.* FROM sentences AS own CROSS JOIN stored_sentences AS s
        ON s.document = own.document WHERE own.id = ? AND s.start {} own.start
        ORDER BY s.start {} LIMIT ?"""
    before, after = (
        list(map(as_sentence, db.execute(query.format(*side), (sentence, most)).fetchall()))
        for side in (("<", "DESC"), (">", "ASC"))
    )
    return before[::-1], after
