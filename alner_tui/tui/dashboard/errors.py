"""Where the latest model goes wrong: the confusion matrix, and the sentences behind each cell."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from alner_tui.analysis import phrases
from alner_tui.analysis.mistakes import readings
from alner_tui.analysis.results import Result
from alner_tui.evaluation.confusion import Outcome, Reading, TypePair, confusion
from alner_tui.text import Span
from alner_tui.tui.dashboard import look
from alner_tui.tui.dashboard.board import Board
from alner_tui.tui.dashboard.look import dotted, muted
from alner_tui.tui.dashboard.matrix import Matrix
from alner_tui.tui.dashboard.page import MATCH, NO_SCORES, OTHER_RUN, Page
from alner_tui.tui.dashboard.sentence import excerpt, span_marks
from alner_tui.tui.dashboard.table import Cell, Column, TableView
from alner_tui.tui.marks import Mark, marked


class Errors(Page):
    """The page of a model's mistakes on the scored sentences."""

    MAIN = "Matrix"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open(True)", "sentences"),
        Binding("escape", "open(False)", "matrix"),
        Binding("w", "next_mistake", "next worst"),
        MATCH,
        OTHER_RUN,
    ]

    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self.readings: dict[int, Reading] = {}
        self.cells: dict[TypePair, list[Outcome]] = {}
        self.types: Sequence[str] = ()
        self._read: object = None

    def compose(self) -> ComposeResult:
        with Horizontal(id="counts"):
            yield Matrix()
            yield TableView[TypePair]("mistakes")
        yield TableView[int]("examples")
        with Horizontal(id="pair"):
            for side in ("gold", "predicted"):
                with VerticalScroll(id=side, classes="panel"):
                    yield Static()

    def show(self, result: Result) -> None:
        if self._read is not result.rounds:
            self._read, self.readings = result.rounds, readings(self.board.project, result)
        self.types = self.board.project.types().names
        self.cells = confusion(self.readings.values(), self.board.match)
        counts = {cell: len(outcomes) for cell, outcomes in self.cells.items()}
        empty = "There are no spans to score yet." if result.rounds else NO_SCORES
        self.query_one(Matrix).show_counts(counts, result.run.rare, empty)
        source = "the held-out sample, unweighted" if result.is_labelling else "the test set"
        self.entitle("#matrix", dotted(f"confusion on {source}", self.board.match), "predicted →")
        mistakes = sorted((c for c in counts if c[0] != c[1]), key=lambda cell: -counts[cell])

        def cells(cell: TypePair) -> list[Cell]:
            share = counts[cell] / counts[mistakes[0]]
            return [_named(cell), f"{counts[cell]:,}", partial(look.bar, share, colour="$error")]

        columns = [Column("mistake", 28, True, 1), Column("spans", 5), Column("", 8, True, 1, True)]
        self.query_one("#mistakes", TableView).show(columns, mistakes, cells, "None.")
        self.entitle("#mistakes", "commonest mistakes")
        self._examples()

    @on(TableView.Moved, "#mistakes")
    def _follow_mistake(self) -> None:
        if cell := self.query_one("#mistakes", TableView).key:
            self.query_one(Matrix).point_at(cell)
            self.query_one(Matrix).action_move(0)

    @on(TableView.Moved, "#matrix")
    def _follow_matrix(self) -> None:
        self.query_one("#examples", TableView).keys = ()
        self._examples()

    @property
    def _outcomes(self) -> list[Outcome]:
        return self.cells.get(self.query_one(Matrix).cell or (None, None), [])

    def _examples(self) -> None:
        cell, outcomes = self.query_one(Matrix).cell, self._outcomes
        columns = [Column("gold", 20, True, 1), Column("", 1), Column("predicted", 20, True, 1)]

        def cells(place: int) -> list[Cell]:
            gold, predicted = (partial(self._around, outcomes[place], side) for side in (0, 1))
            return [gold, look.styled("│", "$faint"), predicted]

        self.query_one("#examples", TableView).show(columns, range(len(outcomes)), cells, "None.")
        count = phrases.counted(len(outcomes), "span")
        self.entitle("#examples", dotted(_named(cell), count) if cell else "sentences")
        self._pair()

    def _marks(self, outcome: Outcome, side: int, with_others: bool = True) -> list[Mark]:
        """A side's spans, and an underline where the outcome is, which shows on an empty side."""
        example, predicted = self.readings[outcome.sentence]
        focus, spans = _focus(outcome), predicted if side else example.spans
        marks = span_marks((s for s in spans if with_others or s.overlaps(focus)), self.types)
        return [*marks, Mark(focus.start, focus.end, "bold underline")]

    def _around(self, outcome: Outcome, side: int, width: int) -> Content:
        text, focus = self.readings[outcome.sentence][0].sentence.text, _focus(outcome)
        tagged_end = focus.end + len(focus.label) + 4
        start = max(min(tagged_end + width // 5 - width, focus.start - 4), 0)
        shown = excerpt(text, self._marks(outcome, side, with_others=False), start, start + width)
        return muted("…" * bool(start)) + shown

    @on(TableView.Moved, "#examples")
    def _pair(self) -> None:
        place = self.query_one("#examples", TableView).key
        outcome = None if place is None else self._outcomes[place]
        for side, name in enumerate(("gold", "predicted")):
            if outcome:
                sentence = self.readings[outcome.sentence][0].sentence
                self.write(f"#{name} Static", marked(sentence.text, self._marks(outcome, side)))
                self.entitle(f"#{name}", name, "" if side else sentence.document)
            else:
                self.write(f"#{name} Static")
                self.entitle(f"#{name}", name)

    def action_open(self, is_open: bool) -> None:
        self.set_class(is_open, "-open")
        self.take_focus()
        self.refresh_bindings()

    def take_focus(self) -> None:
        self.screen.set_focus(self.query_one("#examples" if self.has_class("-open") else self.MAIN))

    def action_next_mistake(self) -> None:
        table = self.query_one("#mistakes", TableView)
        is_there = table.key == self.query_one(Matrix).cell
        table.action_move(is_there if table.cursor + 1 < len(table.keys) else -table.cursor)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "open" or parameters[0] != self.has_class("-open")


def _focus(outcome: Outcome) -> Span:
    span = outcome.gold or outcome.predicted
    assert span
    return span


def _named(cell: TypePair) -> str:
    gold, predicted = cell
    if gold and predicted:
        return f"{gold} found" if gold == predicted else f"{gold} taken for {predicted}"
    return f"{gold} missed" if gold else f"spurious {predicted}" if predicted else "no span"
