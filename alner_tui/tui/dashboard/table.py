"""A table that fits its width, and makes only the rows in view.

Textual's DataTable measures every cell and has no column that stretches or gives way.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import ClassVar, NamedTuple, cast

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from alner_tui.tui.dashboard.look import muted, styled
from alner_tui.tui.safe import plain

Cell = str | Content | Callable[[int], Content]  # A function is given its column's width.


class Column(NamedTuple):
    """A column's heading, width and alignment."""

    title: str
    width: int
    left: bool = False
    grows: int = 0  # Its part of the spare width.
    optional: bool = False  # Where width is short these go, the last first.


class TableView[Key: Hashable](ScrollView, can_focus=True):
    """A table that draws only the rows in view."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", show=False),
        Binding("down,j", "move(1)", show=False),
        Binding("pageup", "turn(-1)", show=False),
        Binding("pagedown", "turn(1)", show=False),
        Binding("home", "move(-1000000000)", show=False),
        Binding("end", "move(1000000000)", show=False),
    ]

    class Moved(Message):
        """The user moved the cursor."""

        def __init__(self, table: ScrollView) -> None:
            super().__init__()
            self.table = table

        @property
        def control(self) -> ScrollView:
            return self.table

    def __init__(self, id: str, has_cursor: bool = True) -> None:
        super().__init__(id=id, classes="panel")
        self.has_cursor, self.cursor, self.empty = has_cursor, 0, ""
        self.columns: Sequence[Column] = ()
        self.keys: Sequence[Key] = ()
        self.cells: Callable[[Key], Sequence[Cell]] = lambda key: ()

    @property
    def key(self) -> Key | None:
        return self.keys[self.cursor] if self.keys else None

    def show(
        self,
        columns: Sequence[Column],
        keys: Sequence[Key],
        cells: Callable[[Key], Sequence[Cell]],
        empty: str = "",
        start: Key | None = None,
    ) -> None:
        """The cursor stays with its row; if that has gone, it goes to `start` or the top."""
        wanted = next((key for key in (self.key, start) if key in keys), None)
        self.cursor = 0 if wanted is None else keys.index(wanted)
        self.columns, self.keys, self.cells, self.empty = columns, keys, cells, empty
        self.virtual_size = Size(0, max(len(keys), 1) + 1)
        self.refresh(layout=True)
        self.call_after_refresh(self._reveal)

    def action_move(self, by: int) -> None:
        if not self.has_cursor:
            self.scroll_relative(y=by, animate=False)
            return
        self.cursor = max(min(self.cursor + by, len(self.keys) - 1), 0)
        self._reveal()
        self.refresh()
        self.post_message(self.Moved(self))

    def action_turn(self, pages: int) -> None:
        self.action_move(pages * max(self.size.height - 2, 1))

    def on_click(self, event: events.Click) -> None:
        if (at := event.get_content_offset(self)) and at.y:
            self.action_move(self.scroll_offset.y + at.y - 1 - self.cursor)

    def on_resize(self) -> None:
        self._reveal()

    def _reveal(self) -> None:
        if self.has_cursor:  # Two lines, as the heading covers the first in view.
            self.scroll_to_region(Region(0, self.cursor, 1, 2), animate=False, immediate=True)

    def heading(self, column: Column) -> Cell:
        return muted(column.title)

    def gap(self, width: int) -> int:
        return 2 if width > sum(column.width + 2 for column in self.columns) else 1

    def widths(self, width: int) -> dict[int, int]:
        """Of the columns that are shown, by their places."""
        shown, gap = dict(enumerate(self.columns)), self.gap(width)

        def spare() -> int:
            return width - sum(column.width + gap for column in shown.values()) - 1

        for place, column in reversed(list(shown.items())):
            if column.optional and spare() < 0:
                del shown[place]
        parts = sum(column.grows for column in shown.values()) or 1
        return {n: max(c.width + spare() * c.grows // parts, 1) for n, c in shown.items()}

    def render_line(self, y: int) -> Strip:
        width, row = self.scrollable_content_region.width, self.scroll_offset.y + y - 1
        line = Content()
        if not self.keys:
            line = muted(f" {self.empty}") if y == 1 else line
        elif y == 0:
            line = self._line([self.heading(column) for column in self.columns], width, False)
        elif row < len(self.keys):
            is_current = self.has_cursor and row == self.cursor
            line = self._line(self.cells(self.keys[row]), width, is_current)
        line = line.truncate(width, pad=True)
        return Visual.to_strips(self, line, width, 1, self.visual_style)[0]

    def _line(self, cells: Sequence[Cell], width: int, is_current: bool) -> Content:
        parts = [styled("▌", "$primary" if self.has_focus else "$muted") if is_current else " "]
        for place, own in self.widths(width).items():
            cell, is_remark = cells[place], place == len(cells) - 1 < len(self.columns) - 1
            if is_remark:  # A row may end early, in words that take the rest of the line.
                parts.append(plain(cell) if isinstance(cell, str) else cast(Content, cell))
                break
            text = cell(own) if callable(cell) else plain(cell) if isinstance(cell, str) else cell
            text = text.truncate(own, ellipsis=True)
            rest, gap = " " * (own - text.cell_length), " " * self.gap(width)
            parts += [text, rest, gap] if self.columns[place].left else [rest, text, gap]
        line = Content.assemble(*parts).rstrip_end(width).truncate(width, ellipsis=True, pad=True)
        if is_current:
            return line.stylize_before("on $cursor" if self.has_focus else "on $surface")
        return line
