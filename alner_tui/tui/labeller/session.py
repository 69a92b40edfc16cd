"""One sitting: the sentence at hand, the way back, and what can be undone.

Each method writes first and moves on after, so a failed write leaves the screen as it was.
"""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from alner_tui.analysis.phrases import counted
from alner_tui.labelling.bulk import Mention, change_mentions, undo_change
from alner_tui.labelling.task import Task
from alner_tui.labelling.tasks import TaskQueue
from alner_tui.store.labels import Action, Label, recent_sentences
from alner_tui.tui.labeller.editor import LETTERS, Editor


@dataclass(eq=False)
class Visit:
    """A task on the screen, with its edits and the time spent on it."""

    task: Task
    editor: Editor
    seconds: float = 0.0
    undone: Action | None = None  # What redoing would record again.

    @property
    def is_edited(self) -> bool:
        return set(self.editor.spans) != set(self.task.spans)


class Save(NamedTuple):
    """A row that this sitting wrote, and has not taken back."""

    row: int
    action: Action
    visit: Visit


class Session:
    """One annotator's sitting, without the screen."""

    def __init__(
        self, tasks: TaskQueue, clock: Callable[[], float] = time.monotonic, alphabet: str = LETTERS
    ) -> None:
        self.tasks, self._clock, self._last_key = tasks, clock, clock()
        self._alphabet = alphabet
        self.detour: list[int] = []  # Sentences that were gone back to, or listed in a review.
        self.place = self.saves = 0
        self.list_name = ""  # Of the review's list, if that is what the detour is.
        self._pose: Callable[[int], Task] | None = None  # If the list has its own kind of task.
        self._bulk_after: list[int] = []  # For each bulk change, how many saves stood before it.
        self._waiting: list[Visit] = []  # The new sentence, and above it any that were undone.
        self._reopened: dict[int, Visit] = {}
        self.saved: list[Save] = []
        self._undoable_from = 0  # Earlier saves were made under other types.
        self._trail = recent_sentences(tasks.project.db, tasks.annotator)
        self._waiting += map(self._visit, tasks.resume())
        self.fill()

    def _visit(self, task: Task) -> Visit:
        editor = self._editor(task)
        editor.marks = {span: span in task.suggested for span in task.spans}
        return Visit(task, editor)

    def _editor(self, task: Task) -> Editor:
        in_context = partial(self.tasks.in_context, task.sentence)
        return Editor(task.sentence, (), alphabet=self._alphabet, in_context=in_context)

    @property
    def visit(self) -> Visit | None:
        if not self.detour:
            return self._waiting[-1] if self._waiting else None
        if (sentence := self.detour[self.place]) not in self._reopened:
            pose = self._pose or partial(self.tasks.reopen, as_reviewer=bool(self.list_name))
            self._reopened[sentence] = self._visit(pose(sentence))
        return self._reopened[sentence]

    def fill(self) -> None:
        if not self._waiting and (task := self.tasks.next_task()):
            self._waiting.append(self._visit(task))

    def count_time(self, is_labelling: bool = True) -> None:
        """Call it at each key. A long pause is left out, as is time on other screens."""
        now = self._clock()
        pause, self._last_key = now - self._last_key, now
        if is_labelling and self.visit and pause <= self.tasks.settings.labelling.idle_seconds:
            self.visit.seconds += pause

    def accept(self) -> None:
        if visit := self.visit:
            if visit.task.is_complete and not visit.is_edited:
                self._pass(visit)
            else:
                self._save(visit, visit.task.action)

    def skip(self) -> None:
        if visit := self.visit:
            if visit.task.is_answered:
                self._pass(visit)
            else:
                self._save(visit, "skip")  # With its spans, as a draft.

    def keep_draft(self) -> None:
        """On quitting: a half-marked sentence is no label, but comes first next time."""
        self._keep([*self._waiting, *self._reopened.values()])

    @property
    def has_draft(self) -> bool:
        return any(visit.is_edited for visit in (*self._waiting, *self._reopened.values()))

    def _keep(self, visits: Iterable[Visit]) -> None:
        for visit in visits:
            if visit.is_edited:
                self.tasks.write(self._row(visit, "draft"))

    def _row(self, visit: Visit, action: Action) -> Label:
        """An answer confirms the suggestions that it keeps. Nothing else does."""
        marks = {} if action in ("accept", "settle") else visit.editor.marks
        label = self.tasks.label(visit.task, action, visit.editor.spans)
        return replace(label, suggested=frozenset(span for span in marks if marks[span]))

    def _pass(self, visit: Visit) -> None:
        self._waiting = [other for other in self._waiting if other is not visit]
        self.fill()
        self.step(1)

    def _save(self, visit: Visit, action: Action) -> None:
        tasks, sentence, spans = self.tasks, visit.task.sentence.id, visit.editor.spans
        label = replace(self._row(visit, action), seconds=round(visit.seconds, 2))
        waiting = [other for other in self._waiting if other.task.sentence.id != sentence]
        with tasks.writing(sentence):  # One wait for the disk, not two.
            row = tasks.write(label)
            following = None if waiting else tasks.next_task()
        self._waiting = [self._visit(following)] if following else waiting
        self.saves += 1
        self.saved.append(Save(row, action, visit))
        self._reopened.pop(sentence, None)
        tasks.remember(visit.task, spans)
        if sentence not in self._trail:
            self._trail.append(sentence)
        self.step(1)

    def undo(self) -> str:
        """Take back an edit or, if there is none, the last save. Say so if it was the latter."""
        if self.visit and self.visit.editor.undo():
            return ""
        if self._bulk_after[-1:] == [len(self.saved)]:
            return self.undo_bulk()
        if not self.saved[self._undoable_from :]:
            return ""
        row, action, visit = self.saved[-1]
        self._cancel(visit.task, row)
        self.saved.pop()
        self.leave_detour()
        visit.undone = action
        self._waiting.append(visit)
        self._trail = [n for n in self._trail if n != visit.task.sentence.id]
        return "The last sentence is open again, and is not saved."

    def change_in_bulk(self, mentions: Sequence[Mention], label: str | None) -> int:
        if changed := change_mentions(self.tasks, mentions, label):
            self._bulk_after.append(len(self.saved))
            self._read_again()
        return changed

    def undo_bulk(self) -> str:
        sentences, self._bulk_after = undo_change(self.tasks), self._bulk_after[:-1]
        self._read_again()
        return f"Your last change of {counted(sentences, 'sentence')} is undone." * bool(sentences)

    def _read_again(self) -> None:
        self._reopened = {n: visit for n, visit in self._reopened.items() if visit.is_edited}

    def redo(self) -> None:
        if (visit := self.visit) and not visit.editor.redo() and visit.undone:
            self._save(visit, visit.undone)

    def _cancel(self, task: Task, row: int) -> None:
        self.tasks.write(replace(self.tasks.label(task, "undo"), undoes=row))

    @property
    def flag(self) -> Label | None:
        entry = self.visit and self.tasks.ledger.entries.get(self.visit.task.sentence.id)
        return entry.last("flag") if entry else None

    def set_flag(self, note: str) -> None:
        """An empty note takes an existing flag off."""
        if (visit := self.visit) is None:
            return
        old, label = self.flag, self._row(visit, "flag")
        with self.tasks.writing(label.sentence):
            if old:
                self._cancel(visit.task, old.id)
            if note or not old:
                self.tasks.write(replace(label, note=note))

    def step(self, by: int) -> None:
        """Go to an earlier or a later sentence. Past the last one, the new sentence waits."""
        if not self.detour and by < 0:
            self.start_detour(self._trail, len(self._trail) - 1)
        elif self.place + by < len(self.detour):
            self.place = max(self.place + by, 0)
        else:
            self.leave_detour()

    def start_detour(
        self,
        sentences: Sequence[int],
        place: int,
        list_name: str = "",
        pose: Callable[[int], Task] | None = None,
    ) -> None:
        self._keep(self._reopened.values())
        self._pose = pose
        self.detour, self.place, self.list_name = list(sentences), max(place, 0), list_name
        self._reopened.clear()

    def leave_detour(self) -> None:
        self.start_detour([], 0)

    def follow_types(self) -> None:
        """After a type was added, renamed, merged or removed."""
        self._undoable_from = len(self.saved)
        renamed = self.tasks.renamed
        for visit in (*self._waiting, *self._reopened.values()):
            marks = visit.editor.marks
            visit.task = replace(visit.task, spans=renamed(visit.task.spans), is_complete=False)
            visit.editor = self._editor(visit.task)
            visit.editor.marks = {new: marks[old] for old in marks for new in renamed([old])}
