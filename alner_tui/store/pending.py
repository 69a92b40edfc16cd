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
        "sentences": "(SELECT import FROM documents WHERE id = document) IN pending",
        "documents": "import IN pending",
    }
    for table, condition in conditions.items():
        newest = f"SELECT id FROM {table} WHERE {condition} ORDER BY id DESC LIMIT {BATCH}"
        while True:
            began = time.monotonic()
            if db.execute(f"DELETE FROM {table} WHERE id IN ({newest})").rowcount < BATCH:
                break
            time.sleep((time.monotonic() - began) / 2)  # SQLite keeps no queue of writers.
    with transaction(db):
        db.execute("DELETE FROM types WHERE import IN pending")
        db.execute("UPDATE types SET since = min(since, (SELECT coalesce(max(id), 0) FROM labels))")
        db.execute("DELETE FROM imports WHERE NOT done")
