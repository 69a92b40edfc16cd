"""The search for cases: it scores the notes, and keeps the open cases in order."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from alner_tui.active.strategies.hunting import example_phrases
from alner_tui.analysis.cases.casebook import Case, plain_text
from alner_tui.store.cases.findings import Finding, FindingsCache, ScoredNote
from alner_tui.store.cases.notes import Note, NoteState, note_states, read_note
from alner_tui.store.database import revision
from alner_tui.store.pool import count_imports
from alner_tui.workflows.cases.feedback import MOST_RANKED, Feedback
from alner_tui.workflows.cases.queue import LIKELY, CaseQueue, Status, write_risks
from alner_tui.workflows.cases.subject import Subject
from alner_tui.workflows.cases.teaching import CaseModel
from alner_tui.workflows.phases import PhaseWatcher, unwatched

_FIRST_CHUNK, _CHUNK = 400, 1_500  # Sentences that are scored between two rankings.
_RANKING_SHARE = 0.15  # Of the time, at most, while notes are waiting to be scored.
_JUDGED = 0.1  # What a finding still adds to its patient's risk once it is rejected or ruled out.
_CHECK_EVERY = 25  # Verdicts, between two looks at whether the model is due to be trained.


class CaseSearch:
    """Call `step` for as long as someone reviews, or `finish` once. What it scored is kept."""

    def __init__(self, subject: Subject) -> None:
        self.subject, self._db = subject, subject.project.db
        self._cache = FindingsCache(subject.project, subject.label)
        self._model = CaseModel(subject, self._cache)
        self._notes = dict(self._cache.notes())
        self._states: dict[int, NoteState] = {}
        self._findings: list[Finding] = []
        self._feedback: Feedback | None = None
        self._imports = self._revision = self._checked_at = -1
        self._has_new_findings, self._needs_ranking, self._next_ranking = True, True, 0.0
        self._has_scored = False

    def finish(self, watch: PhaseWatcher = unwatched) -> None:
        """Train if that is due, and score every note."""
        self._catch_up()
        if self._model.is_due():
            self._model.train(partial(watch, "training"))
        while waiting := self._waiting():
            watch("scoring", 1 - len(waiting) / len(self._states))
            self._score(waiting)

    def step(self, may_train: bool = True) -> bool:
        """Do the next piece of work, and say whether there was any."""
        self._catch_up()
        waiting = self._waiting()
        if self._needs_ranking and (not waiting or time.monotonic() >= self._next_ranking):
            self._publish(
                "scoring" if waiting else "", 1 - len(waiting) / max(len(self._states), 1)
            )
        elif waiting:
            self._score(waiting)
        elif may_train and self._is_due():
            self._model.train(self._while_training)
        else:
            return False
        return True

    def findings(self) -> list[Finding]:
        """Of the current notes, in the model's own order."""
        if self._has_new_findings:
            self._findings, self._feedback = self._current_findings(), None
            self._has_new_findings = False
        return self._findings

    def cases(self) -> list[Case]:
        """All that have no verdict, likeliest first."""
        subject, chances = self.subject, [finding.chance for finding in self.findings()]
        phrases = (
            [] if self._model.is_informed else example_phrases(subject.settings, subject.label)
        )
        if chances and (subject.book.verdicts or phrases):
            self._feedback = self._feedback or Feedback(self._findings[:MOST_RANKED], phrases)
            revised = self._feedback.chances(subject.book.verdicts).tolist()
            last = chances[len(revised) - 1]
            scale = min(sorted(revised)[len(revised) // 10] / max(last, 1e-6), 1)
            chances = [*revised, *(chance * scale for chance in chances[len(revised) :])]
        return subject.book.open_cases(zip(self._findings, chances, strict=True))

    def _catch_up(self) -> None:
        if (now := revision(self._db)) == self._revision and self._states:
            return
        self._revision, book, verdicts = now, self.subject.book, self.subject.book.verdicts
        self.subject.refresh()
        if self.subject.book is not book or book.verdicts != verdicts:
            self._needs_ranking = True
            self._model.learn_terms()
        if (imports := count_imports(self._db)) != self._imports:
            self._imports, self._states = imports, note_states(self._db)
            self._has_new_findings = self._needs_ranking = True

    def _waiting(self) -> list[int]:
        """The notes to score: first those that have no findings to show meanwhile."""
        name, notes = self._model.name, self._notes
        new = [n for n, state in self._states.items() if n not in notes or notes[n].state != state]
        return new or [number for number in self._states if notes[number].model != name]

    def _score(self, waiting: list[int]) -> None:
        scorer, notes = self._model.scorer(), list(self._chunk(waiting))
        scored = {
            note.id: ScoredNote(self._model.name, self._states[note.id], findings)
            for note, findings in zip(notes, scorer.findings(notes), strict=True)
        }
        self._notes |= scored
        if len(notes) < len(waiting):
            self._cache.add_notes(scored)
        else:
            self._cache.replace_notes({n: self._notes[n] for n in self._states if n in self._notes})
        self._has_new_findings = self._needs_ranking = self._has_scored = True

    def _chunk(self, waiting: list[int]) -> Iterator[Note]:
        room = _CHUNK if self._has_scored else _FIRST_CHUNK
        for number in waiting:
            yield (note := read_note(self._db, number))
            if (room := room - len(note.sentences) - 1) <= 0:
                break

    def _current_findings(self) -> list[Finding]:
        """Likeliest first. A copied sentence is as old as the patient's first note that has it."""
        first_seen, findings = dict[tuple[str, str], float](), []
        for number, state in self._states.items():
            if (note := self._notes.get(number)) and note.state.imported == state.imported:
                for found in note.findings:
                    at = first_seen.setdefault(
                        (found.patient, plain_text(found.text)), state.imported
                    )
                    findings.append(replace(found, imported=at) if at < found.imported else found)
        return sorted(findings, key=lambda finding: -finding.chance)

    def _is_due(self) -> bool:
        stage = len(self.subject.book.verdicts) // _CHECK_EVERY + 1_000_000 * self._imports
        is_checked, self._checked_at = stage == self._checked_at, stage
        return not is_checked and self._model.is_due()

    def _while_training(self, share: float) -> None:
        """Verdicts go on changing the order."""
        if time.monotonic() >= self._next_ranking:
            self._catch_up()
            self._publish("training", share)
            self._next_ranking += 1

    def _publish(self, phase: str, share: float) -> None:
        began, cases = time.monotonic(), self.cases()
        unscored = sum(number not in self._notes for number in self._states)
        likely = sum(case.chance >= LIKELY for case in cases)
        status = Status(phase, share, len(cases), likely, unscored, self._imports)
        CaseQueue.write(self._cache, status, cases, self.subject.book)
        if not unscored:
            write_risks(self._cache, self._risks())
        self._needs_ranking, now = False, time.monotonic()
        self._next_ranking = now + (now - began) / _RANKING_SHARE if self._has_scored else now

    def _risks(self) -> dict[str, float]:
        """For each patient, about how many events the model sees that nobody has read."""
        risks, book = defaultdict[str, float](float), self.subject.book
        for found in self._findings:
            is_judged = found.is_ruled_out or book.case_of(found)
            risks[found.patient] += found.chance * (_JUDGED if is_judged else 1)
        return risks
