"""Keeping two reviewers off the same patient."""

import sqlite3
import time

from alner_tui.store.pool import LEASE_SECONDS
from alner_tui.text.documents import stable_hash


def hold_patient(db: sqlite3.Connection, patient: str, seat: int) -> bool:
    """Move a seat's one lease here, unless another seat has it. Call it in a transaction."""
    now, key = time.time(), stable_hash(f"patient {patient}")
    db.execute(
        "DELETE FROM leases WHERE seat = ? OR repeat_key = ? AND expires < ?", (seat, key, now)
    )
    insert = "INSERT OR IGNORE INTO leases VALUES (?, ?, ?)"
    return db.execute(insert, (key, seat, now + LEASE_SECONDS)).rowcount > 0
