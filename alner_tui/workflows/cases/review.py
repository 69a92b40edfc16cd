"""A reviewer's sitting: what is asked next, and what each answer writes."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from alner_tui.analysis.cases.casebook import Case
from alner_tui.store.cases.audits import Audit, latest_audit, mark_read
from alner_tui.store.cases.findings import FindingsCache
from alner_tui.store.cases.holds import hold_patient
from alner_tui.store.cases.notes import note_holding, read_note
from alner_tui.store.cases.verdicts import NameKind, append_verdict, merge_name, undo_verdicts
from alner_tui.store.database import revision, transaction
from alner_tui.store.pool import count_imports, is_current
from alner_tui.text.tokens import Offsets
from alner_tui.workflows.cases.auditing import current_audit, unread_notes
from alner_tui.workflows.cases.queue import LIKELY, CaseQueue
from alner_tui.workflows.cases.subject import Subject
from alner_tui.workflows.cases.visit import Visit, added_case


class _Step(NamedTuple):
    """An answer that can be undone: its rows in the log, or else the audit that it was part of."""

    visit: Visit
    rows: list[int]
    audit: Audit | None


class Review:
    """Each answer is on disk before the next case shows. Text that is returned is a refusal."""

    def __init__(self, subject: Subject, reviewer: str, seat: int) -> None:
        self.subject, self.reviewer, self._seat = subject, reviewer, seat
        self._db = subject.project.db
        self.queue = CaseQueue(FindingsCache(subject.project, subject.label))
        self._is_returning = bool(subject.book.verdicts)
        self.visit: Visit | None = None
        self.audit: Audit | None = None  # While the reviewer is in it.
        self.new_patients_only = False
        self.earlier: int | None = None  # The place among the decided cases, while looking back.
        self._skipped: set[tuple[str, str]] = set()
        self._steps: list[_Step] = []
        self._revision, self._last_key = -1, time.monotonic()

    def poll(self) -> bool:
        """Take in the search's ranking and colleagues' verdicts. Says whether there were any."""
        has_news = self.queue.poll()
        if (now := revision(self._db)) != self._revision:
            self._revision, has_news = now, True
            self.subject.refresh()
            self.audit = self.audit and latest_audit(self._db, self.subject.label)
        if has_news and not self.visit:
            self._advance()
        return has_news

    def count_time(self) -> None:
        """Call it at each key. A long pause is left out."""
        now = time.monotonic()
        pause, self._last_key = now - self._last_key, now
        if self.visit and pause <= self.subject.settings.labelling.idle_seconds:
            self.visit.seconds += pause

    def decide(self, is_confirmed: bool) -> None:
        """A verdict on the case at hand. In an audit, a note with no case is marked as read."""
        if not (visit := self.visit):
            return
        wave = self.audit.wave if self.audit else None
        if visit.case and (verdict := visit.verdict(is_confirmed, self.reviewer, wave)):
            with transaction(self._db):
                rows = undo_verdicts(self._db, [v.id for v in visit.case.verdicts], self.reviewer)
                rows.append(append_verdict(self._db, verdict, self.subject.label))
            self._steps.append(_Step(visit, rows, self.audit))
            self.subject.refresh()
            self._resume(visit.interrupted)
        elif self.audit and not is_confirmed:
            self._mark(self.audit, visit.note.id, self.reviewer)
            self._steps.append(_Step(visit, [], self.audit))
            self._advance()

    def undo(self) -> None:
        if self._steps:
            visit, rows, audit = self._steps[-1]
            with transaction(self._db):
                undo_verdicts(self._db, rows, self.reviewer)
                if audit and not rows:
                    self._mark(audit, visit.note.id, None)
            self._steps.pop()
            self.subject.refresh()
            self.visit, self.audit, self.earlier = visit, audit, None

    def skip(self) -> str | None:
        if self.visit and (self.visit.interrupted or self.earlier is not None):
            self.leave()
        elif self.audit:
            return "An audit must read every note that it drew, or its figures would be wrong."
        elif self.visit and self.visit.case:
            self._skipped.add(self._key(self.visit.case))
            self._advance()
        return None

    def leave(self) -> None:
        """Give up an added event, or come back from the earlier cases."""
        if self.visit and (self.visit.interrupted or self.earlier is not None):
            self._resume(self.visit.interrupted)

    def add_event(self, places: Sequence[Offsets]) -> str | None:
        """Show these words of the note as a case, for the reviewer to confirm."""
        if not self.visit or not (case := added_case(self.visit.note, places, self.subject)):
            return "This note does not hold those words."
        added = Visit.of(self.visit.note, case, self.subject)
        self.visit = replace(added, interrupted=self.visit.interrupted or self.visit)
        return None

    def next_mention(self) -> None:
        if (visit := self.visit) and visit.case:
            mention = (visit.mention + 1) % len(visit.case.findings)
            if note := note_holding(self._db, visit.case.findings[mention].sentence):
                visit.mention, visit.note = mention, note

    def look_back(self, step: int) -> None:
        """Through the decided cases, newest first. A new verdict there replaces the old one."""
        cases = sorted(self.subject.book.cases(), key=lambda c: -max(v.id for v in c.verdicts))
        place = (-1 if self.earlier is None else self.earlier) + step
        if place < 0:
            self.leave()
        elif place < len(cases) and (visit := self._visit(cases[place])):
            self.visit, self.earlier = visit, place

    def merge(self, kind: NameKind, words: str, name: str) -> None:
        """Count the words under another name, or with no name, under their own again."""
        names = self.subject.names
        own, *later = names.lineage(kind, words)
        is_back = not name or (later and names.unmerged(kind, name).key == own.key != later[-1].key)
        with transaction(self._db):
            merge_name(self._db, kind, own.key, "" if is_back else name)
            # Merging the other way round replaces the earlier merge, or the two would swap names.
            for link in names.lineage(kind, name)[:-1] if name else ():
                if link.key != own.key and names.of(kind, name).key == own.key:
                    merge_name(self._db, kind, link.key, "")
        self.subject.refresh()

    def switch_patients(self) -> None:
        self.new_patients_only = not self.new_patients_only
        if not self.audit:
            self._advance()

    def switch_audit(self, can_wait: bool) -> str | None:
        """`can_wait` says that the search is running, so that the ranking will improve."""
        if self.audit:
            self.audit = None
        else:
            if can_wait and self.has_unscored_notes():
                return "An audit can start once every note has been scored."
            if not (audit := current_audit(self.subject)):
                return "There is nobody to audit: every patient has a case, or has been read."
            self.audit = audit
        self._advance()
        return None

    def has_unscored_notes(self) -> bool:
        status = self.queue.status
        return bool(status.unscored) or status.imports != count_imports(self._db)

    def _mark(self, audit: Audit, note: int, reviewer: str | None) -> None:
        mark_read(self._db, audit.wave, note, reviewer)
        for drawn in audit.sample:
            if note in drawn.notes:
                drawn.notes[note] = reviewer is not None

    def _resume(self, visit: Visit | None) -> None:
        """An added event may have answered the case that it interrupted."""
        case = visit and visit.case
        if not visit or (case and not case.verdicts and self.subject.book.case_of(case.evidence)):
            self._advance()
        else:
            self.visit = visit

    def _advance(self) -> None:
        self.visit = self.earlier = None
        self.queue.poll()
        for visit in self._candidates():
            with transaction(self._db):
                if hold_patient(self._db, visit.note.patient, self._seat):
                    self.visit = visit
                    return

    def _candidates(self) -> Iterator[Visit]:
        if self.audit:
            yield from (
                Visit(read_note(self._db, n)) for n in unread_notes(self.audit, self.subject)
            )
            return
        book, skipped = self.subject.book, []
        # The dregs of an earlier sitting must not come before this month's likely cases.
        least = LIKELY if self._is_returning and self.has_unscored_notes() else 0
        for case in self.queue.cases:
            is_known = self.new_patients_only and book.has_event(case.patient)
            if case.chance < least or is_known or book.case_of(case.evidence):
                continue
            if self._key(case) in self._skipped:
                skipped.append(case)
            elif is_current(self._db, case.evidence.sentence) and (visit := self._visit(case)):
                yield visit
        self._skipped.clear()
        yield from filter(None, map(self._visit, skipped))

    def _visit(self, case: Case) -> Visit | None:
        note = note_holding(self._db, case.evidence.sentence)
        return Visit.of(note, case, self.subject) if note else None

    def _key(self, case: Case) -> tuple[str, str]:
        return case.patient, self.subject.names.event(case.evidence.words).key
