"""A sentence with marks on it, as both screens draw it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from textual.content import Content
from textual.content import Span as Styled

from alner_tui.text.view import View
from alner_tui.tui.safe import visible

# Pale enough for black text, so that they read on light and dark themes alike.
_COLOURS = "#8ecae6 #ffb703 #a7e08b #f4a6c0 #c5b3f2 #f79d65 #7fdccb #e9e27c #b8c4d0 #e3b7a0".split()


class Mark(NamedTuple):
    """A stretch of text to highlight."""

    start: int
    end: int
    style: str
    tag: str = ""  # Shown after the text, so that marks differ by more than colour.
    tag_style: str = ""


def type_style(label: str, types: Sequence[str]) -> str:
    place = types.index(label) if label in types else len(types)
    return f"black on {_COLOURS[place % len(_COLOURS)]}"


def marked(text: str, marks: Iterable[Mark]) -> Content:
    """Later marks are drawn over earlier ones."""
    view = View(text)
    inside = [
        m._replace(start=view.index(max(m.start, 0)), end=view.index(min(m.end, len(text))))
        for m in marks
    ]
    content = Content(visible(text), [Styled(m.start, m.end, m.style) for m in inside])
    parts, done = [], 0
    for mark in sorted((m for m in inside if m.tag), key=lambda m: (m.end, -m.start)):
        parts += [content[done : mark.end], Content.styled(visible(mark.tag), mark.tag_style)]
        done = mark.end
    return Content.assemble(*parts, content[done:])
