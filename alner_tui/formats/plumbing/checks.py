"""What must hold for a document, whatever format it came in."""

import re
from dataclasses import replace
from itertools import pairwise

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.base import LONGEST_DOCUMENT, Notices
from alner_tui.text import Document, Span
from alner_tui.text.markup import masked
from alner_tui.text.view import readable

LONGEST_ID = 500
MOST_SPANS = 1_000_000
MOST_COVER = 100  # How many times over a document's spans may cover its text.

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_NOT_ID = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff]")


def checked(document: Document, notices: Notices) -> Document:
    """The document with its spans in order, and none twice."""
    _check_text(document)
    for stretch in document.labelled:
        if not 0 <= stretch.start <= stretch.end <= len(document.text):
            raise _outside("labelled stretch", stretch.start, stretch.end, document)
    for suggestion in document.suggestions:
        _check_span(suggestion.span, document)
    if not (document.spans or document.suggestions):
        return document
    for span in document.spans:
        _check_span(span, document)
    spans = tuple(sorted({_bare(span) for span in document.spans}))
    covered = sum(span.end - span.start for span in spans)
    if len(spans) > MOST_SPANS or covered > MOST_COVER * max(len(document.text), 1_000):
        problem = f"Spans are limited to {MOST_SPANS:,}, covering the text {MOST_COVER} times."
        raise AlnerError(problem, "Check the offsets, or split the document.", document.source)
    if spans != document.spans:
        notices["repeated spans kept once"] += len(document.spans) - len(spans)
        document = replace(document, spans=spans)
    shown = masked(document.text)
    return document if shown.isascii() else _in_words(document, shown, notices)


def _in_words(document: Document, shown: str, notices: Notices) -> Document:
    """A span on markup alone, such as a font's name, would belong to no sentence."""

    def is_read(span: Span) -> bool:
        return any(readable(shown[start:end]).strip() for start, end in span.pieces)

    spans = tuple(filter(is_read, document.spans))
    suggestions = tuple(s for s in document.suggestions if is_read(s.span))
    lost = len(document.spans) + len(document.suggestions) - len(spans) - len(suggestions)
    notices["spans left out, as they hold only markup"] += lost
    return replace(document, spans=spans, suggestions=suggestions) if lost else document


def _bare(span: Span) -> Span:
    return span if span.label == span.label.strip() else replace(span, label=span.label.strip())


def _check_text(document: Document) -> None:
    if len(document.text) > LONGEST_DOCUMENT:
        problem = f"This document is over the limit of {LONGEST_DOCUMENT:,} characters."
        raise AlnerError(problem, "Split it up.", document.source)
    if found := _NOT_TEXT.search(document.text):
        kind = "a NUL" if found[0] == "\0" else "half of a surrogate pair"
        problem = f"The text holds {kind} at offset {found.start()}, which is not a character."
        raise AlnerError(problem, "Put a space in its place.", document.source)
    for name in (document.id, document.group or "", document.annotator or ""):
        if len(name) > LONGEST_ID or _NOT_ID.search(name):
            remedy = f"Keep it to {LONGEST_ID} characters, with no control character."
            raise AlnerError("The id or the group is unusable.", remedy, document.source)


def _check_span(span: Span, document: Document) -> None:
    pieces = span.pieces
    for start, end in pieces:
        if not 0 <= start < end <= len(document.text):
            raise _outside("span", start, end, document)
    if span.fragments and (
        (pieces[0][0], pieces[-1][1]) != (span.start, span.end)
        or any(end > start for (_, end), (start, _) in pairwise(pieces))
    ):
        problem = f"The fragments of the span {span.start}-{span.end} do not fit it."
        remedy = "They must not overlap, and must run from its start to its end."
        raise AlnerError(problem, remedy, document.source)
    if all(document.text[start:end].isspace() for start, end in pieces):
        problem = f"The span {span.start}-{span.end} holds only white space."
        raise AlnerError(problem, "Correct its offsets, or remove it.", document.source)
    if not span.label.strip() or not span.label.isprintable() or len(span.label) > 200:
        problem = f"The span {span.start}-{span.end} has no usable type."
        raise AlnerError(problem, "Give it a short, printable name.", document.source)


def _outside(kind: str, start: int, end: int, document: Document) -> AlnerError:
    return AlnerError(
        f"The {kind} {start}-{end} is empty, or outside a text of {len(document.text)} characters.",
        "Offsets count characters from 0, and the end is exclusive.",
        document.source,
    )
