"""The strategies of one experiment, side by side at equal cost."""

from collections.abc import Sequence
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.content import Content

from alner_tui.evaluation.scores import AVERAGES
from alner_tui.evaluation.statistics import SIGNIFICANCE, Estimate
from alner_tui.reports import phrases
from alner_tui.reports.batches import Batch, mean_batches
from alner_tui.reports.comparison import compare, rates, shown_target
from alner_tui.reports.curves import curves
from alner_tui.reports.results import BASELINE, Result, by_strategy
from alner_tui.tui.dashboard import look
from alner_tui.tui.dashboard.board import Board
from alner_tui.tui.dashboard.chart import Chart, Line
from alner_tui.tui.dashboard.dialogs import Choice
from alner_tui.tui.dashboard.look import dotted, muted, styled
from alner_tui.tui.dashboard.page import AXIS, MATCH, NO_SCORES, Page, next_in
from alner_tui.tui.dashboard.table import Cell, Column, Table
from alner_tui.tui.safe import plain

_TABLES = ("standings", "rates", "rare", "costs")
_UNCROWDED = 4  # With more strategies, only the chosen one and random stand out.


class Compare(Page):
    MAIN = "Table.-open"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("v", "next_table", "next table"),
        Binding("s", "score", "score"),
        AXIS,
        MATCH,
    ]

    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self.label, self.open_table = "rare", _TABLES[0]
        self.experiment: Sequence[Result] = ()
        self._batches: tuple[object, dict[str, list[Batch]]] = None, {}

    def compose(self) -> ComposeResult:
        yield Chart("plot")
        with Container(id="tables"):
            for name in _TABLES:
                yield Table[str](name, has_cursor=name == "standings").set_class(
                    name == self.open_table, "-open"
                )

    def show(self, result: Result) -> None:
        self.experiment = self.board.experiment(result)
        self._standings(result)
        self._rates()
        self._follow_cursor()

    @on(Table.Moved)
    def _follow_cursor(self) -> None:
        self._plot()
        self._batch_tables()

    @property
    def _chosen(self) -> str | None:
        return self.query_one("#standings", Table).key

    def _marked(self, strategy: str) -> Content:
        marker, colour = look.series_look(strategy, [r.run.strategy for r in self.experiment])
        return styled(f"{marker} ", colour) + plain(strategy)

    def _strategy_column(self) -> Column:
        longest = max(len(result.run.strategy) for result in self.experiment)
        return Column("  strategy", min(max(longest, 8) + 2, 14), left=True, grows=1)

    def _plot(self) -> None:
        match, axis = self.board.match, self.board.axis
        names, lines = [result.run.strategy for result in self.experiment], []
        drawn = curves(self.experiment, self.label, match, axis)
        for name in sorted(drawn, key=lambda name: (name == self._chosen, name == BASELINE)):
            points = [(step.cost, step.f1.mean) for step in drawn[name]]
            band = [(step.cost, *edges) for step in drawn[name] if (edges := step.f1.interval)]
            if name in (self._chosen, BASELINE):
                lines.append(Line(name, *look.series_look(name, names), points, band))
            elif len(drawn) <= _UNCROWDED:
                lines.append(Line(name, *look.series_look(name, names), points))
            else:
                lines.append(Line(name, "", "$faint", points))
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
            Column("seeds", 5),
            Column("F1", 12),
            Column("vs random", 14),
            Column("p", 6),
            Column("saving", 12),
            Column("p", 6),
        ]
        table = self.query_one("#standings", Table)
        table.show(columns, list(standings), cells, NO_SCORES, result.run.strategy)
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
            Column("reached", 8),
            *(Column(title, 15) for title in ("SAR", "TAR", "CAR")),
        ]
        empty = f"These need a target, or a finished run of {BASELINE}."
        self.query_one("#rates", Table).show(columns, list(table), cells, empty)
        title = f"share of the pool to reach strict micro-F1 {target[0]:.3f}" if target else ""
        self.entitle("#rates", title or "annotation rates", target[1] if target else "")

    def _batch_tables(self) -> None:
        speakers = [r for own in by_strategy(self.experiment).values() for r in own]
        stamp = [(result.run.id, len(result.rounds)) for result in speakers]
        if self._batches[0] != stamp:
            self._batches = stamp, mean_batches(self.board.project, self.experiment)
        self._rare_spans(self._batches[1])
        self._costs(self._batches[1].get(self._chosen or "", []))

    def _rare_spans(self, batches: dict[str, list[Batch]]) -> None:
        numbers = sorted({batch.round for own in batches.values() for batch in own} - {0})
        found = {
            name: {b.round: b.rare_spans for b in own if b.round} for name, own in batches.items()
        }

        def cells(name: str) -> list[Cell]:
            own = found[name]
            each = [f"{own[number]:,.1f}" if number in own else "" for number in numbers]
            return [self._marked(name), styled(f"{sum(own.values()):,.1f}", "bold"), *each]

        columns = [
            self._strategy_column(),
            Column("in all", 8),
            *(Column(f"round {number}", 9, optional=True) for number in numbers),
        ]
        names = sorted(found, key=lambda name: -sum(found[name].values()))
        self.query_one("#rare", Table).show(columns, names, cells, NO_SCORES)
        self.entitle("#rare", "rare spans in each batch", "mean over seeds")

    def _costs(self, batches: Sequence[Batch]) -> None:
        def cells(place: int) -> list[Cell]:
            batch = batches[place]
            counts = (batch.sentences, batch.tokens, batch.spans, batch.entity_tokens)
            rare = (styled(f"{count:,.1f}", "$accent") for count in batch.rare.values())
            return [str(batch.round), *(f"{count:,.0f}" for count in counts), *rare]

        rare = batches[0].rare if batches else {}
        columns = [
            Column("round", 5, left=True, grows=1),
            *(Column(name, len(name) + 1) for name in ("sentences", "tokens", "spans", "in spans")),
            *(Column(label, min(max(len(label), 5), 12) + 1, optional=True) for label in rare),
        ]
        self.query_one("#costs", Table).show(columns, range(len(batches)), cells, NO_SCORES)
        title = dotted("true cost of each batch", self._chosen or "")
        self.entitle("#costs", title, "in spans: tokens inside a span")

    def action_next_table(self) -> None:
        self.open_table = next_in(_TABLES, self.open_table)
        for table in self.query(Table):
            table.set_class(table.id == self.open_table, "-open")
        self.take_focus()

    def action_score(self) -> None:
        def choose(label: str | None) -> None:
            self.label = label or self.label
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
