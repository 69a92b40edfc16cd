"""A sentence as rows: each line of text has its words' letters above and its spans' tags below.

Tags take no room in the line, so the words stay where they are while spans come and go.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len, chop_cells
from rich.style import Style
from rich.text import Text

from alner_tui.text import Span
from alner_tui.text.view import View
from alner_tui.tui.labeller.editor import Editor
from alner_tui.tui.marks import type_style
from alner_tui.tui.safe import stood_in, visible

_SELECTED = "bold reverse #ffffff on #000000"
_GUESS = "#262b33"
_LETTER = "#c9923e"  # Like the keys in the footer, but quieter.


class Line(NamedTuple):
    """One screen line of a wrapped sentence."""

    start: int
    text: str  # As long as the original; `visible` makes it fit to show.

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def column(self, offset: int) -> int:
        return cell_len(self.text[: max(offset - self.start, 0)])

    def offset(self, column: int) -> int:
        inside = bisect_right(range(self.start, self.end), column, key=self.column)
        return self.start + max(inside - 1, 0)


def wrap(text: str, width: int) -> list[Line]:
    """Break at spaces, and inside a word only if it is wider than a line."""
    lines, line, start, used = [], "", 0, 0
    for word in re.findall(r"[^ ]+ *| +", stood_in(text)):
        for part in chop_cells(word, width) if cell_len(word.rstrip()) > width else [word]:
            if line and used + cell_len(part.rstrip()) > width:
                lines.append(Line(start, line))
                line, start, used = "", start + len(line), 0
            line, used = line + part, used + cell_len(part)
    return [*lines, Line(start, line)]


def line_of(lines: Sequence[Line], offset: int) -> int:
    return max(bisect_right(lines, offset, key=lambda line: line.start) - 1, 0)


def type_colour(label: str, types: Sequence[str]) -> Style:
    """The type's colour as ink rather than as a highlight."""
    return Style(color=Style.parse(type_style(label, types)).bgcolor)


def attribute_tags(span: Span) -> str:
    return "".join(f" {visible(name)}" for name, _ in span.attributes)


def draw(line: Line, editor: Editor, terms: Sequence[Span], types: Sequence[str]) -> list[Text]:
    """The letters, the text, and one or more rows of tags."""
    view = View(line.text)
    text = Text(view.text)

    def paint(start: int, end: int, style: str | Style) -> None:
        if start < line.end and end > line.start:
            text.stylize(
                style, view.index(max(start - line.start, 0)), view.index(end - line.start)
            )

    for span in sorted(editor.marks, key=lambda span: span.start - span.end):
        # Only what a person has confirmed is filled in.
        guess = type_colour(span.label, types) + Style(italic=True, bgcolor=_GUESS)
        for start, end in span.pieces:
            paint(start, end, guess if editor.marks[span] else type_style(span.label, types))
    for term in terms:
        paint(term.start, term.end, "underline")
    gapped = chosen.fragments if (chosen := editor.selected_span) else ()
    for start, end in (*editor.parts, *(gapped or [editor.selection])):
        paint(start, end, _SELECTED)
    return [_letters(line, editor), text, *_tags(line, editor, types)]


def _letters(line: Line, editor: Editor) -> Text:
    """A bar over the selection shows it on any background, and with no colour at all."""
    left, right = map(line.column, editor.selection)
    cells = [" "] * left + ["▁"] * (right - left) + [" "] * (cell_len(line.text) - right + 1)
    for letter, (start, _) in editor.letters.items():
        if line.start <= start < line.end:
            cells[line.column(start)] = letter
    row = Text("".join(cells), _LETTER)
    row.stylize("bold #ffffff", left, right)
    return row


def _tags(line: Line, editor: Editor, types: Sequence[str]) -> list[Text]:
    rows, selected = [Text()], editor.selected_span
    for column, tag, span in sorted(_pieces(line, editor)):
        row = next((row for row in rows if not row or row.cell_len < column), None)
        if row is None:
            rows.append(row := Text())
        row.pad_right(column - row.cell_len)
        row.append(tag, type_colour(span.label, types) + Style(bold=span == selected))
    return rows


def _pieces(line: Line, editor: Editor) -> Iterator[tuple[int, str, Span]]:
    """A suggestion has a question mark and a broken rule; `…` continues a span."""
    stop = line.start + len(line.text.rstrip())
    for span, is_suggested in editor.marks.items():
        for start, end in span.pieces:
            if start < stop and end > line.start:
                left, right = line.column(start), line.column(min(end, stop))
                name = "…" * (max(start, line.start) > span.start) + visible(span.label)
                name += "?" * is_suggested + attribute_tags(span)
                rule = ("┄" if is_suggested else "━") * (right - left - cell_len(name))
                yield left, name + rule, span
