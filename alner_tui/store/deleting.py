"""Deleting documents, with every row that refers to them."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

BY_SENTENCE = ("labels", "suggestions", "verdicts", "sample", "placements")
BY_DOCUMENT = ("placements", "repeated_documents", "audit_sample", "sentences")


@contextmanager
def doomed_documents(db: sqlite3.Connection) -> Iterator[None]:
    """An empty table, `doomed`, for the ids of the documents that `delete_documents` takes."""
    db.execute("CREATE TEMP TABLE doomed (id INTEGER PRIMARY KEY)")
    try:
        yield
    finally:
        db.execute("DROP TABLE IF EXISTS doomed")


def delete_documents(db: sqlite3.Connection) -> None:
    """Call it in a transaction."""
    db.execute("PRAGMA secure_delete = ON")
    sentences = "SELECT id FROM sentences WHERE document IN doomed"
    for table in BY_SENTENCE:
        db.execute(f"DELETE FROM {table} WHERE sentence IN ({sentences})")
    for table in BY_DOCUMENT:
        db.execute(f"DELETE FROM {table} WHERE document IN doomed")
    db.execute("DELETE FROM documents WHERE id IN doomed")
    db.execute("DELETE FROM repeated_labels WHERE label NOT IN (SELECT id FROM labels)")
    db.execute(
        "DELETE FROM facts WHERE name LIKE 'file %' AND value NOT IN (SELECT name FROM documents)"
    )
    db.execute("DELETE FROM leases")
