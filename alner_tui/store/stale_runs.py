"""Taking out of `runs.db` what refers to sentences or labels that `project.db` no longer has."""

import json
import sqlite3

from alner_tui.store.database import last_id, transaction
from alner_tui.store.queue import LABELLING


def follow_rollback(runs_db: sqlite3.Connection, db: sqlite3.Connection) -> None:
    """An older `project.db` may have been put back. Its next rows would take ids in use here."""
    query = """SELECT (SELECT max(sentence) FROM selections), (SELECT max(sentence) FROM queue),
        (SELECT max(0 + key) FROM predictions, json_each(spans)),
        (SELECT max(json_extract(memory, '$.read_to')) FROM rounds WHERE run = ?)"""
    *sentences, label = (n or 0 for n in runs_db.execute(query, (LABELLING,)).fetchone())
    if max(sentences) > last_id(db, "sentences") or label > last_id(db, "labels"):
        forget_missing(runs_db, db)


def forget_missing(runs_db: sqlite3.Connection, db: sqlite3.Connection) -> None:
    """Scores stay, as history. The labelling engine plays a fresh round when it next starts."""
    with transaction(runs_db):
        query = """SELECT sentence FROM selections UNION SELECT sentence FROM queue
            UNION SELECT 0 + key FROM predictions, json_each(spans)"""
        named = json.dumps([row[0] for row in runs_db.execute(query)])
        query = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT id FROM sentences)"
        missing = json.dumps([row[0] for row in db.execute(query, (named,)).fetchall()])
        among = "(SELECT value FROM json_each(:ids))"
        for statement in (
            # A simulation cannot go on without its earlier batches.
            "DELETE FROM runs WHERE kind = 'simulation' AND status != 'finished'"
            f" AND id IN (SELECT run FROM selections WHERE sentence IN {among})",
            f"DELETE FROM selections WHERE sentence IN {among}",
            f"DELETE FROM queue WHERE sentence IN {among}",
            "UPDATE predictions SET spans = (SELECT json_group_object(key, json(value))"
            f" FROM json_each(spans) WHERE 0 + key NOT IN {among})",
            "UPDATE rounds SET memory = '{}' WHERE run = :labelling",
        ):
            runs_db.execute(statement, {"ids": missing, "labelling": LABELLING})
