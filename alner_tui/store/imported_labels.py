"""A document's labels and suggestions, as the rows of its sentences."""

import sqlite3
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from alner_tui.formats.plumbing.base import Notices
from alner_tui.formats.plumbing.stretches import merged
from alner_tui.store.labels import IMPORT, Consensus, Label, histories, resolve, standing
from alner_tui.store.types import TypeTable
from alner_tui.text import Document, Sentence, Span, Stretch, Suggestion

_RELABELLED = (
    "sentences had other labels before. Those from an import are replaced. Where a person gave"
    " them, choose between the two: press / in `alner label`, and open Disagreements"
)


def labels_by_sentence(
    document: Document, sentences: Sequence[Sentence], notices: Notices
) -> Iterator[Label]:
    """A span goes, whole, to each sentence that it touches."""
    if not document.labelled and not document.spans:
        return
    ends, by = [sentence.end for sentence in sentences], document.annotator or IMPORT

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
            yield Label(sentence.id, "accept", by, tuple(own), origin=IMPORT)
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
            yield Label(sentence.id, "accept", by, tuple(own), types, parts, IMPORT)


def suggestions_by_sentence(
    suggestions: Iterable[Suggestion], sentences: Sequence[Sentence]
) -> dict[int, list[Suggestion]]:
    """Each goes to the sentence in which it starts, and is cut at that sentence's end."""
    ends, found = [sentence.end for sentence in sentences], defaultdict(list)
    for suggestion in dict.fromkeys(suggestions):
        for sentence in sentences[(at := bisect_right(ends, suggestion.span.start)) : at + 1]:
            if span := suggestion.span.clipped(sentence.start, sentence.end):
                found[sentence.id].append(replace(suggestion, span=span.shifted(-sentence.start)))
    return found


def new_labels(
    db: sqlite3.Connection,
    types: TypeTable,
    labels: Sequence[Label],
    importing: int,
    notices: Notices,
) -> Iterator[Label]:
    """Leave out what this annotator's imports say as they stand, or the project as a whole."""
    history = histories(db, types, (label.sentence for label in labels))
    for label in labels:
        rows = standing(history.get(label.sentence, []))
        own = [row for row in rows if (row.origin, row.annotator) == (IMPORT, label.annotator)]
        now = resolve(rows, types.names)
        if own and _says(resolve(own, types.names), label, types):
            same = [row for row in own if _says(row, label, types)][-1:] or own
        elif label.annotator == IMPORT and _says(now, label, types):
            same = [row for row in rows if row.origin == IMPORT and _says(row, label, types)]
        else:
            was_known = now.types is None or bool(now.types & (label.types or now.types))
            notices[_RELABELLED] += was_known
            yield label
            continue
        # So that these rows outlast an undo of the import that brought them.
        repeats = [(row.id, importing) for row in same]
        db.executemany("INSERT OR IGNORE INTO repeated_labels VALUES (?, ?)", repeats)


def _says(old: Label | Consensus, new: Label, types: TypeTable) -> bool:
    """A type that was added by hand since does not make the same file new."""
    spans = {replace(span, label=types.current(span.label)) for span in new.spans}
    offered = new.types and frozenset(map(types.current, new.types))
    parts = {(part.start, part.end) for part in new.parts}
    said = {s for s in old.spans if not offered or s.label in offered or s in spans}
    return said == spans and (
        old.types is None
        or (
            (bool(old.types) if offered is None else old.types >= offered)
            and parts <= {(part.start, part.end) for part in old.parts}
        )
    )
