"""Several readings of one note, each for types of its own, as one document."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from alner_tui.text import Document, Stretch

Types = frozenset[str]


def types_of(document: Document) -> Types:
    return frozenset(span.label for span in document.spans)


def combined(readings: Sequence[Document]) -> Document:
    spans = sorted({span for reading in readings for span in reading.spans})
    stretches = dict.fromkeys(stretch for reading in readings for stretch in reading.labelled)
    return replace(readings[0], spans=tuple(spans), labelled=tuple(stretches))


def read_for(document: Document, types: Iterable[str]) -> Document:
    offered = frozenset(types)
    return replace(document, labelled=(Stretch(0, len(document.text), offered),) if offered else ())


def passes_in(notes: Iterable[Sequence[Document]]) -> list[Types]:
    """The types of each pass, where a file does not name them; none if there was one pass.

    Types that were ever marked together were on offer together. There were several passes only if
    some note was read for two such sets in turn.
    """
    marked = [
        {types_of(r) for r in readings if r.is_fully_labelled and r.spans} for readings in notes
    ]
    passes: list[Types] = []
    for types in {types for own in marked for types in own}:
        joined = types.union(*(other for other in passes if other & types))
        passes = [*(other for other in passes if not other & types), joined]
    is_repeated = any(sum(any(types & p for types in own) for p in passes) > 1 for own in marked)
    return passes if is_repeated else []
