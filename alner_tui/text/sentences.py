"""Sentences and section headings of a note, from its text alone.

Layout comes first (blank lines, list items, headings, hard wraps), then punctuation.
`benchmarks/sentences.py` measures these rules against the libraries.
"""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import pairwise, repeat
from typing import NamedTuple

from alner_tui.errors import AlnerError
from alner_tui.text.tokens import Offsets

LONGEST_SENTENCE = 50_000  # Characters, for the modes that may not cut.
_LONGEST_RUN_ON = 1_500  # Past this, `auto` cuts at a space, so that a sentence fits a screen.
_NARROWEST_WRAP = 50  # No editor wraps narrower; a shorter line was ended on purpose.

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|$)")
_ITEM = re.compile(r"\s*(?:\(?\d{1,2}[.)](?!\d)|\(?[a-z]\)\s|[-*•·–]+\s|-[A-Za-z]|#|\[[ xX]?\]\s)")
_HEADING = re.compile(r"[ \t]*([A-Z][A-Za-z/&'() -]{1,48}):(?!\S)")
_CAPITAL_HEADING = re.compile(r"[ \t]*([A-Z][A-Z/&' -]{3,48})\s*$")
_BARE_HEADING = re.compile(r"([A-Z][A-Za-z/&' ]{2,48}?)[ \t]*(?:\r\n|\r|\n)[ \t]*\S")
_LINE_BREAK = re.compile(r"\r\n|\r|\n")
_UNFINISHED = re.compile(r" (?:an?|and|or|the|of|to|with|for|by|from|in|than)$")
# A reference such as `( 6.1 )` belongs to the sentence before it.
_STOP = re.compile(r"[.!?][\"')\]]*\s+(?=\S)(?!\(\s*\d+\.\d[\d\s.,]{0,30}\))|[。！？]\s*(?=\S)")
_LAST_WORD = re.compile(r"[\w.]*(?:\d-\d\w*)?$")
_DOTTED = re.compile(r"(?:[a-z]\d*\.)+(?:\d[\d-]*)?[a-z]", re.IGNORECASE)
_TITLES = frozenset("dr drs mr mrs ms prof st vs v cf fig approx e.g i.e incl ca".split())
_SHORT_FORMS = frozenset(
    """al etc no pt pts tab tabs cap caps inj mg mcg ml g hr hrs min wk wks mo yr yrs po iv prn
    bid tid qid q hx dx sp spp resp max susp sol soln ophth kg oz tsp jr inc""".split()
)
_OPENERS = re.compile(
    r"(?:The|Th[ie]se?|There|He|She|His|Her|They|It|We|An?|In|On|At|No|Pt|Patient|Please|If)\s"
)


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
    """Segments in order, which between them hold every character but white space."""
    sentences = list(_trimmed(text, _bounds(text, mode)))
    sections = repeat("") if mode == SentenceMode.RECORD else _sections(text, sentences)
    return [Segment(*bounds, section) for bounds, section in zip(sentences, sections, strict=False)]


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


def _sections(text: str, sentences: Iterable[Offsets]) -> Iterator[str]:
    """A heading holds until the next one; a `Field: value` in a paragraph, until that ends."""
    section, field, last_end, after_heading = "", "", 0, False
    for start, end in sentences:
        opens_paragraph = not last_end or len(_LINE_BREAK.findall(text, last_end, start)) > 1
        heading = _heading(text[start:end])
        if opens_paragraph:
            field = ""
            bare = None if after_heading else _BARE_HEADING.match(text, start)
            if bare and bare.end(1) == end and bare[1].count(" ") < 4:
                heading = bare[1]
        after_heading = bool(heading) and text[start:end].rstrip(": ") == heading
        if heading and (opens_paragraph or after_heading):
            section, field = heading, ""
        else:
            field = heading or field
        last_end = end
        yield field or section


def _bounds(text: str, mode: SentenceMode) -> Iterator[Offsets]:
    if mode == SentenceMode.RECORD:
        yield 0, len(text)
    elif mode == SentenceMode.LINE:
        yield from (line.span() for line in _LINE.finditer(text))
    else:
        for block in _blocks(text):
            for start, end in _punctuated(text, *block):
                yield from _shortened(text, start, end)


def _heading(line: str) -> str:
    match = _HEADING.match(line) or _CAPITAL_HEADING.match(line)
    return match[1].strip() if match and match[1].count(" ") < 6 else ""


def _blocks(text: str) -> Iterator[Offsets]:
    """Runs of lines that only hard wrapping parts."""
    start = 0
    lines = list(_LINE.finditer(text))
    lengths = sorted(len(line[0].rstrip()) for line in lines)
    # Near the longest line, but not at it: one wide table row must not hide the wrap.
    width = max(lengths[-1 - len(lengths) // 10], _NARROWEST_WRAP)
    for line, following in pairwise(lines):
        if not _wraps(line[0].rstrip(), following[0], width):
            yield start, line.end()
            start = line.end()
    yield start, len(text)


def _wraps(line: str, following: str, width: int) -> bool:
    words = following.split(maxsplit=1)
    if not line or not words or line.endswith(":"):
        return False
    is_full = width <= 100 and len(line) + len(words[0]) >= 0.85 * width
    if is_full and _UNFINISHED.search(line[-8:]):
        return True  # Even before what looks like an item or a heading: `aged 18 to / 64. Then`.
    if _ITEM.match(following) or (_HEADING.match(following) and not _ITEM.match(line)):
        return False
    if is_full:
        return True
    runs_on = words[0].islower() and words[0][0].isalpha() and not _heading(line + "\n")
    # A list of lower-case drug lines looks the same, but has doses in it.
    return line.endswith(",") or (runs_on and width <= 100 and not re.search(r"\d", line))


def _punctuated(text: str, start: int, end: int) -> Iterator[Offsets]:
    for stop in _STOP.finditer(text, start, end):
        if text[stop.start()] != "." or _ends_sentence(text, start, stop):
            yield start, stop.end()
            start = stop.end()
    yield start, end


def _ends_sentence(text: str, start: int, stop: re.Match[str]) -> bool:
    before = text[max(start, stop.start() - 16) : stop.start()]
    word = _LAST_WORD.search(before)[0]  # type: ignore[index]
    if before.strip(" \t(#").isdigit() and stop.start() - start < 16:
        return False  # A list item's number.
    if word.lower() in _TITLES and not (word.isupper() and _OPENERS.match(text, stop.end())):
        return False
    following = text[stop.end() : stop.end() + 8]
    is_initial = len(word) == 1 and word.isalpha()
    if is_initial or word.lower() in _SHORT_FORMS or _DOTTED.fullmatch(word):
        if following.partition(". ")[0].lower() in _SHORT_FORMS:
            return False  # `Ophth. Soln.`
        is_capitalised = following[0].isupper() and following[1:3].islower()
        return is_capitalised or bool(_OPENERS.match(text, stop.end()))
    return True


def _shortened(text: str, start: int, end: int) -> Iterator[Offsets]:
    while end - start > _LONGEST_RUN_ON:
        limit = start + _LONGEST_RUN_ON
        gaps = (text.rfind(gap, start + 1, limit) for gap in ("\n", "; ", ", ", " "))
        cut = next((gap + 1 for gap in gaps if gap > start), limit)
        yield start, cut
        start = cut
    yield start, end
