"""The held-out sample: listed and stratified once, and only ever added to."""

import random
import sqlite3
import time

from alner_tui.active.sampling import SampleMember, stratify
from alner_tui.lexicon import Lexicon
from alner_tui.store.database import paged, transaction
from alner_tui.store.project import Project
from alner_tui.store.sentences import sentences_by_id

_MOST_LISTED = 3_000  # Of each import's held-out sentences; far more than anyone will label.

# One of each set of repeats, and none that the model could be trained on.
_UNLISTED = """SELECT id FROM live_sentences AS s WHERE held_out AND NOT EXISTS (
    SELECT 1 FROM live_sentences AS twin WHERE twin.repeat_key = s.repeat_key
    AND twin.split = 'train' AND (twin.id < s.id OR NOT twin.held_out))"""


def read_sample(db: sqlite3.Connection) -> list[SampleMember]:
    query = "SELECT sentence, stratum, lot, stands_for FROM sample"
    return [SampleMember(*row) for row in db.execute(query).fetchall()]


def last_sampled(db: sqlite3.Connection) -> int:
    """The newest sentence that has had its chance. The sample grows only when this does."""
    query = "SELECT coalesce(max(last_sentence), 0) FROM waves WHERE kind = 'checks'"
    return int(db.execute(query).fetchone()[0])


def freeze_sample(project: Project, lexicon: Lexicon) -> None:
    """List, as a new wave, the held-out sentences that were imported since the last one."""
    db, listed_to = project.db, last_sampled(project.db)
    ids = [row[0] for row in paged(db, _UNLISTED, page=200, after=listed_to)]
    if not ids:
        return
    rng, share = random.Random(ids[-1]), min(_MOST_LISTED / len(ids), 1)
    lots = {sentence: lot for sentence in ids if (lot := rng.random()) < share}
    sentences = list(sentences_by_id(project, lots).values())
    members = [
        SampleMember(sentence.id, stratum, lots[sentence.id], 1 / share)
        for sentence, stratum in zip(sentences, stratify(sentences, lexicon), strict=True)
    ]
    with transaction(db):
        if last_sampled(db) == listed_to:  # Else another process was quicker.
            insert = "INSERT INTO waves (kind, at, last_sentence) VALUES ('checks', ?, ?)"
            wave = db.execute(insert, (time.time(), ids[-1])).lastrowid
            db.executemany(
                "INSERT INTO sample SELECT id, ?, ?, ?, ?, repeat_key FROM sentences WHERE id = ?",
                [(m.stratum, m.lot, m.stands_for, wave, m.sentence) for m in members],
            )
