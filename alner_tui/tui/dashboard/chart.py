"""Learning curves in braille dots, each named at its end, with its interval as a band."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from rich.cells import cell_len
from textual.content import Content
from textual.content import Span as Styled
from textual.widget import Widget

from alner_tui.analysis import phrases
from alner_tui.analysis.curves import Points, Step, f1_at
from alner_tui.analysis.results import BASELINE
from alner_tui.analysis.scales import cost_scale, score_scale
from alner_tui.tui.dashboard.look import muted, series_look, styled

_GUTTER = 6
_UNCROWDED = 4
_DOTS = ((0x01, 0x02, 0x04, 0x40), (0x08, 0x10, 0x20, 0x80))  # A cell's bits, by column and row.


class Curve(NamedTuple):
    """One line of a chart."""

    name: str
    marker: str  # Empty for a line in the background, which is not named either.
    colour: str
    points: Points
    band: Sequence[tuple[float, float, float]] = ()  # Cost, low and high.


def strategy_lines(
    drawn: Mapping[str, Sequence[Step]], strategies: Sequence[str], chosen: str, with_bands: bool
) -> list[Curve]:
    """In a crowd, only the chosen strategy, the leader and random stand out."""
    ends = {name: steps[-1].f1.mean for name, steps in drawn.items() if steps}
    leader, lines = max(ends, key=ends.__getitem__, default=""), []
    for name in sorted(drawn, key=lambda name: (name == chosen, name == BASELINE, name == leader)):
        steps = drawn[name]
        stands_out = len(drawn) <= _UNCROWDED or name in (chosen, BASELINE, leader)
        banded = steps if with_bands and name in (chosen, BASELINE) else ()
        lines.append(
            Curve(
                name,
                *(series_look(name, strategies) if stands_out else ("", "$faint")),
                [(step.cost, step.f1.mean) for step in steps],
                [(step.cost, *edges) for step in banded if (edges := step.f1.interval)],
            )
        )
    return lines


class Chart(Widget):
    """Learning curves, drawn in characters."""

    def __init__(self, id: str) -> None:
        super().__init__(id=id, classes="panel")
        self.lines: Sequence[Curve] = ()
        self.empty = ""

    def show(self, title: str, axis: str, lines: Sequence[Curve], empty: str) -> None:
        """Later lines are drawn over earlier ones."""
        self.lines, self.empty = [line for line in lines if line.points], empty
        self.border_title = styled(title, "")
        self.border_subtitle = f"{axis} labelled" if self.lines else ""
        self.refresh()

    def render(self) -> Content:
        width, height = self.size
        if not self.lines or height < 4 or width < 20:
            return Content("\n" * (height // 2)) + muted(self.empty.center(width))
        return Content("\n").join(_Drawing(self.lines, width, height).rows())


class _Drawing:
    def __init__(self, lines: Sequence[Curve], width: int, height: int) -> None:
        self.lines, self.height = lines, height - 2
        longest = max((cell_len(line.name) for line in lines if line.marker), default=0)
        self.name_width = min(longest, width // 5)
        self.width = width - _GUTTER - self.name_width - 1
        costs, scores = zip(*(point for line in lines for point in line.points), strict=True)
        edges = [edge for line in lines for _, *both in line.band for edge in both]
        self.across = cost_scale(costs, min(self.width // 5, 10))
        self.up = score_scale(scores, edges, self.height - 1)
        self.signs: dict[tuple[int, int], tuple[str, str]] = {}
        self.tints: dict[tuple[int, int], str] = {}
        for line in lines:
            self._band(line)
            self._stroke(line)
        for line in lines:
            for point in line.points if len(line.points) * 4 < self.width else line.points[-1:]:
                x, y = self._dot(*point)
                if line.marker:
                    self.signs[x // 2, y // 4] = line.marker, line.colour

    def _dot(self, cost: float, score: float) -> tuple[int, int]:
        """The scales end in the middles of cells, where the ticks are drawn."""
        x = self.across.share(cost) * (2 * self.width - 1)
        return round(x), round(1.5 + 4 * (1 - self.up.share(score)) * (self.height - 1))

    def _stroke(self, line: Curve) -> None:
        cells: dict[tuple[int, int], int] = {}
        for (x0, y0), (x1, y1) in pairwise(self._dot(*point) for point in line.points):
            steps = max(abs(x1 - x0), abs(y1 - y0), 1)
            for step in range(steps + 1):
                x, y = round(x0 + (x1 - x0) * step / steps), round(y0 + (y1 - y0) * step / steps)
                for dot in (y, y - 1) if line.marker and self.height > 14 else (y,):  # Bolder.
                    cells[x // 2, dot // 4] = (
                        cells.get((x // 2, dot // 4), 0) | _DOTS[x % 2][dot % 4]
                    )
        self.signs |= {cell: (chr(0x2800 + bits), line.colour) for cell, bits in cells.items()}

    def _band(self, line: Curve) -> None:
        if not line.band:
            return
        lows, highs = ([(step[0], step[side]) for step in line.band] for side in (1, 2))
        first, last = (self._dot(*lows[end])[0] // 2 for end in (0, -1))
        for column in range(first, last + 1):
            cost = self.across.low + (self.across.high - self.across.low) * column / (
                self.width - 1
            )
            top, bottom = (self._dot(cost, f1_at(edge, cost))[1] // 4 for edge in (highs, lows))
            self.tints |= {(column, row): f"on {line.colour} 13%" for row in range(top, bottom + 1)}

    def _names(self) -> dict[int, Content]:
        """By row: in the order of the lines' ends, and as near to each as the others allow."""
        named = [line for line in self.lines if line.marker][-self.height :]
        names, row = {}, -1
        for place, line in enumerate(sorted(named, key=lambda line: -line.points[-1][1])):
            end = self._dot(*line.points[-1])[1] // 4
            row = min(max(end, row + 1), self.height - len(named) + place)
            name = styled(f" {line.name}", line.colour)
            names[row] = name.truncate(self.name_width + 1, ellipsis=True)
        return names

    def rows(self) -> list[Content]:
        ticks = {self._dot(0, tick)[1] // 4: tick for tick in self.up.ticks if tick <= 1}
        names, rows = self._names(), []
        for row in range(self.height):
            text, spans = "", []
            for column in range(self.width):
                sign, colour = self.signs.get((column, row), (" ", ""))
                if style := f"{colour} {self.tints.get((column, row), '')}".strip():
                    spans.append(Styled(column, column + 1, style))
                text += sign
            tick, edge = (f"{ticks[row]:.2f}", " ┤") if row in ticks else ("    ", " │")
            drawn = Content(text, spans).simplify()
            rows.append(Content.assemble(muted(tick), (edge, "$faint"), drawn, names.get(row, "")))
        return [*rows, *self._axis()]

    def _axis(self) -> list[Content]:
        rule, numbers = ["─"] * self.width, ""
        for tick in self.across.ticks:
            column, text = self._dot(tick, 0)[0] // 2, phrases.short(tick)
            rule[column] = "┬"
            if (start := _GUTTER + column - len(text) // 2) > len(numbers):
                numbers = numbers.ljust(start) + text
        return [styled("└".rjust(_GUTTER) + "".join(rule), "$faint"), muted(numbers)]
