"""The held-out sample: each wave is listed and stratified before any of it is labelled."""

import random
import sqlite3
import time
from collections.abc import Iterable, Sequence
from itertools import chain

from alner_tui.active.sampling import SampleMember, stratify
from alner_tui.evaluation.copies import near_copies
from alner_tui.lexicon import Lexicon
from alner_tui.store.database import paged, transaction
from alner_tui.store.labels import CHECK
from alner_tui.store.project import Project
from alner_tui.store.sentences import sentences_by_id
from alner_tui.store.training import TrainingData
from alner_tui.text import Sentence

_REVISION = "sample revision"  # The name of a fact.
_MOST_LISTED = 3_000  # Of each wave's held-out sentences; far more than anyone will label.

# One of each set of repeats, and none that the model could be trained on.
_UNLISTED = """SELECT id FROM live_sentences AS s WHERE held_out AND NOT EXISTS (
    SELECT 1 FROM live_sentences AS twin WHERE twin.repeat_key = s.repeat_key
    AND twin.split = 'train' AND (twin.id < s.id OR NOT twin.held_out))"""


def read_sample(db: sqlite3.Connection) -> list[SampleMember]:
    """A sentence that an amendment left unchanged still counts for the import that brought it."""
    query = """SELECT sentence, wave || ' ' || stratum, lot, stands_for, boost, wave, coalesce((
            SELECT min(import) FROM placements AS p JOIN documents AS d ON d.id = p.document
            WHERE p.sentence = s.id), s.import)
        FROM sample CROSS JOIN live_sentences AS s ON s.id = sentence"""
    return [SampleMember(*row) for row in db.execute(query).fetchall()]


def _last_sampled(db: sqlite3.Connection) -> int:
    """The newest sentence that has had its chance."""
    query = "SELECT coalesce(max(last_sentence), 0) FROM waves WHERE kind = 'checks'"
    return int(db.execute(query).fetchone()[0])


def _last_begun(db: sqlite3.Connection) -> tuple[int, int]:
    """The id and newest sentence of the last wave from which a check has been asked."""
    query = """SELECT coalesce(max(id), 0), coalesce(max(last_sentence), 0) FROM waves
        WHERE id IN (SELECT wave FROM sample WHERE repeat_key IN (SELECT repeat_key FROM leases)
            OR EXISTS (SELECT 1 FROM labels WHERE sentence = sample.sentence AND origin = ?))"""
    wave, sentence = db.execute(query, (CHECK,)).fetchone()
    return wave, sentence


def copies_of_training(project: Project, sentences: Iterable[Sentence]) -> set[int]:
    """The ids of those that are near-copies of a sentence with labels or verdicts to train on."""
    data = TrainingData(project)
    trained = chain(data.labelled_text(), (example.sentence for example in data.verdicts()))
    originals = (sentence.text for sentence in trained)
    return near_copies({sentence.id: sentence.text for sentence in sentences}, originals)


def freeze_sample(project: Project, lexicon: Lexicon) -> None:
    """List, as a new wave, the held-out sentences that were imported since the last one.

    Waves that nobody has begun are listed again with them, as a few large waves take fewer checks
    than many small ones.
    """
    db, listed_to = project.db, _last_sampled(project.db)
    if next(paged(db, _UNLISTED, page=1, after=listed_to), None) is None:
        return
    begun = _last_begun(db)
    ids = [row[0] for row in paged(db, _UNLISTED, page=200, after=begun[1])]
    rng, share = random.Random(ids[-1]), min(_MOST_LISTED / len(ids), 1)
    lots = {sentence: lot for sentence in ids if (lot := rng.random()) < share}
    drawn = sentences_by_id(project, lots)
    copies = copies_of_training(project, drawn.values())
    sentences = [drawn[number] for number in sorted(drawn.keys() - copies)]
    strata = stratify(sentences, lexicon)
    with transaction(db):
        if _last_sampled(db) != listed_to:  # Another process was quicker.
            return
        if _last_begun(db) != begun:  # Someone has just been asked a check of a wave in between.
            return
        db.execute("DELETE FROM sample WHERE wave > ?", begun[:1])
        db.execute("DELETE FROM waves WHERE id > ? AND kind = 'checks'", begun[:1])
        insert = "INSERT INTO waves (kind, at, last_sentence) VALUES ('checks', ?, ?)"
        wave = db.execute(insert, (time.time(), ids[-1])).lastrowid
        db.executemany(
            "INSERT INTO sample (sentence, stratum, lot, stands_for, wave, repeat_key)"
            " SELECT id, ?, ?, ?, ?, repeat_key FROM sentences WHERE id = ?",
            [
                (stratum, lots[sentence.id], 1 / share, wave, sentence.id)
                for sentence, stratum in zip(sentences, strata, strict=True)
            ],
        )
        _count_revision(project)


def update_strata(project: Project, members: Sequence[SampleMember]) -> None:
    with transaction(project.db):
        project.db.executemany(
            "UPDATE sample SET stratum = ?, lot = ?, boost = ? WHERE sentence = ? AND wave = ?",
            [(m.stratum, m.lot, m.boost, m.sentence, m.wave) for m in members],
        )
        _count_revision(project)


def sample_revision(project: Project) -> int:
    """The order in which checks are asked changes only when this does."""
    return int(project.fact(_REVISION) or 0)


def _count_revision(project: Project) -> None:
    project.set_fact(_REVISION, str(sample_revision(project) + 1))
