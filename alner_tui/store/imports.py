"""Listing a project's imports, and undoing one."""

import shutil
import sqlite3
import time
from collections import Counter
from typing import NamedTuple

from alner_tui.errors import AlnerError
from alner_tui.store.database import transaction
from alner_tui.store.deleting import delete_documents, doomed_documents
from alner_tui.store.pending import discard_pending
from alner_tui.store.project import Project
from alner_tui.store.search_index import drop_index
from alner_tui.store.stale_runs import forget_missing
from alner_tui.store.types import has_spans
from alner_tui.store.versions import move_sentences

_STARTING_SPANS = "labels, json_each(spans) AS span WHERE json_extract(span.value, '$.start') >= 0"


class ImportRecord(NamedTuple):
    """An import, and what the project holds of it now."""

    number: int
    at: float
    source: str
    is_undone: bool
    documents: int
    amended: int
    spans: int
    suggestions: int


class Undone(NamedTuple):
    """What undoing an import changed."""

    documents: int
    reverted: int  # Amended notes that have their earlier text again.
    spans: int
    suggestions: int
    types: list[str]
    kept_for_people: int  # Notes that stay, as someone has worked on them.
    kept_for_imports: int  # Notes that stay, as a later import held them too.


def list_imports(project: Project) -> list[ImportRecord]:
    def count(rows: str) -> Counter[int]:
        query = f"SELECT import, count(*) FROM {rows} GROUP BY import"
        return Counter(dict(project.db.execute(query).fetchall()))

    tables = ("documents WHERE version = 1", "documents WHERE version > 1", _STARTING_SPANS)
    counts = [count(rows) for rows in (*tables, "suggestions")]
    return [
        ImportRecord(number, at, source, bool(undone), *(own[number] for own in counts))
        for number, at, source, undone in project.db.execute(
            "SELECT id, at, source, undone FROM imports WHERE done ORDER BY id"
        ).fetchall()
    ]


def undo_import(project: Project, number: int) -> Undone:
    """Take out all that the import's files could bring back, and nothing that a person did."""
    db = project.db
    with project.alone():
        runs_db = project.runs_db
        discard_pending(db)
        row = db.execute("SELECT undone FROM imports WHERE id = ?", (number,)).fetchone()
        if row is None or row["undone"]:
            problem = (
                f"Import {number} is undone already." if row else f"There is no import {number}."
            )
            raise AlnerError(problem, "See `alner imports list`.", project.root)
        with transaction(db):
            undone = _undo(db, number)
        drop_index(project)
        for folder in project.root.glob("cache/cases-*"):  # Its model may have learned the labels.
            shutil.rmtree(folder)
        forget_missing(runs_db, db)
    return undone


def _undo(db: sqlite3.Connection, number: int) -> Undone:
    def run(statement: str) -> int:
        return db.execute(statement, {"n": number}).rowcount

    def count(rows: str) -> int:
        return int(db.execute(f"SELECT count(*) FROM {rows}", {"n": number}).fetchone()[0])

    db.execute("UPDATE imports SET undone = ? WHERE id = ?", (time.time(), number))
    passed_on = _pass_on(db, number)
    spans = count(f"{_STARTING_SPANS} AND import = :n")
    run("DELETE FROM labels WHERE import = :n")
    suggestions = run("DELETE FROM suggestions WHERE import = :n")
    # The version that each of its notes replaced takes that note's place in the line.
    earlier = db.execute(
        "SELECT old.id, new.id, new.replaced_by FROM documents AS old JOIN documents AS new"
        " USING (name) WHERE old.replaced_by = :n AND new.import = :n",
        {"n": number},
    ).fetchall()
    for old, new, successor in earlier:
        db.executemany(
            "UPDATE documents SET replaced_by = ? WHERE id = ?", [(successor, old), (0, new)]
        )
    move_sentences(db, number)
    was_current = count("documents WHERE import = :n AND replaced_by IS NULL")
    with doomed_documents(db):
        run(
            """INSERT INTO doomed SELECT id FROM documents AS d WHERE import = :n AND NOT EXISTS (
                SELECT 1 FROM sentences AS s WHERE document = d.id AND (
                EXISTS (SELECT 1 FROM labels WHERE sentence = s.id AND action != 'skip')
                OR EXISTS (SELECT 1 FROM verdicts WHERE sentence = s.id)))"""
        )
        delete_documents(db)
    kept = count("documents WHERE import = :n AND replaced_by IS NULL")
    reverted = sum(successor is None for *_, successor in earlier)
    types = _drop_unused_types(db)
    return Undone(was_current - kept, reverted, spans, suggestions, types, kept, passed_on)


def _pass_on(db: sqlite3.Connection, number: int) -> int:
    """What a later import held too becomes that one's. Gives the number of such documents."""
    values = {"n": number}
    for table in ("repeated_documents", "repeated_labels"):
        db.execute(f"DELETE FROM {table} WHERE import = :n", values)
    heir = "(SELECT min(import) FROM repeated_labels WHERE label = labels.id)"
    db.execute(f"UPDATE labels SET import = {heir} WHERE import = :n AND {heir} NOTNULL", values)
    heirs = db.execute(
        "SELECT min(r.import), d.id, d.name FROM documents AS d"
        " JOIN repeated_documents AS r ON r.document = d.id WHERE d.import = :n GROUP BY d.id",
        values,
    ).fetchall()
    for later, document, name in heirs:
        db.execute("UPDATE documents SET import = ? WHERE id = ?", (later, document))
        db.execute(
            "UPDATE documents SET replaced_by = ? WHERE name = ? AND replaced_by = ?",
            (later, name, number),
        )
    return len(heirs)


def _drop_unused_types(db: sqlite3.Connection) -> list[str]:
    """Those that undone imports brought. A nameless row stays, to keep the id taken."""
    query = """SELECT id, name FROM types AS t
        WHERE import IN (SELECT id FROM imports WHERE undone) AND name != '' AND merged_into IS NULL
        AND NOT EXISTS (SELECT 1 FROM types WHERE merged_into = t.id)
        AND id NOT IN (SELECT json_extract(span, '$.label') FROM suggestions)
        AND id NOT IN (SELECT json_extract(span, '$.label') FROM verdicts)"""
    unused = {n: name for n, name in db.execute(query).fetchall() if not has_spans(db, [n])}
    db.executemany("UPDATE types SET name = '', removed = 0 WHERE id = ?", ((n,) for n in unused))
    return list(unused.values())
