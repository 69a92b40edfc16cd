"""The sentence at hand in as much of its note as fits. It draws only what is in view."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from alner_tui.tui.labeller.drawing import Line, draw, line_of, wrap
from alner_tui.tui.labeller.session import Visit
from alner_tui.tui.safe import visible

_CONTEXT = "italic #8793a3"
_LONGEST_NEIGHBOUR = 1_500  # Characters.
_SPARE = 4  # Columns for a tag that is wider than the last word of a line.


class _Row(NamedTuple):
    text: Text
    line: Line | None = None


class SentenceView(Widget):
    """The sentence, with letters over its words and tags under its spans."""

    class Pointed(Message):
        """The mouse changed the selection."""

    def __init__(self) -> None:
        super().__init__()
        self._visit: Visit | None = None
        self._types: Sequence[str] = ()
        self._lines: list[Line] = []
        self._rows: list[_Row] = []
        self._above: list[_Row] = []
        self._below: list[_Row] = []
        self._room_above: int | None = None
        self._top = self._width = 0

    def show(self, visit: Visit | None, types: Sequence[str]) -> None:
        width = max(self.size.width - _SPARE, 10)
        if visit and (visit is not self._visit or width != self._width):
            self._lines, self._top, self._width = wrap(visit.task.sentence.text, width), 0, width
            self._above, self._below = (_context(side, width) for side in visit.task.around)
            self._room_above = None
        self._visit, self._types = visit, types
        self._rows = self._arrange(visit) if visit else []
        self.refresh()

    def on_resize(self) -> None:
        self._room_above = None
        self.show(self._visit, self._types)

    def _arrange(self, visit: Visit) -> list[_Row]:
        height, wanted = self.size.height, line_of(self._lines, visit.editor.in_view)
        self._top = min(max(self._top, wanted - height // 3), wanted)
        while (fitted := self._fit(visit, height))[1] <= wanted and self._top < wanted:
            self._top += 1
        rows, stop = fitted
        if stop < len(self._lines):
            more = "↓ The sentence goes on: press ↓"
            return [*rows, _Row(Text(more, "bold #ffb703"))]
        spare = height - len(rows)
        gap = [_Row(Text())] * (spare >= 4)
        spare -= 2 * len(gap)
        if self._room_above is None:  # It is settled once, so that the words stay where they are.
            self._room_above = max(spare // 2, spare - len(self._below) - 1)
        room = 0 if self._top else min(self._room_above, spare)
        return [*self._above[max(len(self._above) - room, 0) :], *gap, *rows, *gap, *self._below]

    def _fit(self, visit: Visit, height: int) -> tuple[list[_Row], int]:
        """The rows from the top line on, and the first line that there was no room for."""
        rows = [_Row(Text("↑ The sentence starts above", "bold #ffb703"))] if self._top else []
        for number in range(self._top, len(self._lines)):
            line = self._lines[number]
            drawn = draw(line, visit.editor, visit.task.terms, self._types)
            has_more = number + 1 < len(self._lines)
            if number > self._top and len(rows) + len(drawn) + has_more > height:
                return rows, number
            rows += [_Row(text, line) for text in drawn]
        return rows, len(self._lines)

    def render_line(self, y: int) -> Strip:
        base = self.rich_style
        if y >= len(self._rows):
            return Strip.blank(self.size.width, base)
        text = self._rows[y].text
        strip = Strip(text.render(self.app.console))
        strip = strip.apply_style(base + self.app.console.get_style(text.style))
        return strip.crop_extend(0, self.size.width, base)

    def move_line(self, step: int, extend: bool = False) -> None:
        if self._visit:
            editor = self._visit.editor
            here = line_of(self._lines, editor.head[0])
            there = self._lines[min(max(here + step, 0), len(self._lines) - 1)]
            offset = there.offset(self._lines[here].column(editor.head[0]))
            editor.select(editor.token_at(offset), extend)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._point(event, extend=event.shift)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button:
            self._point(event, extend=True)

    def on_mouse_scroll_down(self) -> None:
        self.move_line(1)
        self.post_message(self.Pointed())

    def on_mouse_scroll_up(self) -> None:
        self.move_line(-1)
        self.post_message(self.Pointed())

    def _point(self, event: events.MouseEvent, extend: bool) -> None:
        at = event.get_content_offset(self)
        if self._visit and at and at.y < len(self._rows) and (line := self._rows[at.y].line):
            editor = self._visit.editor
            editor.select(editor.token_at(line.offset(at.x)), extend)
            if not extend and at.y >= 2 and self._rows[at.y - 2].line is line:  # On a tag.
                editor.select_span(editor.span_at_hand)
            self.post_message(self.Pointed())


def _context(sentences: Sequence[str], width: int) -> list[_Row]:
    lines = (line for text in sentences for line in wrap(text[:_LONGEST_NEIGHBOUR], width))
    return [_Row(Text(visible(line.text), _CONTEXT)) for line in lines]
