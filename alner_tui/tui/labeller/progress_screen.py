"""Each type's count, honest score, agreement and stopping hint; and changing the types."""

import sqlite3
from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.screen import Screen
from textual.widgets import DataTable, Static

from alner_tui.analysis.phrases import TOO_FEW
from alner_tui.errors import AlnerError, describe
from alner_tui.evaluation.records import SampleReport
from alner_tui.evaluation.scores import Counts
from alner_tui.labelling.review import annotator_agreement
from alner_tui.labelling.tasks import TaskQueue
from alner_tui.store.labels import CHECK
from alner_tui.store.types import add_type, merge_types, rename_type
from alner_tui.tui.keymap import key_line
from alner_tui.tui.labeller.dialogs import Question, TypeChoice
from alner_tui.tui.labeller.panels import Panel
from alner_tui.tui.safe import plain

_COLUMNS = {"Spans": 6, "F1 (95% interval)": 17, "Agreement": 9, "Is it done?": 15}


class ProgressScreen(Screen[None]):
    """The table of types, opened with `%`."""

    BINDINGS: ClassVar[list[BindingType]] = [
        ("escape,q,percent_sign", "dismiss"),
        ("a", "add"),
        ("r", "rename"),
        ("m", "merge"),
    ]

    def __init__(self, tasks: TaskQueue) -> None:
        super().__init__()
        self._tasks = tasks
        self._table: DataTable[Content] = DataTable(cursor_type="row")
        self._facts, self._message = Panel("facts"), Panel("problem")

    def compose(self) -> ComposeResult:
        yield Static(Content.styled("Progress and types", "bold"), classes="top")
        yield from (self._message, self._table, self._facts)
        keys = [("a", "add a type"), ("r", "rename"), ("m", "merge into another"), ("Esc", "back")]
        yield Static(key_line(keys), classes="keys")

    def on_mount(self) -> None:
        self._fill()

    def _fill(self) -> None:
        ledger, latest = self._tasks.ledger.read_all(), self._tasks.feed.latest
        estimates, hints = (latest.estimates, latest.hints) if latest else ({}, {})
        sample = (latest and latest.sample) or SampleReport()
        shared, agreement = annotator_agreement(ledger)
        agreed = agreement["strict"] | {"micro": sum(agreement["strict"].values(), Counts())}
        self._table.clear(columns=True)
        self._table.add_column("Type", width=max(map(len, [*ledger.types.names, "all types"])))
        for name, width in _COLUMNS.items():
            self._table.add_column(name, width=width)
        for label in (*ledger.types.names, "micro"):
            estimate, is_total = estimates.get(label), label == "micro"
            missing = sample.shortfall(label).removeprefix("about ") or TOO_FEW
            cells = (
                "all types" if is_total else label,
                f"{ledger.spans.total() if is_total else ledger.spans[label]:6,}",
                "{:.2f} ({:.2f}–{:.2f})".format(*estimate) if estimate else missing,
                f"{agreed[label].score.f1:.2f}" if agreed.get(label, Counts()) != Counts() else "–",
                hints[label].state if label in hints else "",
            )
            self._table.add_row(*map(plain, cells))
        spent = ledger.spent
        checks = sum(
            entry.held_out and any(row.origin == CHECK for row in entry.answers.values())
            for entry in ledger.entries.values()
        )
        precisions = (
            "{} {:.2f} ({:.2f}–{:.2f})".format(label, *figures)
            for label, figures in sample.precisions.items()
            if not estimates.get(label)
        )
        rates = (latest and latest.rates) or self._tasks.settings.cost
        facts = [
            f"F1 is lenient, on random checks that are never trained on: {checks:,} so far.",
            sample.scope,
            *(f"Precision alone: {precision}." for precision in precisions),
            f"Agreement is strict F1 on the {shared:,} sentences that two people labelled.",
            f"Disagreements to settle in the review: {len(ledger.disputed):,}.",
            f"{spent.sentences:,} sentences took {spent.minutes:,.0f} minutes. The cost model is "
            f"{rates.seconds_per_token:.2f} s a token + {rates.seconds_per_span:.1f} s a span.",
        ]
        self._facts.show(Content("\n".join(facts)))

    @property
    def _label(self) -> str | None:
        names, row = self._tasks.ledger.types.names, self._table.cursor_row
        return names[row] if row < len(names) else None

    def _change(self, dialog: Question, change: Callable[..., None], *names: str) -> None:
        def apply(answer: str | None) -> None:
            if not answer:
                return
            try:
                change(self._tasks.project.db, *names, answer)
                self._message.show(Content())
            except (AlnerError, sqlite3.Error) as error:
                self._message.show(plain(describe(error)))
            self._fill()

        self.app.push_screen(dialog, apply)

    def action_add(self) -> None:
        question = "The new type's name. Earlier sentences go on the review's Second look list."
        self._change(Question(question), add_type)

    def action_rename(self) -> None:
        if label := self._label:
            self._change(Question(f"A new name for {label}", label), rename_type, label)

    def action_merge(self) -> None:
        if label := self._label:
            others = {name: "" for name in self._tasks.ledger.types.names if name != label}
            question = f"Merge {label} into which type? This cannot be undone."
            self._change(TypeChoice(question, others), merge_types, label)
