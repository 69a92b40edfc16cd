"""A whole note, with marks on it. Only the paragraphs that come into view are wrapped."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from rich.text import Text
from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from alner_tui.store.cases.notes import Note
from alner_tui.text.markup import masked
from alner_tui.text.tokens import Offsets, tokenize
from alner_tui.text.view import View, readable
from alner_tui.tui.labeller.drawing import Line, line_of, wrap
from alner_tui.tui.marks import Mark

_LONGEST_BLOCK = 4_000  # Characters. A longer paragraph is parted, so that none is slow to wrap.
_WIDEST = 110  # Longer lines are hard to read.

Place = tuple[int, int]  # A block, and a line in it.


def _blocks(note: Note, text: str) -> list[Offsets]:
    """The note's lines, where a line end inside a sentence is only a space."""
    starts, done = [0], 0
    for start, end in (*((s.start, s.end) for s in note.sentences), (len(text), len(text))):
        breaks = [at + 1 for at in range(done, start) if text[at] == "\n"]
        is_blank = not readable(text[done:start]).strip()
        starts += [*breaks[:-1][:1], *breaks[-1:]] if is_blank else breaks
        starts += [start] * (start - starts[-1] > _LONGEST_BLOCK)
        done = end
    return list(
        pairwise([*(start for start in starts if start < len(text) or not start), len(text)])
    )


class NoteView(Widget):
    """It opens at the words that are asked about."""

    class Dragged(Message):
        """The mouse went over these words."""

        def __init__(self, place: Offsets) -> None:
            super().__init__()
            self.place = place

    def __init__(self) -> None:
        super().__init__()
        self._note: Note | None = None
        self._text, self._marks = "", list[Mark]()
        self._blocks: list[Offsets] = []
        self._wrapped: dict[int, list[Line]] = {}
        self._rows: list[Line] = []
        self._focus = self._width = 0
        self._drag: Offsets | None = None
        self.top: Place = (0, 0)
        self.has_more = self.has_shown_end = False

    def show(self, note: Note | None, marks: Sequence[Mark], focus: int | None) -> None:
        """With no `focus`, a new note opens at its top and the same note stays where it is."""
        is_new = (note and note.id) != (self._note and self._note.id)
        if is_new:
            self._note, self._text = note, masked(note.text) if note else ""
            self._blocks, self._wrapped = _blocks(note, self._text) if note else [], {}
            self.has_shown_end = False
        if is_new or focus not in (None, self._focus):
            self._focus = focus or 0
            self._bring_into_view()
        self._marks = list(marks)
        self._arrange()

    def on_resize(self) -> None:
        self._width, self._wrapped = min(max(self.size.width - 2, 10), _WIDEST), {}
        self._bring_into_view()
        self._arrange()

    def scroll_lines(self, step: int) -> None:
        for _ in range(abs(step)):
            if (
                step < 0
                or len(list(islice(self._from(self.top), self.size.height + 1))) > self.size.height
            ):
                self.top = self._moved(self.top, 1 if step > 0 else -1)
        self._arrange()

    def _lines(self, block: int) -> list[Line]:
        if block not in self._wrapped:
            start, end = self._blocks[block]
            lines = wrap(self._text[start:end].rstrip(), self._width or 76)
            self._wrapped[block] = [Line(start + line.start, line.text) for line in lines]
        return self._wrapped[block]

    def _from(self, place: Place) -> Iterator[Line]:
        for block in range(place[0], len(self._blocks)):
            yield from self._lines(block)[place[1] if block == place[0] else 0 :]

    def _moved(self, place: Place, step: int) -> Place:
        block, line = place[0], place[1] + step
        if line < 0:
            return (block - 1, len(self._lines(block - 1)) - 1) if block else place
        return (block + 1, 0) if line == len(self._lines(block)) else (block, line)

    def _bring_into_view(self) -> None:
        """In the middle, as the cause is usually told before the event; or lower, near the end."""
        self.top, height = (0, 0), self.size.height
        if self._blocks:
            block = bisect_right(self._blocks, self._focus, key=lambda own: own[0]) - 1
            self.top = block, line_of(self._lines(block), self._focus)
            below = len(list(islice(self._from(self.top), height)))
            for _ in range(max(height // 2, height - below)):
                self.top = self._moved(self.top, -1)

    def _arrange(self) -> None:
        self._rows = list(islice(self._from(self.top), self.size.height + 1))
        self.has_more = len(self._rows) > self.size.height
        self.has_shown_end |= not self.has_more
        self.refresh()

    def render_line(self, y: int) -> Strip:
        base, width = self.rich_style, self.size.width
        if y >= len(self._rows):
            return Strip.blank(width, base)
        line = self._rows[y]
        view = View(line.text)
        text = Text(view.text)
        dragged = [Mark(min(self._drag), max(self._drag) + 1, "reverse")] if self._drag else []
        for start, end, style, *_ in (*self._marks, *dragged):
            if start < line.end and end > line.start:
                text.stylize(
                    style, view.index(max(start - line.start, 0)), view.index(end - line.start)
                )
        is_first, is_last = y == 0, y == self.size.height - 1
        arrow = "↑" if is_first and self.top != (0, 0) else "↓" if is_last and self.has_more else ""
        text.truncate(width - 1, pad=True)
        text.append(arrow, "bold #ffb703")
        return Strip(text.render(self.app.console)).apply_style(base).crop_extend(0, width, base)

    def _offset(self, event: events.MouseEvent) -> int | None:
        at = event.get_content_offset(self)
        return self._rows[at.y].offset(at.x) if at and at.y < len(self._rows) else None

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._drag = None if (offset := self._offset(event)) is None else (offset, offset)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._drag and event.button and (offset := self._offset(event)) is not None:
            self._drag = self._drag[0], offset
            self.refresh()

    def on_mouse_up(self) -> None:
        """A click that goes nowhere may only be meant to focus the window."""
        drag, self._drag = self._drag, None
        if drag and drag[0] != drag[1]:
            first, last = sorted(drag)
            base = max(first - 60, 0)
            words = ((base + a, base + b) for a, b in tokenize(self._text[base : last + 60]))
            if touched := [word for word in words if word[0] <= last and word[1] > first]:
                self.post_message(self.Dragged((touched[0][0], touched[-1][1])))
        self.refresh()

    def on_mouse_scroll_down(self) -> None:
        self.scroll_lines(2)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_lines(-2)
