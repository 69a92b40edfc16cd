"""An import's rows are hidden until it is done, and removed if it never is."""

import sqlite3
import time

from alner_tui.store.database import transaction

BATCH = 3_000  # Rows in one transaction, which a labeller may have to wait for.


def discard_pending(db: sqlite3.Connection) -> None:
    """Remove what a failed or killed import left, newest first and in short steps."""
    if not db.execute("SELECT 1 FROM pending").fetchall():
        return
    conditions = {
        "labels": "import IN pending",
        "suggestions": "import IN pending",
        "sentences": "(SELECT import FROM documents WHERE id = document) IN pending",
    }
    for table, condition in conditions.items():
        _delete_in_steps(db, table, condition)
    db.execute(
        "DELETE FROM placements WHERE (SELECT import FROM documents WHERE id = document) IN pending"
    )
    _delete_in_steps(db, "documents", "import IN pending")
    with transaction(db):
        db.execute("UPDATE documents SET replaced_by = NULL WHERE replaced_by IN pending")
        for table in ("repeated_documents", "repeated_labels", "types"):
            db.execute(f"DELETE FROM {table} WHERE import IN pending")
        db.execute("DELETE FROM imports WHERE NOT done")


def _delete_in_steps(db: sqlite3.Connection, table: str, condition: str) -> None:
    newest = f"SELECT id FROM {table} WHERE {condition} ORDER BY id DESC LIMIT {BATCH}"
    while True:
        began = time.monotonic()
        if db.execute(f"DELETE FROM {table} WHERE id IN ({newest})").rowcount < BATCH:
            return
        time.sleep((time.monotonic() - began) / 2)  # SQLite keeps no queue of writers.
