"""Which sentence to ask an annotator next, and saving the answer."""

import random
import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice

from alner_tui.active.sampling import asking_order
from alner_tui.active.strategies.cold_start import cold_start, premark
from alner_tui.config import Settings
from alner_tui.labelling.task import Task
from alner_tui.labelling.task_maker import TaskMaker
from alner_tui.store import Project
from alner_tui.store.checks import blind_answer, is_open_check
from alner_tui.store.database import transaction
from alner_tui.store.labels import CHECK, Action, Label, append_label, last_drafts
from alner_tui.store.lexicons import project_lexicon
from alner_tui.store.pool import (
    count_imports,
    drop_leases,
    is_current,
    is_open,
    take_lease,
    unanswered,
)
from alner_tui.store.queue import QueuedSentence
from alner_tui.store.sample import freeze_sample, read_sample, sample_revision
from alner_tui.store.training import TrainingData
from alner_tui.text import Example, Span

_COLD_DRAW, _COLD_PICKS = 150, 10


class TaskQueue(TaskMaker):
    """One annotator's sentences: the engine's queue, with checks and second opinions mixed in."""

    def __init__(self, project: Project, settings: Settings, annotator: str, seat: int) -> None:
        super().__init__(project, settings, annotator)
        self.seat = seat
        self._served = 0
        self._closed: set[int] = set()  # Known to have been answered or skipped.
        self._cold: list[QueuedSentence] = []
        self._dry_at = -1  # The imports that there were when the pool ran out.
        self._recent: deque[Example] = deque(maxlen=50)
        self._sample: dict[int, float] = {}
        self._sample_revision = -1
        self._closed_checks: set[int] = set()
        self._rng = random.Random(f"{settings.seeds[0]} {seat}")

    def poll(self) -> bool:
        """Take in what others wrote, and say whether labels or types changed."""
        self.feed.read()
        names, has_news = self.ledger.types.names, self.ledger.catch_up()
        if (now := self.ledger.types.names) != names:
            self.lexicon = project_lexicon(self.project, self.settings).only(now)
            self._forget()
        return has_news

    def _forget(self) -> None:
        """Sentences that were closed may be open again."""
        self._closed, self._closed_checks, self._dry_at = set(), set(), -1

    def next_task(self) -> Task | None:
        """The queue's best, with checks and second opinions mixed in. It comes with a lease."""
        shares, turn = self.settings.labelling, self._served

        def is_due(share: float) -> bool:
            return int((turn + 1) * share + 1e-9) > int(turn * share + 1e-9)

        with transaction(self.project.db):
            task = (
                (self._check() if is_due(shares.check_share) else None)
                or (self._second_opinion() if is_due((1 + shares.overlap) / 2) else None)
                or self._chosen()
                or self._second_opinion()
                or self._last_checks()
            )
        self._served += task is not None
        return task

    def resume(self) -> list[Task]:
        """The sentences that this annotator left half marked, and nobody has answered since."""
        db = self.project.db
        with transaction(db):
            self.ledger.refresh(drafts := last_drafts(db, self.annotator))
            return [
                self.reopen(sentence, as_reviewer=False)
                for sentence in drafts
                if self.ledger.entries[sentence].left_by(self.annotator)
                and take_lease(db, sentence, self.seat)
            ]

    def _claim(self, sentence: int) -> bool:
        if sentence in self._closed or not is_open(self.project.db, sentence):
            self._closed.add(sentence)
            return False
        return take_lease(self.project.db, sentence, self.seat)

    def _chosen(self) -> Task | None:
        for item in chain(self.feed.queue, self._cold, self._cold_start()):
            if self._claim(item.sentence):
                task = self._task(item.sentence, item.origin, item.reason)
                return self._with_suggestions(task, self.renamed(item.spans))
        return None

    def _cold_start(self) -> Iterator[QueuedSentence]:
        """A stopgap, for while the engine starts or after its queue has run out."""
        db, strategy = self.project.db, self.settings.strategy[0]
        if (imports := count_imports(db)) == self._dry_at:
            return
        pool = unanswered(db, TrainingData(self.project).shuffled(self._rng.getrandbits(32)))
        self._cold = []
        while drawn := list(islice(pool, _COLD_PICKS if strategy == "random" else _COLD_DRAW)):
            picks = cold_start(drawn, self.lexicon, self._recent)
            while best := list(islice(picks, _COLD_PICKS)):
                terms = self.lexicon.match([drawn[pick.position] for pick in best])
                self._cold = [
                    QueuedSentence(drawn[pick.position].id, strategy, pick.reason, premark(own))
                    for pick, own in zip(best, terms, strict=True)
                ]
                yield from self._cold
        if not self._cold:
            self._dry_at = imports

    def _check(self) -> Task | None:
        db = self.project.db
        if (revision := sample_revision(self.project)) != self._sample_revision:
            self._sample, self._sample_revision = asking_order(read_sample(db)), revision
        for sentence, inclusion in self._sample.items():
            if sentence in self._closed_checks:
                continue
            if self._is_open_check(sentence):  # As far as was known; a colleague may be ahead.
                self.ledger.refresh([sentence])
            if not self._is_open_check(sentence):
                self._closed_checks.add(sentence)
            elif is_current(db, sentence) and take_lease(db, sentence, self.seat):
                history = self.ledger.entries[sentence].history
                given = blind_answer(history, self.ledger.types.names)
                reason = "a random check of the model, so nothing is suggested"
                reason = self._describe("a random check", given.types) if given.types else reason
                task = self._task(sentence, CHECK, reason)
                return replace(task, spans=given.spans, inclusion=inclusion)
        return None

    def _is_open_check(self, sentence: int) -> bool:
        entry = self.ledger.entries.get(sentence)
        return is_open_check(entry.history if entry else (), self.ledger.types.names)

    def _last_checks(self) -> Task | None:
        freeze_sample(self.project, self.lexicon)  # In case no engine has.
        return self._check()

    def _second_opinion(self) -> Task | None:
        for sentence in [s for s in self.ledger.awaiting if self.is_blind(s)]:
            self.ledger.refresh([sentence])
            has_skipped = any(
                row.action == "skip" and row.annotator == self.annotator
                for row in self.ledger.entries[sentence].rows
            )
            is_open = self.is_blind(sentence) and not has_skipped
            if is_open and take_lease(self.project.db, sentence, self.seat):
                return self._blind_task(sentence)
        return None

    def label(self, task: Task, action: Action, spans: Iterable[Span] = ()) -> Label:
        """A row about the task, by this annotator, with the types that are on the screen."""
        return Label(
            task.sentence.id, action, self.annotator, tuple(spans),
            frozenset(self.ledger.types.names), origin=task.origin, inclusion=task.inclusion,
        )  # fmt: skip

    def write(self, label: Label) -> int:
        """Append a row and return its id. An answer or a skip ends the lease; undo takes it."""
        db = self.project.db
        with self.writing(label.sentence):
            if label.action == "undo":
                take_lease(db, label.sentence, self.seat)
            elif label.action not in ("flag", "draft"):
                drop_leases(db, self.seat, label.sentence)
            types = self.project.types()  # One may have been removed since the screen last looked.
            spans = tuple(span for span in label.spans if span.label in types)
            offered = frozenset(filter(types.__contains__, label.types or ()))
            row = append_label(db, replace(label, spans=spans, types=offered), types)
            self.ledger.refresh([label.sentence])
        return row

    def write_all(self, labels: Sequence[Label]) -> None:
        """Rows about sentences that are answered already, so no lease changes."""
        sentences = [label.sentence for label in labels]
        with self.writing(*sentences):
            types = self.project.types()
            for label in labels:
                append_label(self.project.db, label, types)
            self.ledger.refresh(sentences)

    @contextmanager
    def writing(self, *sentences: int) -> Iterator[None]:
        """A transaction. If it fails, the queue forgets what it had taken in of it."""
        try:
            with transaction(self.project.db):
                yield
        except sqlite3.Error:
            self._forget()
            self.ledger.refresh(sentences)
            raise

    def remember(self, task: Task, spans: Iterable[Span]) -> None:
        """So that the cold start moves on to other words and types."""
        if task.are_suggestions:
            self._recent.append(Example(task.sentence, tuple(spans)))
