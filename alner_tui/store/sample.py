"""The held-out sample: listed and stratified once, and only ever added to."""

import random
import sqlite3

from alner_tui.active.sampling import SampleMember, stratify
from alner_tui.lexicon import Lexicon
from alner_tui.store.database import paged, transaction
from alner_tui.store.project import Project
from alner_tui.store.sentences import sentences_by_id

_MOST_LISTED = 3_000  # Of each import's held-out sentences; far more than anyone will label.
_LISTED_TO = "sample_listed_to"  # The last sentence that had its chance.

# Each question once, and none that the model could be trained on.
_UNLISTED = """SELECT id FROM live_sentences AS s WHERE held_out AND NOT EXISTS (
    SELECT 1 FROM live_sentences AS twin WHERE twin.question = s.question
    AND twin.split = 'train' AND (twin.id < s.id OR NOT twin.held_out))"""


def read_sample(db: sqlite3.Connection) -> list[SampleMember]:
    return [SampleMember(*row) for row in db.execute("SELECT * FROM sample").fetchall()]


def freeze_sample(project: Project, lexicon: Lexicon) -> None:
    """List the held-out sentences that were imported since it was last called."""
    db, listed_to = project.db, project.fact(_LISTED_TO)
    ids = [row[0] for row in paged(db, _UNLISTED, page=200, after=int(listed_to or 0))]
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
        if project.fact(_LISTED_TO) == listed_to:  # Else another process was quicker.
            db.executemany("INSERT INTO sample VALUES (?, ?, ?, ?)", members)
            db.execute("REPLACE INTO facts VALUES (?, ?)", (_LISTED_TO, ids[-1]))
