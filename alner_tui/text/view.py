"""The readable view of a text, and the map between its offsets and the text's own.

`markup.masked` overwrites what nobody reads with two invisible characters, and changes no offset.
A sentence holds such masked text. A view is that text with the invisible characters left out.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable

HIDDEN = "\u2060"  # Stands for markup.
TRAILING = "\u034f"  # Stands for the rest of an escape, after the character that it spells.

# Soft hyphens, zero-width spaces and marks of direction are as invisible as those two.
_ONE = "[\xad\u034f\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]"
_INVISIBLE = re.compile(f"{_ONE}{_ONE}*")  # `re` scans for this faster than for one with `+`.
_TRAIL = re.compile(f"{TRAILING}*")

Edit = tuple[int, int, str]  # A stretch, and what it reads as, which is no longer than it.


def has_invisible(text: str) -> bool:
    return not text.isascii() and _INVISIBLE.search(text) is not None


def readable(text: str) -> str:
    """A sentence's text, or a part of it, as a person reads it."""
    return text if text.isascii() else _INVISIBLE.sub("", text)


def searchable(text: str) -> str:
    """The form in which a query and a sentence are compared."""
    return " ".join(readable(text).split()).casefold()


class View:
    """The readable `text` of a masked text, whose offsets can be taken there and back."""

    def __init__(self, masked: str) -> None:
        self.masked, self.text = masked, readable(masked)
        # Where each visible run starts: in the view, and in the masked text.
        self._here, self._there = [0], [0]
        for gap in _INVISIBLE.finditer(masked) if len(self.text) < len(masked) else ():
            self._here.append(self._here[-1] + gap.start() - self._there[-1])
            self._there.append(gap.end())

    def _place(self, index: int) -> int:
        run = bisect_right(self._here, index) - 1
        return self._there[run] + index - self._here[run]

    def back(self, start: int, end: int) -> tuple[int, int]:
        """Where a stretch of the view lies, with whole escapes and no markup at its ends."""
        if len(self._here) == 1:
            return start, end
        trail = _TRAIL.match(self.masked, self._place(end - 1) + 1)
        return self._place(start), trail.end() if trail else end

    def index(self, offset: int) -> int:
        """How much of the view comes before an offset of the masked text."""
        run = max(bisect_right(self._there, offset) - 1, 0)
        index = self._here[run] + offset - self._there[run]
        return min(index, self._here[run + 1]) if run + 1 < len(self._here) else index

    def edited(self, edits: Iterable[Edit]) -> str:
        """The masked text, with stretches of the view, given in order, read as something else."""
        parts, done = list[str](), 0
        for first, last, reading in edits:
            start, end = self.back(first, last)
            filler = TRAILING if reading.strip() else HIDDEN
            parts += self.masked[done:start], reading.ljust(end - start, filler)
            done = end
        return "".join(parts) + self.masked[done:]
