"""The strategies of one experiment, side by side at equal cost."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.content import Content

from alner_tui.analysis import phrases
from alner_tui.analysis.answers import headline
from alner_tui.analysis.batches import BatchContents, mean_batches
from alner_tui.analysis.comparison import compare, rates, shown_target
from alner_tui.analysis.curves import curves
from alner_tui.analysis.results import BASELINE, Result, by_strategy
from alner_tui.evaluation.scores import AVERAGES
from alner_tui.evaluation.statistics import SIGNIFICANCE, Estimate
from alner_tui.tui.dashboard import look
from alner_tui.tui.dashboard.board import Board
from alner_tui.tui.dashboard.chart import Chart, strategy_lines
from alner_tui.tui.dashboard.dialogs import Choice
from alner_tui.tui.dashboard.look import dotted, muted, styled
from alner_tui.tui.dashboard.page import AXIS, MATCH, NO_SCORES, TALL, Page, next_in
from alner_tui.tui.dashboard.table import Cell, Column, TableView
from alner_tui.tui.safe import plain

_TABLES = ("standings", "rates", "rare", "costs")
_WIDTH_FOR_TWO_TABLES = 156


class Compare(Page):
    """The page that sets strategies side by side."""

    MAIN = "TableView.-open"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("v", "next_table", "next table"),
        Binding("s", "score", "score"),
        AXIS,
        MATCH,
    ]

    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self.label, self.asked_label, self.open_table = "micro", "", _TABLES[0]
        self.experiment: Sequence[Result] = ()
        self._batches: tuple[object, dict[str, list[BatchContents]]] = None, {}

    def compose(self) -> ComposeResult:
        yield Chart("plot")
        with Container(id="tables"):
            for name in _TABLES:
                yield TableView[str](name, has_cursor=name == "standings").set_class(
                    name == self.open_table, "-open"
                )

    def show(self, result: Result) -> None:
        self.experiment = self.board.experiment(result)
        self.label = self.asked_label or headline(self.experiment, self.board.match)
        width, height = self.app.size
        self.set_class(width >= _WIDTH_FOR_TWO_TABLES and height >= TALL, "-together")
        self._standings(result)
        self._rates()
        self._follow_cursor()

    @on(TableView.Moved)
    def _follow_cursor(self) -> None:
        self._plot()
        if self.has_class("-together") or self.open_table in ("rare", "costs"):
            self._batch_tables()  # They read every batch's labels, so they wait to be seen.

    @property
    def _chosen(self) -> str | None:
        return self.query_one("#standings", TableView).key

    def _marked(self, strategy: str) -> Content:
        marker, colour = look.series_look(strategy, [r.run.strategy for r in self.experiment])
        return styled(f"{marker} ", colour) + plain(strategy)

    def _strategy_column(self) -> Column:
        longest = max(len(result.run.strategy) for result in self.experiment)
        return Column("  strategy", min(max(longest, 8) + 2, 14), left=True, grows=1)

    def _plot(self) -> None:
        match, axis = self.board.match, self.board.axis
        names = [result.run.strategy for result in self.experiment]
        drawn = curves(self.experiment, self.label, match, axis)
        lines = strategy_lines(drawn, names, self._chosen or "", with_bands=True)
        bands = ", with 95% intervals over seeds" * any(line.band for line in lines)
        title = f"{phrases.f1_name(self.label)}, {match}{bands}"
        self.query_one(Chart).show(title, axis, lines, phrases.TOO_FEW if drawn else NO_SCORES)

    def _standings(self, result: Result) -> None:
        axis = self.board.axis
        standings = {
            standing.strategy: standing
            for standing in compare(self.experiment, self.label, self.board.match, axis)
        }
        budget = max((standing.budget for standing in standings.values()), default=0)

        def cells(name: str) -> list[Cell]:
            own = standings[name]
            gain = own.gain and phrases.gain(own.gain.mean, own.gain.margin)
            return [
                self._marked(name) + muted("…" * (own.budget < budget)),
                muted(str(len(own.f1.values))),
                styled(_spread(own.f1), "bold"),
                *_tested(own.gain, gain or phrases.NOTHING),
                *_tested(own.saving, _spread(own.saving, ".0%")),
            ]

        columns = [
            self._strategy_column(),
            Column("seeds", 5, grows=1),
            Column("F1", 12, grows=1),
            Column("vs random", 14, grows=1),
            Column("p", 6, grows=1),
            Column("saving", 12, grows=1),
            Column("p", 6, grows=1),
        ]
        table = self.query_one("#standings", TableView)
        table.show(columns, list(standings), cells, phrases.TOO_FEW if result.rounds else NO_SCORES)
        if not any(standing.gain for standing in standings.values()):
            note = f"gains need {BASELINE} and another strategy, with the same seeds"
        elif any(standing.budget < budget for standing in standings.values()):
            note = "… unfinished: read at its own cost so far"
        elif any(len(s.gain.values) > 1 for s in standings.values() if s.gain):
            note = f"paired t-test by seed; * p < {SIGNIFICANCE}"
        else:
            note = "one seed: intervals and tests need two or more"
        self.entitle("#standings", f"at {budget:,.0f} {axis}" if standings else "standings", note)

    def _rates(self) -> None:
        target = shown_target(self.experiment)
        table = rates(self.experiment, target[0]) if target else {}

        def cells(name: str) -> list[Cell]:
            own = table[name]
            shares = [_spread(rate, ".1%") for rate in (own.sar, own.tar, own.car)]
            reached = muted(f"{own.reached} of {own.seeds}")
            return [
                self._marked(name),
                reached,
                *(shares if own.reached else [muted("not reached")]),
            ]

        columns = [
            self._strategy_column(),
            Column("reached", 8, grows=1),
            *(Column(title, 15, grows=1) for title in ("SAR", "TAR", "CAR")),
        ]
        empty = f"These need a target, or a finished run of {BASELINE}."
        self.query_one("#rates", TableView).show(columns, list(table), cells, empty)
        title = f"share of the pool to reach strict micro-F1 {target[0]:.3f}" if target else ""
        self.entitle("#rates", title or "annotation rates", target[1] if target else "")

    def _batch_tables(self) -> None:
        speakers = [r for own in by_strategy(self.experiment).values() for r in own]
        stamp = [(result.run.id, len(result.rounds)) for result in speakers]
        if self._batches[0] != stamp:
            self._batches = stamp, mean_batches(self.board.project, self.experiment)
        self._rare_spans(self._batches[1])
        self._costs(self._batches[1].get(self._chosen or "", []))

    def _rare_spans(self, batches: dict[str, list[BatchContents]]) -> None:
        numbers = sorted({batch.round for own in batches.values() for batch in own} - {0})
        found = {
            name: {b.round: b.rare_spans for b in own if b.round} for name, own in batches.items()
        }
        totals = {name: sum(own.values()) for name, own in found.items()}

        def cells(name: str) -> list[Cell]:
            own = found[name]
            each = [f"{own[number]:,.1f}" if number in own else "" for number in numbers]
            total = styled(f"{totals[name]:,.1f}", "bold")
            share = totals[name] / (max(totals.values()) or 1)
            return [self._marked(name), total, *each, partial(look.bar, share, colour="$accent")]

        columns = [
            self._strategy_column(),
            Column("in all", 8, grows=1),
            *(Column(f"round {number}", 9, optional=True) for number in numbers),
            Column("", 8, left=True, grows=6, optional=True),
        ]
        names = sorted(found, key=lambda name: -totals[name])
        self.query_one("#rare", TableView).show(columns, names, cells, NO_SCORES)
        self.entitle("#rare", "rare spans in each batch", "mean over seeds")

    def _costs(self, batches: Sequence[BatchContents]) -> None:
        def cells(place: int) -> list[Cell]:
            batch = batches[place]
            counts = (batch.sentences, batch.tokens, batch.spans, batch.entity_tokens)
            rare = (styled(f"{count:,.1f}", "$accent") for count in batch.rare.values())
            return [str(batch.round), *(f"{count:,.0f}" for count in counts), *rare]

        rare = batches[0].rare if batches else {}
        columns = [
            Column("round", 5, left=True, grows=1),
            *(
                Column(name, len(name) + 1, grows=1)
                for name in ("sentences", "tokens", "spans", "in spans")
            ),
            *(Column(label, min(max(len(label), 5), 12) + 1, optional=True) for label in rare),
        ]
        self.query_one("#costs", TableView).show(columns, range(len(batches)), cells, NO_SCORES)
        title = dotted("true cost of each batch", self._chosen or "")
        self.entitle("#costs", title, "in spans: tokens inside a span")

    def action_next_table(self) -> None:
        self.open_table = next_in(_TABLES, self.open_table)
        for table in self.query(TableView):
            table.set_class(table.id == self.open_table, "-open")
        self._follow_cursor()
        self.take_focus()

    def action_score(self) -> None:
        def choose(label: str | None) -> None:
            self.asked_label = label or self.asked_label
            self.draw()

        types = sorted({label for result in self.experiment for label in result.types})
        self.app.push_screen(Choice("Compare the F1 of", [*AVERAGES, *types], self.label), choose)


def _spread(value: Estimate | None, spec: str = ".3f") -> str:
    return phrases.spread(value.mean, value.margin, spec) if value else phrases.NOTHING


def _tested(value: Estimate | None, text: str) -> list[Content]:
    if value is None:
        return [muted(text), muted(phrases.NOTHING + " ")]
    p = value.p_value
    if p is not None and p < SIGNIFICANCE:
        style = "bold $success" if value.mean > 0 else "bold $error"
        return [styled(text, style), styled(phrases.p_value(p) + "*", style)]
    return [plain(text), muted(phrases.p_value(p) + " ")]
