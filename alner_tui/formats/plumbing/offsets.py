"""Offsets as other tools count them. The text that a span quotes shows which count was used."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.base import Notices
from alner_tui.text import Span
from alner_tui.text.tokens import Offsets


@dataclass(frozen=True)
class QuotedSpan:
    """A span as a file gives it: unchecked offsets, and the text that it quotes, if any."""

    pieces: Sequence[Offsets]
    label: str
    quote: str | None = field(repr=False)
    where: str


@dataclass(frozen=True)
class Count:
    """A way in which files count offsets, such as UTF-16 units.

    Each match of the pattern `odd` takes `width` units, and any other character takes one.
    """

    name: str
    odd: str
    width: Callable[[str], int]

    def to_code_points(self, text: str) -> Callable[[int], int]:
        matches = list(re.finditer(self.odd, text))
        extra = [0, *accumulate(self.width(match[0]) - len(match[0]) for match in matches)]
        starts = [match.start() + before for match, before in zip(matches, extra, strict=False)]
        return lambda offset: offset - extra[bisect_left(starts, offset)]

    def from_code_points(self, text: str) -> Callable[[int], int]:
        matches = list(re.finditer(self.odd, text))
        extra = [0, *accumulate(self.width(match[0]) - len(match[0]) for match in matches)]
        starts = [match.start() for match in matches]
        return lambda offset: offset + extra[bisect_left(starts, offset)]


CODE_POINTS = Count("code points", r"\A(?!)", len)
UTF16 = Count("UTF-16 units", "[\U00010000-\U0010ffff]", lambda _: 2)
_COUNTS = (
    CODE_POINTS,
    UTF16,
    Count("UTF-8 bytes", r"[^\x00-\x7f]", lambda found: len(found.encode(errors="replace"))),
    Count("CRLF as one character", "\r\n", lambda _: 1),
    Count("LF as two characters", "(?<!\r)\n", lambda _: 2),
)


_GAP = re.compile(r"\s+|\\[nr]")  # Label Studio spells a line break out.


def span_of(pieces: Iterable[Offsets], label: str) -> Span:
    ordered = sorted(pieces)
    fragments = tuple(ordered) if len(ordered) > 1 else ()
    return Span(ordered[0][0], ordered[-1][1], label, fragments)


def quote_of(span: Span, text: str) -> str:
    return " ".join(text[start:end] for start, end in span.pieces)


def same_words(one: str, other: str) -> bool:
    """Tools quote line breaks and the gaps between fragments in ways of their own."""
    return one == other or _GAP.sub("", one) == _GAP.sub("", other)


def mended(
    text: str, mention: QuotedSpan, notices: Notices, moves: Iterable[Offsets]
) -> QuotedSpan:
    """For slips that a format's own files have: move the last piece's edges to fit the quote."""
    *before, (start, end) = mention.pieces
    for early, late in [(0, 0), *moves] if mention.quote and text.isascii() else ():
        pieces = [*before, (start + early, end + late)]
        if same_words("".join(text[a:b] for a, b in pieces), mention.quote or ""):
            notices["spans moved by a character or two, to fit their quoted text"] += bool(late)
            return replace(mention, pieces=pieces)
    return mention


def locate(
    text: str, mentions: Sequence[QuotedSpan], notices: Notices, counts: Sequence[Count] = _COUNTS
) -> list[Span]:
    """The spans in code points, by the first count under which every quote matches."""
    furthest = 0
    for count in counts:
        convert, spans = count.to_code_points(text), []
        for mention in mentions:
            pieces = [(convert(start), convert(end)) for start, end in mention.pieces]
            if not all(0 <= start < end <= len(text) for start, end in pieces):
                break
            found = " ".join(text[start:end] for start, end in pieces)
            if mention.quote is not None and not same_words(found, mention.quote):
                break
            if mention.quote is None and count is not CODE_POINTS:
                break
            spans.append(span_of(pieces, mention.label))
        else:
            if count is not CODE_POINTS:
                notices[f"documents whose offsets counted {count.name}, converted"] += 1
            return spans
        furthest = max(furthest, len(spans))
    wrong = mentions[furthest]
    offsets = ", ".join(f"{start}-{end}" for start, end in wrong.pieces)
    fault = "do not lie within the text" if wrong.quote is None else "do not hold the quoted text"
    raise AlnerError(
        f"The offsets {offsets} {fault}.",
        "Correct them, or check that the text was not changed or cut short after labelling.",
        wrong.where,
    )
