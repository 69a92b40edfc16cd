"""One run at a glance: is it improving, which types lag, what has it cost, is more worth it."""

from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Digits, Static

from alner_tui.analysis import phrases
from alner_tui.analysis.answers import answers, change, headline
from alner_tui.analysis.curves import curves
from alner_tui.analysis.results import Result
from alner_tui.evaluation.records import Selection
from alner_tui.store.sentences import sentences_by_id
from alner_tui.tui.dashboard import look
from alner_tui.tui.dashboard.chart import Chart, Curve, strategy_lines
from alner_tui.tui.dashboard.look import dotted, muted, styled
from alner_tui.tui.dashboard.page import (
    AXIS,
    MATCH,
    NEW_RUN,
    NO_SCORES,
    OTHER_RUN,
    TALL,
    WIDE,
    Page,
)
from alner_tui.tui.dashboard.sentence import LEGEND, one_line
from alner_tui.tui.dashboard.table import Cell, Column, TableView
from alner_tui.tui.safe import plain

_COLOURS = {"micro": "$series-0", "rare": "$series-1"}
_WIDTH_FOR_DIGITS = 156


class Overview(Page):
    """The page of one run's curve, scores and answers."""

    MAIN = "#types"
    BINDINGS: ClassVar[list[BindingType]] = [
        AXIS,
        MATCH,
        OTHER_RUN,
        NEW_RUN,
    ]

    def compose(self) -> ComposeResult:
        with Horizontal(id="top"):
            for name in (*_COLOURS, "cost"):
                with Vertical(id=f"{name}-tile", classes="panel tile"):
                    yield Digits()
                    yield Static()
            yield Static(id="answers", classes="panel")
        with Horizontal(id="middle"):
            with Vertical(id="plots"):
                yield Chart("curves")
                yield Chart("race")
            with Vertical(id="lists"):
                yield TableView[str]("types")
                yield TableView[int]("picks", has_cursor=False)

    def show(self, result: Result) -> None:
        width, height = self.app.size
        self.set_class(width >= _WIDTH_FOR_DIGITS and height >= TALL, "-digits")
        self.set_class(result.is_labelling, "-labelling")
        for label in _COLOURS:
            self._score_tile(result, label)
        self._cost_tile(result)
        self._answers(result)
        self._types(result)
        self._charts(result)
        self._picks(result)

    @on(TableView.Moved)
    def _follow_cursor(self) -> None:
        if result := self.board.current:
            self._charts(result)

    def _tile(self, name: str, figure: str, remark: Content) -> None:
        """Large digits where there is room, and one line where there is not."""
        self.query_one(f"#{name}-tile Digits", Digits).update(figure or "-")
        if figure and not self.has_class("-digits"):
            remark = styled(f"{figure} ", f"bold {_COLOURS.get(name, '')}") + remark
        self.write(f"#{name}-tile Static", remark)

    def _score_tile(self, result: Result, label: str) -> None:
        match = self.board.match
        self.entitle(f"#{label}-tile", phrases.f1_name(label), match)
        score = result.scores(match)[-1].get(label) if result.rounds else None
        if not score or not score.support:
            self._tile(
                label, "", _unscored(result, label) if result.rounds else muted("not scored yet")
            )
            return
        if interval := result.interval(label, match):
            remark = muted("{:.2f}–{:.2f}".format(*interval))
        else:
            trend = look.sparkline(self._history(result, label), 5, _COLOURS[label])
            remark = Content.assemble(look.movement(change(result, label, match)), " ", trend)
        self._tile(label, f"{score.f1:.3f}", remark)

    def _cost_tile(self, result: Result) -> None:
        if not result.rounds:
            self.entitle("#cost-tile", "cost so far")
            self._tile("cost", "", muted("nothing yet"))
            return
        cost, pool = result.rounds[-1].cost, result.run.pool
        counts = phrases.counted(cost.sentences, "sentence"), phrases.counted(cost.spans, "span")
        self.entitle("#cost-tile", "cost so far", dotted(*counts))
        share = f"{cost.tokens / pool.tokens:.0%} of pool" if pool.tokens else ""
        remark = muted(f"tokens, ~{phrases.duration(cost.seconds)}{', ' * bool(share)}{share}")
        self._tile("cost", f"{cost.tokens:,}", remark)

    def _answers(self, result: Result) -> None:
        lines = [
            Content.assemble(
                muted(answer.question.ljust(13)),
                styled(answer.short, f"bold {look.TONES[answer.tone]}"),
                "  " if answer.short else "",
                plain(answer.detail),
            )
            for answer in answers(result, self.board.experiment(result), self.board.match)
        ]
        self.entitle("#answers", "at a glance", self._cases() if result.is_labelling else "")
        self.write("#answers", *lines)

    def _cases(self) -> str:
        from alner_tui.workflows.cases.found import cases_found  # A simulation opens without it.

        return cases_found(self.board.project)

    def _history(self, result: Result, label: str) -> list[float]:
        return [f1 for _, f1 in result.points(label, self.board.match, "tokens")]

    def _types(self, result: Result) -> None:
        match, rare = self.board.match, result.run.rare
        table = result.scores(match)[-1] if result.rounds else {}
        scored = {label: table[label] for label in table if table[label].support}
        labels = sorted(result.types, key=lambda k: scored[k].f1 if k in scored else 2)
        hints = result.rounds[-1].hints if result.rounds else {}

        def cells(label: str) -> list[Cell]:
            name, colour = look.type_name(label, rare), "$accent" if label in rare else "$primary"
            hint = muted(hints[label].state.lower() if label in hints else "")
            if label not in scored:
                return [name, dotted(_unscored(result, label), hint)]
            score, interval = scored[label], result.interval(label, match)
            trend = partial(look.sparkline, self._history(result, label), colour=colour)
            return [
                name,
                muted(f"{score.precision:.2f}"),
                muted(f"{score.recall:.2f}"),
                styled(f"{score.f1:.2f}", "bold"),
                muted(f"{score.support:,.0f}"),
                muted("{:.2f}–{:.2f}".format(*interval)) if interval else trend,
                look.movement(change(result, label, match)),
                hint if hints else partial(look.bar, score.f1, colour=colour),
            ]

        longest = max(map(len, labels), default=0) + 2
        columns = [
            Column("  type", min(longest, 24 if self.app.size.width >= WIDE else 12), left=True),
            *(Column(title, 4) for title in ("P", "R", "F1")),
            Column("supp.", 5),
            Column("95% CI", 9) if result.is_labelling else Column("trend", 5, left=True),
            Column("last", 5, optional=True),
            Column("", 15 if hints else 8, left=True, grows=1, optional=True),
        ]
        self.query_one("#types", TableView).show(columns, labels, cells, NO_SCORES)
        key = styled(f"{look.RARE} ", "$accent") + muted("rare")
        self.entitle("#types", "types, weakest first", key)

    def _charts(self, result: Result) -> None:
        match, axis = self.board.match, self.board.axis
        chosen = self.query_one("#types", TableView).key
        empty = NO_SCORES if not result.rounds else phrases.TOO_FEW
        labels = [*([chosen] if chosen else []), *_COLOURS]
        lines = [
            Curve(
                label,
                {"micro": "●", "rare": look.RARE}.get(label, "■"),
                _COLOURS.get(label, "$series-2"),
                result.points(label, match, axis),
                [
                    (getattr(played.cost, axis), *edges)
                    for place, played in enumerate(result.rounds)
                    if label == "micro" and (edges := result.interval(label, match, place))
                ],
            )
            for label in labels
        ]
        self.query_one("#curves", Chart).show("learning curves", axis, lines, empty)
        experiment = self.board.experiment(result)
        names = [other.run.strategy for other in experiment]
        label = headline(experiment, match)
        drawn = curves(experiment, label, match, axis)
        race = strategy_lines(drawn, names, result.run.strategy, with_bands=False)
        title = f"{phrases.f1_name(label)} by strategy"
        self.query_one("#race", Chart).show(title, axis, race, empty)

    def _picks(self, result: Result) -> None:
        store, run = self.board.store, result.run
        number = max(store.selected_sentences(run.id), default=0)
        batch: list[Selection] = store.selections(run.id, number).get(number, [])[:100]
        sentences = sentences_by_id(self.board.project, (pick.sentence for pick in batch))
        batch = [pick for pick in batch if pick.sentence in sentences]
        types = self.board.project.types().names

        reasons = {pick.reason for pick in batch}

        def cells(rank: int) -> list[Cell]:
            pick = batch[rank]
            line = one_line(sentences[pick.sentence].text, pick, types, run.rare)
            return [line, muted(pick.reason)]

        columns = [Column("sentence", 36, left=True, grows=2)]
        columns += [Column("why", 24, left=True, grows=1, optional=True)] * (len(reasons) > 1)
        self.query_one("#picks", TableView).show(columns, range(len(batch)), cells, "None yet.")
        why = "" if len(reasons) > 1 else "".join(reasons)
        self.entitle("#picks", dotted(f"picked for round {number}", why), LEGEND)


def _unscored(result: Result, label: str) -> Content:
    if not result.is_labelling:
        return muted("no gold spans")
    sample = result.rounds[-1].sample
    return muted((sample and sample.shortfall(label)) or phrases.TOO_FEW)
