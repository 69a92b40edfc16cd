"""Drawing an audit's sample, and finding the next note in it."""

import random
from collections import defaultdict

from alner_tui.analysis.cases.missed import Missed, count_missed, is_settled
from alner_tui.evaluation.audit import draw_sample
from alner_tui.store.cases.audits import Audit, Drawn, add_audit, audited_notes, latest_audit
from alner_tui.store.cases.findings import FindingsCache
from alner_tui.store.cases.notes import note_states, notes_since
from alner_tui.store.database import transaction
from alner_tui.workflows.cases.queue import read_risks
from alner_tui.workflows.cases.subject import Subject


def current_audit(subject: Subject) -> Audit | None:
    """The one that is under way, or a new one if notes have come since. None: nobody is left."""
    db, label = subject.project.db, subject.label
    audit = latest_audit(db, label)
    if audit and not notes_since(db, audit.at):
        return audit
    if not (ranked := unaudited(subject)):
        return None
    sample = [
        Drawn(ranked[rank][0], stratum, chance, dict.fromkeys(ranked[rank][1], False))
        for rank, stratum, chance in draw_sample(len(ranked), random.SystemRandom())
    ]
    with transaction(db):
        latest = latest_audit(db, label)
        if (latest and latest.wave) == (audit and audit.wave):  # Else a colleague was quicker.
            add_audit(db, label, sample)
    return latest_audit(db, label)


def unaudited(subject: Subject) -> list[tuple[str, list[int]]]:
    """The patients with no confirmed case, riskiest first, and their notes that no audit read."""
    db, notes = subject.project.db, defaultdict(list)
    read, risks = (
        audited_notes(db, subject.label),
        read_risks(FindingsCache(subject.project, subject.label)),
    )
    for number, state in note_states(db).items():
        if number not in read and not subject.book.has_event(state.patient):
            notes[state.patient].append(number)
    return sorted(notes.items(), key=lambda item: (-risks.get(item[0], 0), -len(item[1])))


def unread_notes(audit: Audit, subject: Subject) -> list[int]:
    """The next few, in order. One event settles a patient, whose other notes are passed over."""
    waiting: list[int] = []
    for drawn in audit.sample:
        if not is_settled(drawn, audit, subject.book):
            waiting += (number for number, is_read in drawn.notes.items() if not is_read)
            if len(waiting) > 100:
                break
    return waiting


def missed_patients(subject: Subject, audit: Audit | None = None) -> Missed | None:
    """By this audit or the latest; None if there has been none."""
    audit = audit or latest_audit(subject.project.db, subject.label)
    return audit and count_missed(audit, subject.book, notes_since(subject.project.db, audit.at))
