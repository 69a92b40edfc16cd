"""The confusion matrix, with a cursor that moves from cell to cell."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content

from alner_tui.evaluation.confusion import TypePair
from alner_tui.tui.dashboard.look import styled, type_name
from alner_tui.tui.dashboard.table import Cell, Column, TableView

_NONE = "none"


class Matrix(TableView[int]):
    """Gold types down and predicted types across. Columns scroll; the names stay."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,h", "sideways(-1)", show=False),
        Binding("right,l", "sideways(1)", show=False),
    ]

    def __init__(self) -> None:
        super().__init__("matrix")
        self.labels: Sequence[str | None] = ()
        self.across, self._first = 0, 0

    @property
    def cell(self) -> TypePair | None:
        return (self.labels[self.cursor], self.labels[self.across]) if self.labels else None

    def show_counts(self, counts: Mapping[TypePair, int], rare: Sequence[str], empty: str) -> None:
        """The cursor stays in its cell; at first it is on the commonest mistake."""
        was, types = self.cell, sorted({label for cell in counts for label in cell if label})
        labels = self.labels = [*types, None] if types else []

        def cells(row: int) -> list[Cell]:
            gold = labels[row]
            own = [counts.get((gold, predicted), 0) for predicted in labels]
            total = sum(own)
            return [type_name(gold or _NONE, rare)] + [
                self._count(count, total, row, column) for column, count in enumerate(own)
            ]

        longest = min(max(map(len, types), default=0), 16)
        columns = [Column("  gold ↓", max(longest, 6) + 2, left=True)]
        columns += [Column(label or _NONE, 5) for label in labels]
        self.show(columns, range(len(labels)), cells, empty)
        mistakes = [cell for cell in counts if cell[0] != cell[1]] or list(counts)
        if was and set(was) <= set(labels):
            self.point_at(was)
        elif mistakes:
            self.point_at(max(mistakes, key=counts.__getitem__))

    def point_at(self, cell: TypePair) -> None:
        self.cursor, self.across = map(self.labels.index, cell)
        self.refresh()

    def _count(self, count: int, total: int, row: int, column: int) -> Cell:
        def drawn(width: int) -> Content:
            text = f"{count:,}" if count else "·"
            if (row, column) == (self.cursor, self.across):
                return styled(f"▸{text}".center(width), "bold $background on $primary")
            if not count:
                return styled(text.center(width), "$faint")
            tint = f"on {'$success' if row == column else '$error'} {12 + 40 * count // total}%"
            return styled(text.center(width), f"{'bold' * (row == column)} {tint}")

        return drawn

    def heading(self, column: Column) -> Cell:
        if column.left:
            return super().heading(column)
        is_current = column is self.columns[self.across + 1]

        def drawn(width: int) -> Content:
            title = column.title
            alike = [
                other for other in self.columns if other.title[: width - 1] == title[: width - 1]
            ]
            if len(title) > width and alike[1:]:  # Their ends must tell them apart.
                title = f"{title[: (width - 1) // 2]}…{title[-(width // 2) :]}"
            return styled(title.center(width), "bold" if is_current else "$muted")

        return drawn

    def gap(self, width: int) -> int:
        return 1

    def widths(self, width: int) -> dict[int, int]:
        names = self.columns[0].width
        room = width - names - 2
        each = min(max(room // len(self.labels) - 1, 5), 11)
        fitting = max(room // (each + 1), 1)
        self._first = max(min(self._first, self.across), self.across - fitting + 1)
        last = min(self._first + fitting, len(self.labels))
        return {0: names} | dict.fromkeys(range(max(last - fitting, 0) + 1, last + 1), each)

    def action_sideways(self, by: int) -> None:
        self.across = max(min(self.across + by, len(self.labels) - 1), 0)
        self.action_move(0)

    def on_click(self, event: events.Click) -> None:
        if self.labels and (at := event.get_content_offset(self)):
            edge = 1
            for place, width in self.widths(self.scrollable_content_region.width).items():
                if place and edge <= at.x <= edge + width:
                    self.action_sideways(place - 1 - self.across)
                edge += width + 1
