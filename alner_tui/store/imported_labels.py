"""A document's labels, as the rows of its sentences."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from alner_tui.formats.plumbing.base import Notices
from alner_tui.formats.plumbing.stretches import merged
from alner_tui.store.labels import IMPORT, Label
from alner_tui.text import Document, Sentence, Span, Stretch


def labels_by_sentence(
    document: Document, sentences: Sequence[Sentence], notices: Notices
) -> Iterator[Label]:
    """A span goes, whole, to each sentence that it touches."""
    if not document.labelled and not document.spans:
        return
    ends = [sentence.end for sentence in sentences]

    def touched(start: int, end: int) -> Iterator[int]:
        index = bisect_right(ends, start)
        while index < len(sentences) and sentences[index].start < end:
            yield index
            index += 1

    spans: list[list[Span]] = [[] for _ in sentences]
    for span in document.spans:
        first = sentences[bisect_right(ends, span.start)].start
        if span.start < first:  # It would start in no sentence, and so be counted in none.
            notices["spans trimmed of white space before their sentence"] += 1
            span = span.clipped(first, span.end) or span
        for index in touched(span.start, span.end):
            spans[index].append(span.shifted(-sentences[index].start))
    if document.is_fully_labelled:
        for sentence, own in zip(sentences, spans, strict=True):
            yield Label(sentence.id, "accept", IMPORT, tuple(own), origin=IMPORT)
        return
    stretches: list[list[Stretch]] = [[] for _ in sentences]
    for stretch in merged(document.labelled, document.text):
        for index in touched(stretch.start, stretch.end):
            base, length = sentences[index].start, len(sentences[index].text)
            start, end = max(stretch.start - base, 0), min(stretch.end - base, length)
            stretches[index].append(Stretch(start, end, stretch.types))
    for sentence, own, read in zip(sentences, spans, stretches, strict=True):
        if own or read:
            parts = tuple(s for s in read if s.end - s.start < len(sentence.text))
            whole = [s.types for s in read if s not in parts]
            types = None if None in whole else frozenset().union(*(t or () for t in whole))
            yield Label(sentence.id, "accept", IMPORT, tuple(own), types, parts, IMPORT)
