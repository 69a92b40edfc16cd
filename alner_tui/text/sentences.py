"""Sentences and section headings of a note, from its text alone.

The rules see the readable view. Layout comes first (blank lines, list items, headings, hard
wraps), then punctuation. `benchmarks/sentences.py` measures them against the libraries.
"""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import repeat
from typing import NamedTuple

from alner_tui.errors import AlnerError
from alner_tui.text.lines import LINE, at_headings, blocks, with_breaks
from alner_tui.text.markup import masked
from alner_tui.text.sections import sections_of
from alner_tui.text.stops import punctuated
from alner_tui.text.tokens import Offsets
from alner_tui.text.view import View

LONGEST_SENTENCE = 50_000  # Characters, for the modes that may not cut.
_LONGEST_RUN_ON = 1_500  # Past this, `auto` cuts at a space, so that a sentence fits a screen.


class SentenceMode(StrEnum):
    """How a document is cut: by the rules for notes, at each line, or not at all."""

    AUTO = "auto"
    LINE = "line"
    RECORD = "record"


class Segment(NamedTuple):
    """A sentence's place in its document, and the heading that it stands under."""

    start: int
    end: int
    section: str


def split_sentences(text: str, mode: SentenceMode = SentenceMode.AUTO) -> list[Segment]:
    """Segments in order, which between them hold every readable character but white space.

    A sentence's text is `masked(text)[start:end]`.
    """
    view = View(masked(text))
    shown = with_breaks(view.text) if mode == SentenceMode.AUTO else view.text
    sentences = list(_trimmed(shown, _bounds(shown, mode)))
    sections = repeat("") if mode == SentenceMode.RECORD else sections_of(shown, sentences)
    if len(view.text) < len(text):
        sentences = [view.back(*bounds) for bounds in sentences]
    return [Segment(a, b, section) for (a, b), section in zip(sentences, sections, strict=False)]


def check_sentences(text: str, mode: SentenceMode) -> None:
    """Raise what `split_sentences` would, without the work."""
    if mode != SentenceMode.AUTO and len(text) > LONGEST_SENTENCE:
        split_sentences(text, mode)


def _trimmed(text: str, bounds: Iterable[Offsets]) -> Iterator[Offsets]:
    for start, end in bounds:
        piece = text[start:end]
        if not (bare := piece.strip()):
            continue
        if len(bare) > LONGEST_SENTENCE:
            raise AlnerError(
                f"A sentence has {len(bare):,} characters; the limit is {LONGEST_SENTENCE:,}.",
                "Use --sentences auto.",
            )
        start += len(piece) - len(piece.lstrip())
        yield start, start + len(bare)


def _bounds(text: str, mode: SentenceMode) -> Iterator[Offsets]:
    if mode == SentenceMode.RECORD:
        yield 0, len(text)
    elif mode == SentenceMode.LINE:
        yield from (line.span() for line in LINE.finditer(text))
    else:
        for block in blocks(text):
            for start, end in punctuated(text, *block):
                if end - start <= _LONGEST_RUN_ON and text.find(":", start, end) < 0:
                    yield start, end
                else:
                    for part in at_headings(text, start, end):
                        yield from _shortened(text, *part)


def _shortened(text: str, start: int, end: int) -> Iterator[Offsets]:
    while end - start > _LONGEST_RUN_ON:
        limit = start + _LONGEST_RUN_ON
        gaps = (text.rfind(gap, start + 1, limit) for gap in ("\n", "; ", ", ", " "))
        cut = next((gap + 1 for gap in gaps if gap > start), limit)
        yield start, cut
        start = cut
    yield start, end
