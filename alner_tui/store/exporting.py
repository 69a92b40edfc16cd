"""Documents with their labels as they now stand, for export."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

from alner_tui.formats.jsonl import HELD_OUT
from alner_tui.formats.plumbing.base import Notices, Outgoing, labelled_document
from alner_tui.formats.plumbing.stretches import merged
from alner_tui.store.database import paged
from alner_tui.store.documents import META
from alner_tui.store.labels import Consensus, histories, resolve
from alner_tui.store.project import Project
from alner_tui.store.suggestions import read_suggestions
from alner_tui.text import Document, Sentence, Span, Stretch, Suggestion

PARTS = ("train", HELD_OUT, "validation", "test")

_PAGE = 200  # Documents.
_PART = f"CASE WHEN held_out THEN '{HELD_OUT}' ELSE split END"
_REPLACED = """(SELECT * FROM documents
    WHERE import NOT IN pending AND replaced_by NOTNULL AND replaced_by NOT IN pending)"""

_Judged = list[tuple[Sentence, Consensus]]


@dataclass(frozen=True)
class Selected:
    """Which documents to export, and as if the project had which types."""

    splits: Collection[str] = PARTS
    types: Collection[str] = ()  # Empty: all.
    replaced: bool = False  # The earlier versions of amended notes, in place of the current ones.


_ALL = Selected()


def parts_in_use(project: Project) -> list[str]:
    """Those of `PARTS` that have a document."""
    query = f"SELECT DISTINCT {_PART} FROM live_documents"
    found = {part for (part,) in project.db.execute(query).fetchall()}
    return [part for part in PARTS if part in found]


def whole_documents(
    project: Project, notices: Notices, selected: Selected = _ALL
) -> Iterator[Outgoing]:
    """Every document, saying which stretches were read, and its split unless all are train."""
    has_splits = parts_in_use(project) != ["train"]
    for document, _ in _assembled(project, notices, selected):
        yield Outgoing(document if has_splits else replace(document, split=None))


def labelled_records(project: Project, notices: Notices, selected: Selected) -> Iterator[Outgoing]:
    """Only text that was read for every type: a whole document, or else each such sentence."""
    for document, judged in _assembled(project, notices, selected):
        notices["suggestions left out, as only jsonl can hold them"] += len(document.suggestions)
        document = replace(document, suggestions=(), split=None)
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
                text = document.text[sentence.start : sentence.end]
                record = labelled_document(name, text, spans, "", group)
                yield Outgoing(replace(record, meta=document.meta))
            elif consensus.types or consensus.parts or consensus.spans:
                notices["sentences left out, as labelled only in part (see --types, or jsonl)"] += 1
            else:
                notices["unlabelled sentences left out"] += 1


def _assembled(
    project: Project, notices: Notices, selected: Selected
) -> Iterator[tuple[Document, _Judged]]:
    db, table = project.db, project.types()
    wanted = frozenset(map(table.current, selected.types or table.names))
    source = _REPLACED if selected.replaced else "live_documents"
    query = (
        f"SELECT id, name, version, grp, {_PART}, {META}, text FROM {source} AS d"
        f" WHERE {_PART} IN (SELECT value FROM json_each(?))"
    )
    rows = paged(db, query, (json.dumps(list(selected.splits)),), _PAGE)
    while page := list(islice(rows, _PAGE)):
        sentences = defaultdict(list)
        for number, owner, start, text in db.execute(
            "SELECT id, document, start, text FROM sentences"
            " WHERE document IN (SELECT value FROM json_each(?)) ORDER BY document, start",
            (json.dumps([row["id"] for row in page]),),
        ).fetchall():
            sentences[owner].append(Sentence(number, text, start=start))
        ids = [sentence.id for own in sentences.values() for sentence in own]
        history, proposed = histories(db, table, ids), read_suggestions(db, table, ids)
        for number, name, version, group, part, meta, text in page:
            judged = [
                (sentence, _narrowed(resolve(history.get(sentence.id, ()), table.names), wanted))
                for sentence in sentences[number]
            ]
            notices["sentences with a disputed type, not exported as labelled for it"] += sum(
                bool(consensus.disputed) for _, consensus in judged
            )
            is_whole = judged and all(consensus.types is None for _, consensus in judged)
            read = [Stretch(0, len(text))]
            if selected.replaced or not is_whole:  # An earlier version has only some sentences.
                read = list(merged(_read_parts(judged, wanted), text))
            name = f"{name}@v{version}" if selected.replaced else name
            document = Document(
                name, text, _spans(judged, notices), tuple(read), None if group == name else group,
                meta=json.loads(meta or "{}"), split=part,
                suggestions=tuple(_undecided(judged, proposed, wanted)),
            )  # fmt: skip
            yield document, judged


def _undecided(
    judged: _Judged, proposed: Mapping[int, list[Suggestion]], wanted: frozenset[str]
) -> Iterator[Suggestion]:
    """The suggestions that no label has answered."""
    for sentence, consensus in judged:
        for suggestion in proposed.get(sentence.id, ()):
            span = suggestion.span
            if span.label in wanted and not _speaks_for(consensus, span):
                yield replace(suggestion, span=span.shifted(sentence.start))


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


def _read_parts(judged: _Judged, wanted: frozenset[str]) -> Iterable[Stretch]:
    """A file outlives the project, so it names the types."""
    for sentence, consensus in judged:
        if consensus.types != frozenset():
            yield Stretch(sentence.start, sentence.end, consensus.types or wanted or None)
        for part in consensus.parts:
            yield Stretch(sentence.start + part.start, sentence.start + part.end, part.types)
