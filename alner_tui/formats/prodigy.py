"""Prodigy's JSONL: spans, tokens, and the annotator's `answer`."""

from typing import Any

from pydantic import BaseModel, Field

from alner_tui.formats.plumbing.base import Notices, Outgoing, Source, own_stretches
from alner_tui.formats.plumbing.offsets import QuotedSpan, locate
from alner_tui.formats.plumbing.records import Id, Offset, Record, identity, shaped
from alner_tui.formats.plumbing.tags import continuous, tokens_for, trimmed
from alner_tui.text import Document, Stretch, Suggestion


class _Span(BaseModel):
    start: Offset
    end: Offset
    label: str
    text: str | None = None
    answer: str = "accept"
    score: float | None = None


class _Row(BaseModel):
    id: Id = ""
    doc: Id = ""
    text: str
    spans: list[_Span] | None = None
    answer: str | None = None
    view: str | None = Field(None, alias="_view_id")
    meta: dict[str, Any] | None = None
    relations: list[Any] | None = None


def is_task(record: Record) -> bool:
    """Whether a row without an answer bears Prodigy's marks."""
    if not record.keys().isdisjoint(("_input_hash", "_task_hash", "_view_id")):
        return True
    spans = record.get("spans")
    first = spans[0] if isinstance(spans, list) and spans else None
    has_tokens = isinstance(tokens := record.get("tokens"), list) and spans is not None
    return (isinstance(first, dict) and "token_start" in first) or (
        has_tokens and any(isinstance(token, dict) for token in tokens or ())
    )


def from_record(record: Record, where: str, source: Source) -> list[Document]:
    row, notices = shaped(_Row, record, where), source.notices
    # Prodigy copies `meta` to each sentence of a note, so an id there names the group.
    group = row.doc or (not row.id and str((row.meta or {}).get("id") or "")) or None
    answer = (row.answer or "").lower()
    if answer != "accept" and (answer or row.spans is None):
        notices["rows that were not accepted, taken as unlabelled"] += bool(answer)
        return [Document(row.id, row.text, group=group, source=where)]
    notices["relations ignored"] += len(row.relations or ())
    accepted = [span for span in row.spans or () if span.answer == "accept"]
    notices["rejected spans ignored"] += len(row.spans or ()) - len(accepted)
    spans = locate(
        row.text,
        [QuotedSpan([(s.start, s.end)], s.label, s.text, where) for s in accepted],
        notices,
    )
    if not answer and source.options.spans_as != "labels":
        pairs = zip(spans, accepted, strict=True)
        offered = tuple(Suggestion(span, given.score, source.path.name) for span, given in pairs)
        return [Document(row.id, row.text, group=group, source=where, suggestions=offered)]
    labelled: tuple[Stretch, ...] = (Stretch(0, len(row.text)),)
    if row.view in ("ner", "spans", "text", "classification", "choice"):
        notices["yes-or-no answers, which label only their own spans"] += 1
        labelled = own_stretches(spans)
    return [Document(row.id, row.text, tuple(spans), labelled, group, where)]


def to_records(record: Outgoing, notices: Notices) -> list[Record]:
    document, text = record.document, record.document.text
    spans = trimmed(continuous(document, notices), text, notices)
    tokens = tokens_for(text, spans)
    firsts = {start: number for number, (start, _) in enumerate(tokens)}
    lasts = {end: number for number, (_, end) in enumerate(tokens)}
    row = {
        "text": text,
        "spans": [
            {"start": s.start, "end": s.end, "label": s.label}
            | {"token_start": firsts[s.start], "token_end": lasts[s.end]}
            for s in spans
        ],
        "tokens": [
            {"text": text[a:b], "start": a, "end": b, "id": n, "ws": text[b : b + 1].isspace()}
            for n, (a, b) in enumerate(tokens)
        ],
        "answer": "accept",
    }
    return [identity(document) | row | {"meta": identity(document)}]
