"""PHEE's own JSONL of events. Their arguments become flat spans of seven of n2c2's types."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.base import Source, labelled_document
from alner_tui.formats.plumbing.offsets import QuotedSpan, locate
from alner_tui.formats.plumbing.records import Id, Offset, Record, shaped
from alner_tui.text import Document
from alner_tui.text.bio import flatten

_TYPES = {
    "Drug": "Drug",
    "Disorder": "Reason",
    "Dosage": "Dosage",
    "Duration": "Duration",
    "Freq": "Frequency",
    "Route": "Route",
}
_DEEPEST = 10


class _Annotation(BaseModel):
    events: list[dict[str, Any]]


class _Row(BaseModel):
    id: Id
    context: str
    annotations: list[_Annotation] = []


class _Argument(BaseModel):
    """Each inner list holds the fragments of one mention."""

    text: list[list[str]]
    start: list[list[Offset]]


def from_record(record: Record, where: str, source: Source) -> list[Document]:
    row = shaped(_Row, record, where)
    mentions: list[QuotedSpan] = []
    for event in (event for annotation in row.annotations for event in annotation.events):
        types = _TYPES | ({"Effect": "ADE"} if event.get("event_type") == "Adverse_event" else {})
        for role, node in _arguments(event):
            if role in types:
                mentions += _mentions(shaped(_Argument, node, where), types[role], where)
            else:
                source.notices["triggers and other arguments ignored"] += 1
    whole = set(locate(row.context, mentions, source.notices))
    spans = flatten(whole, row.context)
    source.notices["spans left out, as they overlap a shorter one"] += len(whole) - len(spans)
    return [labelled_document(row.id, row.context, spans, where, row.id.split("_")[0])]


def _arguments(node: Record, depth: int = 0) -> Iterator[tuple[str, Record]]:
    for role, value in node.items():
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, dict) and depth < _DEEPEST:
                if "start" in child:
                    yield role, child
                if role != "Subject":  # Its disorder is the patient's history, and no reason.
                    yield from _arguments(child, depth + 1)


def _mentions(argument: _Argument, label: str, where: str) -> Iterator[QuotedSpan]:
    if list(map(len, argument.text)) != list(map(len, argument.start)):
        raise AlnerError("An argument's texts and starts differ in number.", "Correct it.", where)
    for texts, starts in zip(argument.text, argument.start, strict=True):
        for text, start in zip(texts, starts, strict=True):
            yield QuotedSpan([(start, start + len(text))], label, text, where)
