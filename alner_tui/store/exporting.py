"""Documents with their labels as they now stand, for export."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import islice

from alner_tui.formats.plumbing.base import Notices, Outgoing, labelled_document
from alner_tui.formats.plumbing.stretches import merged
from alner_tui.store.database import paged
from alner_tui.store.labels import Consensus, histories, resolve
from alner_tui.store.project import Project
from alner_tui.text import Document, Sentence, Span, Stretch

_PAGE = 200  # Documents.

_Judged = list[tuple[Sentence, Consensus]]


def whole_documents(
    project: Project, notices: Notices, split: str | None = None, types: Collection[str] = ()
) -> Iterator[Outgoing]:
    """Every document, saying which stretches were read. With `types`, as if it had no others."""
    for document, _ in _assembled(project, notices, split, types):
        yield Outgoing(document)


def labelled_records(
    project: Project, notices: Notices, split: str | None = None, types: Collection[str] = ()
) -> Iterator[Outgoing]:
    """Only text that was read for every type: a whole document, or else each such sentence."""
    for document, judged in _assembled(project, notices, split, types):
        if document.is_fully_labelled:
            yield Outgoing(document, [sentence.start for sentence, _ in judged])
            continue
        for sentence, consensus in judged:
            if consensus.types is None:
                whole = [span.clipped(0, len(sentence.text)) for span in consensus.spans]
                spans = sorted({span for span in whole if span})
                notices["spans cut at the edge of a sentence"] += len(
                    set(consensus.spans) - set(spans)
                )
                name = f"{document.id}@{sentence.start}-{sentence.end}"
                group = document.group or document.id
                yield Outgoing(labelled_document(name, sentence.text, spans, "", group))
            elif consensus.types or consensus.parts or consensus.spans:
                notices["sentences left out, as labelled only in part (see --types, or jsonl)"] += 1
            else:
                notices["unlabelled sentences left out"] += 1


def _assembled(
    project: Project, notices: Notices, split: str | None, only: Collection[str]
) -> Iterator[tuple[Document, _Judged]]:
    table = project.types()
    wanted = frozenset(map(table.current, only or table.names))
    query = "SELECT id, name, grp, meta, text FROM live_documents WHERE split = coalesce(?, split)"
    rows = paged(project.db, query, (split,), _PAGE)
    while page := list(islice(rows, _PAGE)):
        sentences = defaultdict(list)
        for number, owner, start, text in project.db.execute(
            "SELECT id, document, start, text FROM sentences"
            " WHERE document IN (SELECT value FROM json_each(?)) ORDER BY id",
            (json.dumps([row["id"] for row in page]),),
        ).fetchall():
            sentences[owner].append(Sentence(number, text, start=start))
        history = histories(project.db, table, (s.id for own in sentences.values() for s in own))
        for number, name, group, meta, text in page:
            judged = [
                (sentence, _narrowed(resolve(history.get(sentence.id, ()), table.names), wanted))
                for sentence in sentences[number]
            ]
            notices["sentences with a disputed type, not exported as labelled for it"] += sum(
                bool(consensus.disputed) for _, consensus in judged
            )
            spans, labelled = _spans(judged, notices), _stretches(text, judged, wanted)
            group, columns = None if group == name else group, json.loads(meta or "{}")
            yield Document(name, text, spans, labelled, group, meta=columns), judged


def _narrowed(consensus: Consensus, wanted: frozenset[str]) -> Consensus:
    def narrowed(types: frozenset[str] | None) -> frozenset[str] | None:
        return None if types is None or (wanted and wanted <= types) else types & wanted

    agreed = wanted - consensus.disputed
    parts = (
        replace(p, types=agreed if p.types is None else p.types & agreed) for p in consensus.parts
    )
    return Consensus(
        tuple(span for span in consensus.spans if span.label in agreed),
        narrowed(consensus.types),
        tuple(part for part in parts if part.types),
        consensus.disputed & wanted,
    )


def _spans(judged: _Judged, notices: Notices) -> tuple[Span, ...]:
    """A span that crosses sentences stays whole unless one of them was labelled without it."""
    holders: dict[Span, set[int]] = defaultdict(set)
    for index, (sentence, consensus) in enumerate(judged):
        for span in consensus.spans:
            holders[span.shifted(sentence.start)].add(index)
    spans: set[Span] = set()
    for span, held in holders.items():
        touched = _touched(judged, span, min(held))
        if all(index in held or not _speaks_for(judged[index][1], span) for index in touched):
            spans.add(span)
        else:
            notices["spans cut back to the sentences that still have them"] += 1
            spans.update(_cut_back(span, judged, held))
    return tuple(sorted(spans))


def _touched(judged: _Judged, span: Span, inside: int) -> range:
    first = last = inside
    while first > 0 and judged[first - 1][0].end > span.start:
        first -= 1
    while last + 1 < len(judged) and judged[last + 1][0].start < span.end:
        last += 1
    return range(first, last + 1)


def _speaks_for(consensus: Consensus, span: Span) -> bool:
    return consensus.types is None or span.label in consensus.types | consensus.disputed


def _cut_back(span: Span, judged: _Judged, held: Collection[int]) -> Iterator[Span]:
    """One span for each run of neighbours that have it."""
    firsts = (index for index in sorted(held) if index - 1 not in held)
    lasts = (index for index in sorted(held) if index + 1 not in held)
    for first, last in zip(firsts, lasts, strict=True):
        if part := span.clipped(judged[first][0].start, judged[last][0].end):
            yield part


def _stretches(text: str, judged: _Judged, wanted: frozenset[str]) -> tuple[Stretch, ...]:
    if judged and all(consensus.types is None for _, consensus in judged):
        return (Stretch(0, len(text)),)
    return tuple(merged(_read_parts(judged, wanted), text))


def _read_parts(judged: _Judged, wanted: frozenset[str]) -> Iterable[Stretch]:
    """A file outlives the project, so it names the types."""
    for sentence, consensus in judged:
        if consensus.types != frozenset():
            yield Stretch(sentence.start, sentence.end, consensus.types or wanted or None)
        for part in consensus.parts:
            yield Stretch(sentence.start + part.start, sentence.start + part.end, part.types)
