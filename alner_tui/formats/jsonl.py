"""The native format: `{"id", "doc", "text", "spans", "labelled", "meta"}`, one document a line."""

from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from alner_tui.formats.plumbing.base import Source
from alner_tui.formats.plumbing.offsets import CODE_POINTS, QuotedSpan, locate
from alner_tui.formats.plumbing.records import Id, Offset, Record, identity, shaped
from alner_tui.text import Document, Stretch
from alner_tui.text.spans import decode_span, encode_span


class _Span(BaseModel):
    start: Offset
    end: Offset
    label: str
    fragments: list[tuple[Offset, Offset]] | None = None
    text: str | None = None
    attributes: dict[str, bool | Id] | None = None
    drugs: list[str] | None = None


class _Stretch(BaseModel):
    start: Offset
    end: Offset
    types: frozenset[str] | None = None


class _Row(BaseModel):
    id: Id = ""
    doc: Id = ""
    text: str
    spans: list[_Span] | None = None
    labelled: list[_Stretch] | None = None
    meta: Any = None


def from_record(record: Record, where: str, source: Source) -> list[Document]:
    row = shaped(_Row, record, where)
    if row.labelled is not None:
        labelled = tuple(Stretch(s.start, s.end, s.types) for s in row.labelled)
    else:
        labelled = () if row.spans is None else (Stretch(0, len(row.text)),)
    spans = tuple(decode_span(vars(span)) for span in row.spans or ())
    if quoted := [span for span in row.spans or () if span.text and not span.fragments]:
        mentions = [QuotedSpan([(s.start, s.end)], s.label, s.text, where) for s in quoted]
        if len(quoted) < len(spans) or row.labelled:  # The other offsets could not be converted.
            locate(row.text, mentions, source.notices, [CODE_POINTS])
        else:
            located = zip(spans, locate(row.text, mentions, source.notices), strict=True)
            spans = tuple(replace(span, start=at.start, end=at.end) for span, at in located)
    meta = row.meta if isinstance(row.meta, dict) else {}
    return [Document(row.id, row.text, spans, labelled, row.doc or None, where, meta)]


def to_record(document: Document) -> Record:
    record = identity(document) | {"text": document.text}
    if document.meta:
        record["meta"] = document.meta
    if document.spans or document.labelled:
        record["spans"] = [encode_span(span) for span in document.spans]
        if not document.is_fully_labelled:
            record["labelled"] = [
                {"start": s.start, "end": s.end, "types": s.types and sorted(s.types)}
                for s in document.labelled
                if s.types != frozenset()
            ]
    return record
