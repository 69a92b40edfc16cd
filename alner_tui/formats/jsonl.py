"""The native format: `{"id", "doc", "text", "spans", "labelled", ...}`, one document a line."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import BaseModel, Field

from alner_tui.formats.plumbing.base import Source, own_stretches
from alner_tui.formats.plumbing.offsets import CODE_POINTS, QuotedSpan, locate
from alner_tui.formats.plumbing.records import Id, Offset, Record, identity, read_records, shaped
from alner_tui.text import Document, Span, Stretch, Suggestion
from alner_tui.text.spans import decode_span, encode_span

HELD_OUT = "held-out"  # The groups of the training split that are kept back for checks.
_SPLITS = {
    **{name: name for name in ("train", "validation", "test", HELD_OUT)},
    **dict.fromkeys(("dev", "val", "valid"), "validation"),
}


class _Span(BaseModel, extra="allow"):
    start: Offset
    end: Offset
    label: str
    fragments: list[tuple[Offset, Offset]] | None = None
    text: str | None = None
    attributes: dict[str, bool | Id] | None = None
    drugs: list[str] | None = None
    confidence: Annotated[float, Field(allow_inf_nan=False)] | None = None
    suggested: bool = False  # For a suggestion that came without a confidence.

    @property
    def is_suggestion(self) -> bool:
        return self.suggested or self.confidence is not None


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
    split: Any = None


def from_record(record: Record, where: str, source: Source) -> list[Document]:
    if source.options.text_only:
        record = record | {"spans": None, "labelled": None}
    row = shaped(_Row, record, where)
    labels, suggestions = [], []
    for given, span in zip(row.spans or (), _spans(row, where, source), strict=True):
        for key in given.model_extra or ():
            source.notices[f"values of the span key {key!r:.40} ignored"] += 1
        if given.is_suggestion and source.options.spans_as != "labels":
            suggestions.append(Suggestion(span, given.confidence, source.path.name))
        else:
            labels.append(span)
    split = _SPLITS.get(str(row.split).lower())
    source.notices["splits of an unknown name ignored"] += bool(row.split and not split)
    labelled = _labelled(row, labels, source)
    meta = row.meta if isinstance(row.meta, dict) else {}
    document = Document(row.id, row.text, tuple(labels), labelled, row.doc or None, where, meta)
    return [replace(document, suggestions=tuple(suggestions), split=split)]


def _spans(row: _Row, where: str, source: Source) -> list[Span]:
    spans = [decode_span(vars(span)) for span in row.spans or ()]
    if quoted := [span for span in row.spans or () if span.text and not span.fragments]:
        mentions = [QuotedSpan([(s.start, s.end)], s.label, s.text, where) for s in quoted]
        if len(quoted) < len(spans) or row.labelled:  # The other offsets could not be converted.
            locate(row.text, mentions, source.notices, [CODE_POINTS])
        else:
            located = zip(spans, locate(row.text, mentions, source.notices), strict=True)
            return [replace(span, start=at.start, end=at.end) for span, at in located]
    return spans


def _labelled(row: _Row, labels: list[Span], source: Source) -> tuple[Stretch, ...]:
    whole = (Stretch(0, len(row.text)),)
    if row.labelled or row.spans is None:
        return tuple(Stretch(s.start, s.end, s.types) for s in row.labelled or ())
    if source.options.spans_as == "labels":
        return whole
    if row.labelled is not None:
        return ()
    if len(labels) < len(row.spans):  # Nobody said that the suggestions are wrong.
        return own_stretches(labels)
    return whole if labels or not source.once(_holds_predictions) else ()


def _holds_predictions(source: Source) -> bool:
    """Whether the file has spans, all of them a model's, so that `"spans": []` is one's too.

    A file that says where it is labelled needs no such guess.
    """
    has_spans = False
    for _, record in read_records(source.rehearsal()):
        if "labelled" in record:
            return False
        for span in spans if isinstance(spans := record.get("spans"), list) else ():
            if not isinstance(span, dict) or span.get("confidence") is None:
                return False
            has_spans = True
    return has_spans


def _suggested(suggestion: Suggestion) -> Record:
    if suggestion.confidence is None:
        return encode_span(suggestion.span) | {"suggested": True}
    return encode_span(suggestion.span) | {"confidence": suggestion.confidence}


def to_record(document: Document) -> Record:
    record = identity(document) | {"text": document.text}
    if document.meta:
        record["meta"] = document.meta
    if document.split:
        record["split"] = document.split
    if document.spans or document.labelled or document.suggestions:
        record["spans"] = [
            *map(encode_span, document.spans),
            *map(_suggested, document.suggestions),
        ]
        if document.suggestions or not document.is_fully_labelled:
            record["labelled"] = [
                {"start": s.start, "end": s.end, "types": s.types and sorted(s.types)}
                for s in document.labelled
                if s.types != frozenset()
            ]
    return record
