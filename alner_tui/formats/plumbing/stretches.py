"""The stretches of a document that were read: joining them, and asking what they cover."""

import re
from bisect import bisect_right
from collections.abc import Iterable

from alner_tui.text import Document, Span, Stretch

_SPACE = re.compile(r"\s*")


def merged(stretches: Iterable[Stretch], text: str) -> list[Stretch]:
    """Those with the same types become one where they meet, or only white space parts them."""
    joined: list[Stretch] = []
    latest: dict[frozenset[str] | None, int] = {}
    for stretch in sorted(stretches, key=lambda stretch: (stretch.start, stretch.end)):
        if (index := latest.get(stretch.types)) is not None:
            last = joined[index]
            if stretch.start <= last.end or _SPACE.fullmatch(text, last.end, stretch.start):
                joined[index] = Stretch(last.start, max(last.end, stretch.end), last.types)
                continue
        latest[stretch.types] = len(joined)
        joined.append(stretch)
    return joined


def where_read(spans: Iterable[Span], document: Document) -> list[Span]:
    """The spans that reach into text which was read for their type."""
    if document.is_fully_labelled:
        return list(spans)
    read: dict[str, list[Stretch]] = {}

    def is_read(span: Span) -> bool:
        if span.label not in read:
            own = (s for s in document.labelled if s.types is None or span.label in s.types)
            read[span.label] = merged((Stretch(s.start, s.end) for s in own), document.text)
        stretches = read[span.label]
        index = bisect_right(stretches, span.start, key=lambda stretch: stretch.end)
        return index < len(stretches) and stretches[index].start < span.end

    return list(filter(is_read, spans))
