"""doccano's JSONL: `"label": [[start, end, type]]`, or `entities` in a project with relations."""

from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from alner_tui.formats.plumbing.base import Notices, Outgoing, Source, labelled_document
from alner_tui.formats.plumbing.offsets import QuotedSpan, locate
from alner_tui.formats.plumbing.records import Id, Offset, Record, identity, shaped
from alner_tui.formats.plumbing.tags import continuous
from alner_tui.text import Document

LABEL_KEYS = ("entities", "label", "labels", "annotations")


class _Entity(BaseModel):
    start: Offset = Field(validation_alias=AliasChoices("start_offset", "start"))
    end: Offset = Field(validation_alias=AliasChoices("end_offset", "end"))
    label: Id = Field(validation_alias=AliasChoices("label", "type"))
    text: str | None = None


class _Row(BaseModel):
    id: Id = ""
    doc: Id = ""
    text: str = Field(validation_alias=AliasChoices("text", "data"))
    entities: list[Any] | None = Field(None, validation_alias=AliasChoices(*LABEL_KEYS))
    relations: list[Any] | None = None


def from_record(record: Record, where: str, source: Source) -> list[Document]:
    row = shaped(_Row, record, where)
    if row.entities is None:
        return [Document(row.id, row.text, group=row.doc or None, source=where)]
    source.notices["relations ignored"] += len(row.relations or ())
    mentions = []
    for item in row.entities:
        if isinstance(item, str):
            source.notices["document classes ignored"] += 1
            continue
        named = (
            dict(zip(_Entity.model_fields, item[:3], strict=False)) if type(item) is list else item
        )
        entity = shaped(_Entity, named, where)
        mentions.append(QuotedSpan([(entity.start, entity.end)], entity.label, entity.text, where))
    if row.entities and not mentions:
        return [Document(row.id, row.text, group=row.doc or None, source=where)]
    spans = locate(row.text, mentions, source.notices)
    return [labelled_document(row.id, row.text, spans, where, row.doc or None)]


def to_records(record: Outgoing, notices: Notices) -> list[Record]:
    spans = [[span.start, span.end, span.label] for span in continuous(record.document, notices)]
    return [identity(record.document) | {"text": record.document.text, "label": spans}]
