"""Each type's count, honest score, agreement and stopping hint; and changing the types."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence

from textual.app import ComposeResult
from textual.content import Content

from alner_tui.analysis.phrases import NOTHING, TOO_FEW, counted, duration
from alner_tui.errors import AlnerError, describe
from alner_tui.evaluation.records import SampleReport
from alner_tui.evaluation.scores import Counts
from alner_tui.labelling.review import annotator_agreement
from alner_tui.labelling.sources import score_sources
from alner_tui.store.labels import CHECK
from alner_tui.store.types import add_type, merge_types, rename_type
from alner_tui.tui.labeller.dialogs import Question, TypeChoice
from alner_tui.tui.labeller.list_keys import PROGRESS
from alner_tui.tui.labeller.list_screen import ListScreen
from alner_tui.tui.labeller.panels import Panel
from alner_tui.tui.labeller.session import Session
from alner_tui.tui.safe import plain, visible

_COLUMNS = {"Marked": 6, "Model's score": 17, "People agree": 12, "Is it done?": 15}
_LONGEST_NAME = 18
_MOST_SOURCES = 2


class ProgressScreen(ListScreen):
    """The table of types."""

    lesson = (
        "The score is called F1. It balances how many of the model's marks are right with how "
        "many true ones it finds, and a mark counts if it overlaps the true one. The brackets are "
        "its 95% interval. People's agreement is the same score, but needs the very same words."
    )

    def __init__(self, session: Session) -> None:
        super().__init__(session, PROGRESS)
        self._columns, self._facts = Panel("columns"), Panel("facts")

    def compose(self) -> ComposeResult:
        yield from (self.top, self._columns, self.rows, self._facts, self.guide, self.footer)

    def on_mount(self) -> None:
        self._fill()

    def heading(self) -> tuple[str, str]:
        spent = self.tasks.ledger.spent
        done = f"{counted(spent.sentences, 'sentence')} labelled in {duration(spent.seconds)}"
        if spent.sentences and spent.seconds:
            done += f", about {spent.seconds / spent.sentences:.0f} s each"
        return "Progress and types", done

    def hint(self) -> str:
        return ""

    def _fill(self) -> None:
        ledger, latest = self.tasks.ledger.read_all(), self.tasks.feed.latest
        estimates, hints = (latest.estimates, latest.hints) if latest else ({}, {})
        sample = (latest and latest.sample) or SampleReport()
        shared, agreement = annotator_agreement(ledger)
        agreed = agreement["strict"] | {"micro": sum(agreement["strict"].values(), Counts())}
        width = min(max(map(len, [*ledger.types.names, "all types"])), _LONGEST_NAME)
        rows = []
        for label in (*ledger.types.names, "micro"):
            estimate, is_total = estimates.get(label), label == "micro"
            missing = sample.shortfall(label).removeprefix("about ") or TOO_FEW
            is_shared = agreed.get(label, Counts()) != Counts()
            cells = (
                "all types" if is_total else label,
                f"{ledger.spans.total() if is_total else ledger.spans[label]:6,}",
                "{:.2f} ({:.2f}–{:.2f})".format(*estimate) if estimate else missing,
                f"{agreed[label].score.f1:.2f}" if is_shared else NOTHING,
                hints[label].state if label in hints else "",
            )
            rows.append(_row(cells, width))
        self._columns.show(_row(["Type", *_COLUMNS], width))
        self.rows.show(len(rows), rows.__getitem__, self.rows.cursor)
        self._facts.show(Content("\n").join(map(plain, self._explain(sample, shared))))
        self.redraw()

    def _explain(self, sample: SampleReport, shared: int) -> Iterator[str]:
        ledger, latest = self.tasks.ledger, self.tasks.feed.latest
        checks = sum(
            entry.held_out and any(row.origin == CHECK for row in entry.history)
            for entry in ledger.entries.values()
        )
        yield (
            "A score runs from 0 (always wrong) to 1 (as you would mark), with its likely range in "
            "brackets. It comes from checks: random sentences that you label unaided, and that "
            f"the model never learns from. There have been {checks:,}."
        )
        if sample.imports:
            yield sample.scope
        for label, (share, low, high) in sample.precisions.items():
            if not (latest and latest.estimates.get(label)):
                yield f"Of the model's {label} marks, {share:.0%} are right ({low:.0%}–{high:.0%})."
        if shared:
            unsettled = counted(len(ledger.disputed), "disagreement")
            yield f"Two people labelled {counted(shared, 'sentence')}; {unsettled} left to settle."
        for own in score_sources(ledger)[-_MOST_SOURCES:]:
            total = sum(own.counts.values(), Counts())
            yield (
                f"{own.source.name}: {total.tp:,} of its {total.tp + total.fp:,} suggestions were "
                f"right, and it missed {total.fn:,}, in {counted(own.sentences, 'sentence')}."
            )

    @property
    def _label(self) -> str | None:
        names, row = self.tasks.ledger.types.names, self.rows.cursor
        return names[row] if row < len(names) else None

    def _change(self, dialog: Question, change: Callable[..., None], *names: str) -> None:
        def apply(answer: str | None) -> None:
            if not answer:
                return
            try:
                change(self.tasks.project.db, *names, answer)
                self.tasks.poll()
            except (AlnerError, sqlite3.Error) as error:
                self.notice = describe(error)
            self._fill()

        self.open(dialog, apply)

    def add(self) -> None:
        question = "The new type's name. Earlier sentences go on the review's Second look list."
        self._change(Question(question), add_type)

    def rename(self) -> None:
        if label := self._label:
            self._change(Question(f"A new name for {label}", label), rename_type, label)

    def merge(self) -> None:
        if label := self._label:
            others = {name: "" for name in self.tasks.ledger.types.names if name != label}
            question = f"Merge {label} into which type? This cannot be undone."
            self._change(TypeChoice(question, others), merge_types, label)


def _row(cells: Sequence[str], first: int) -> Content:
    widths = zip(cells, (first, *_COLUMNS.values()), strict=True)
    return Content("  ").join(
        Content(visible(cell)).truncate(width, ellipsis=True, pad=True) for cell, width in widths
    )
