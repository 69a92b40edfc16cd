"""Each round's sentences, and why they were picked."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input

from alner_tui.analysis import phrases
from alner_tui.analysis.results import Result
from alner_tui.evaluation.records import Diagnostics, Selection
from alner_tui.store.sentences import examples_by_id, sentences_by_id
from alner_tui.text import Sentence
from alner_tui.text.view import searchable
from alner_tui.tui.dashboard import look
from alner_tui.tui.dashboard.board import Board
from alner_tui.tui.dashboard.dialogs import Choice
from alner_tui.tui.dashboard.look import dotted, muted, styled
from alner_tui.tui.dashboard.page import Page
from alner_tui.tui.dashboard.sentence import DOUBT_LEGEND, LEGEND, listed, one_line, with_doubt
from alner_tui.tui.dashboard.table import Cell, Column, TableView
from alner_tui.tui.safe import plain

_ALL, _RANK = "everything", "rank"


class Row(NamedTuple):
    """A selected sentence in the list."""

    round: int
    rank: int
    pick: Selection
    sentence: Sentence


class Fitted(Widget):
    """Text that is laid out anew for each width."""

    lay_out: Callable[[int], Content] = staticmethod(lambda width: Content())

    def show(self, lay_out: Callable[[int], Content]) -> None:
        self.lay_out = lay_out
        self.refresh(layout=True)

    def get_content_height(self, container: object, viewport: object, width: int) -> int:
        return self.lay_out(width).get_height(self.styles.get_rules(), width) if width else 0

    def render(self) -> Content:
        return self.lay_out(self.size.width)


class Selections(Page):
    """The page of the sentences that a strategy chose, and why."""

    MAIN = "#sentences"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,h", "round(-1)", "round", key_display="←→"),
        Binding("right,l", "round(1)", show=False),
        Binding("a", "all_rounds", "all"),
        Binding("s", "sort", "sort"),
        Binding("f", "filter", "filter"),
        Binding("slash", "search", "search", priority=True),
        Binding("escape", "clear", show=False),
    ]

    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self.number: int | None = None  # None follows the newest round.
        self.shows_all, self.order, self.only = False, _RANK, _ALL
        self.numbers: list[int] = []
        self.rows: dict[tuple[int, int], Row] = {}
        self.types: tuple[str, ...] = ()
        self.rare: tuple[str, ...] = ()

    def compose(self) -> ComposeResult:
        yield Input(placeholder="Words of a sentence, or a document's id", compact=True)
        yield TableView[tuple[int, int]]("sentences")
        with Horizontal(id="explanation"):
            with VerticalScroll(id="sentence", classes="panel"):
                yield Fitted()
            yield TableView[str]("features", has_cursor=False)

    @property
    def _shown(self) -> int:
        return self.number if self.number in self.numbers else max(self.numbers, default=0)

    def show(self, result: Result) -> None:
        store, project = self.board.store, self.board.project
        self.numbers = list(store.selected_sentences(result.run.id))
        self.types, self.rare = project.types().names, result.run.rare
        batches = store.selections(result.run.id, None if self.shows_all else self._shown)
        ids = (pick.sentence for batch in batches.values() for pick in batch)
        sentences = sentences_by_id(project, ids, with_replaced=True)
        self.rows = {
            (number, rank): Row(number, rank, pick, sentences[pick.sentence])
            for number, batch in batches.items()
            for rank, pick in enumerate(batch, 1)
            if pick.sentence in sentences
        }
        self._list()

    def _orders(self) -> dict[str, Callable[[Row], float]]:
        features = dict.fromkeys(name for row in self.rows.values() for name in row.pick.features)
        return {
            _RANK: lambda row: 0,
            "length": lambda row: row.sentence.cost_tokens,
            **{name: partial(_feature, name) for name in features},
        }

    def _filters(self) -> dict[str, Callable[[Row], object]]:
        found = sorted({span.label for row in self.rows.values() for span in row.pick.predicted})
        return {
            _ALL: lambda row: True,
            "an MWOM match": lambda row: row.pick.mwom,
            "a lexicon term": lambda row: row.pick.terms,
            "a rare type predicted": partial(_predicts, self.rare),
            "nothing predicted": lambda row: not row.pick.predicted,
            **{f"{label} predicted": partial(_predicts, (label,)) for label in found},
        }

    @on(Input.Changed)
    def _list(self) -> None:
        sought = searchable(self.query_one(Input).value).split()
        passes, value = self._filters().get(self.only), self._orders().get(self.order)
        keys = [
            key
            for key, row in self.rows.items()
            if passes and passes(row)
            if all(w in searchable(f"{row.sentence.document} {row.sentence.text}") for w in sought)
        ]
        keys.sort(key=lambda key: -value(self.rows[key]) if value else 0)
        second = self.order if self.order != _RANK else "entropy"
        measure = self._orders().get(second)

        def cells(key: tuple[int, int]) -> list[Cell]:
            row = self.rows[key]
            has_value = row.pick.features or second == "length"
            return [
                muted(f"{row.round}.{row.rank}" if self.shows_all else str(row.rank)),
                _number(row.pick.score, keep_whole=False),
                muted(_number(measure(row) if measure and has_value else None)),
                " " + one_line(row.sentence.text, row.pick, self.types, self.rare),
                muted(row.sentence.document),
            ]

        columns = [
            Column("#", 6 if self.shows_all else len(str(len(self.rows)))),
            Column(self._score_name(), 7),
            Column(second, min(max(len(second), 7), 20)),
            Column(" sentence", 70, left=True, grows=1),
            Column("document", 20, left=True, optional=True),
        ]
        empty = "Nothing matches. Escape clears the search and the filter."
        table = self.query_one("#sentences", TableView)
        table.show(columns, keys, cells, empty if self.rows else "Nothing has been picked yet.")
        self._name_list(len(keys))
        self._explain()

    def _name_list(self, shown: int) -> None:
        place = f"round {self._shown} of {max(self.numbers, default=0)}"
        count = phrases.counted(len(self.rows), "sentence")
        title = dotted(
            "all rounds" if self.shows_all else place,
            count if shown == len(self.rows) else f"{shown:,} of {count}",
            f"with {self.only}" * (self.only != _ALL),
            f"by {self.order}" * (self.order != _RANK),
        )
        self.entitle("#sentences", title, LEGEND)

    def _score_name(self) -> str:
        result = self.board.current
        return "PPG" if result and result.run.strategy == "m-optimal" else "score"

    @on(TableView.Moved)
    def _explain(self) -> None:
        row, result = (
            self.rows.get(self.query_one("#sentences", TableView).key or (0, 0)),
            self.board.current,
        )
        # The model of the round before made the choice.
        rounds = result.rounds if row and result else ()
        fits = (r.diagnostics for r in rounds if row and r.number == row.round - 1)
        self._features(row.pick if row else Selection(0), next(fits, Diagnostics()))
        if row is None:
            self.entitle("#sentence", "why this sentence")
            self.query_one(Fitted).show(lambda width: Content())
            return
        pick, sentence = row.pick, row.sentence
        known = examples_by_id(self.board.project, [sentence.id]).get(sentence.id)
        facts = [
            muted("why: ") + styled(pick.reason, "bold"),
            *([listed("MWOM", sentence.text, pick.mwom)] if pick.mwom else []),
            *([listed("lexicon", sentence.text, pick.terms)] if pick.terms else []),
            listed("labels", sentence.text, known.spans) if known else muted("not labelled yet"),
        ]
        self.query_one(Fitted).show(
            lambda width: Content("\n").join(
                [with_doubt(sentence, pick, self.types, width), *facts]
            )
        )
        where = dotted(sentence.document, sentence.section)
        self.entitle("#sentence", where, DOUBT_LEGEND if pick.uncertainty else "")

    def _features(self, pick: Selection, diagnostics: Diagnostics) -> None:
        importances = diagnostics.importances

        def cells(name: str) -> list[Cell]:
            place = pick.percentiles.get(name)
            style = "bold" if pick.features[name] else "$muted"
            return [
                plain(name) if pick.features[name] else muted(name),
                styled(_number(pick.features[name]), style),
                muted(phrases.NOTHING if place is None else f"{place:.0%}"),
                muted(_number(importances.get(name))),
                partial(look.bar, place or 0),
            ]

        # Stable, so that the features which say something of this sentence come first in order.
        names = sorted(pick.features, key=lambda name: not pick.features[name])
        columns = [
            Column("feature", min(max(map(len, names), default=0), 18), left=True, grows=1),
            Column("value", 5),
            Column("pool", 4),
            Column("import.", 7),
            Column("", 8, left=True, grows=3, optional=True),
        ]
        kept = [place for place in range(len(columns)) if importances or place != 3]
        self.query_one("#features", TableView).show(
            [columns[place] for place in kept],
            names,
            lambda name: [cells(name)[place] for place in kept],
            "No model scored it.",
        )
        fit = diagnostics.held_out_r2
        title = dotted("features", "" if fit is None else f"held-out R² {fit:.2f}")
        self.entitle("#features", title, "pool: share that is lower" if names else "")

    def action_round(self, by: int) -> None:
        if self.numbers:
            place = min(max(self.numbers.index(self._shown) + by, 0), len(self.numbers) - 1)
            self.number = self.numbers[place] if place < len(self.numbers) - 1 else None
            self.shows_all = False
            self.draw()

    def action_all_rounds(self) -> None:
        self.shows_all = not self.shows_all
        self.draw()

    def action_sort(self) -> None:
        self.app.push_screen(
            Choice("Sort by", self._orders(), self.order), partial(self._set, "order")
        )

    def action_filter(self) -> None:
        choice = Choice("Show sentences with", self._filters(), self.only)
        self.app.push_screen(choice, partial(self._set, "only"))

    def _set(self, name: str, choice: str | None) -> None:
        if choice is not None:
            setattr(self, name, choice)
            self.query_one("#sentences", TableView).keys = ()  # Start again from the top.
            self._list()

    def action_search(self) -> None:
        self.add_class("-searching")
        self.screen.set_focus(self.query_one(Input))

    @on(Input.Submitted)
    def _searched(self) -> None:
        self.take_focus()

    def action_clear(self) -> None:
        self.remove_class("-searching")
        self.query_one(Input).value = ""
        self.take_focus()
        self._set("only", _ALL)


def _feature(name: str, row: Row) -> float:
    return row.pick.features.get(name, 0.0)


def _predicts(labels: tuple[str, ...], row: Row) -> bool:
    return any(span.label in labels for span in row.pick.predicted)


def _number(value: float | None, keep_whole: bool = True) -> str:
    if value is None:
        return phrases.NOTHING
    if (keep_whole and value % 1 == 0) or abs(value) >= 100:
        return f"{value:z.0f}"
    return f"{value:z.{2 if abs(value) >= 0.1 else 3 if keep_whole else 4}f}"
