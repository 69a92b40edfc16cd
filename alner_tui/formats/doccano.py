"""doccano's JSONL: `"label": [[start, end, type]]`, or `entities` in a project with relations.

doccano counts offsets in UTF-16 units, as the browser does.
"""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.base import Notices, Outgoing, Source, labelled_document
from alner_tui.formats.plumbing.offsets import UTF16, QuotedSpan, locate
from alner_tui.formats.plumbing.records import Id, Offset, Record, identity, peer_records, shaped
from alner_tui.formats.plumbing.tags import continuous
from alner_tui.text import Document
from alner_tui.text.tokens import tokenize_untouched

LABEL_KEYS = ("entities", "label", "labels", "annotations")


class _Entity(BaseModel):
    start: Offset = Field(validation_alias=AliasChoices("start_offset", "start"))
    end: Offset = Field(validation_alias=AliasChoices("end_offset", "end"))
    label: str | int = Field(validation_alias=AliasChoices("label", "type"))
    text: str | None = None
    user: Id = ""


class _Row(BaseModel):
    id: Id = ""
    doc: Id = ""
    text: str = Field(validation_alias=AliasChoices("text", "data"))
    entities: list[Any] | None = Field(None, validation_alias=AliasChoices(*LABEL_KEYS))
    relations: list[Any] | None = None
    comments: Any = None  # doccano's own exports have it.


def is_row(record: Record) -> bool:
    return any(isinstance(record.get(key), list) for key in LABEL_KEYS)


def from_record(record: Record, where: str, source: Source) -> list[Document]:
    row = shaped(_Row, record, where)
    unread = [Document(row.id, row.text, group=row.doc or None, source=where)]
    if row.entities is None or source.options.text_only:
        return unread
    source.notices["relations ignored"] += len(row.relations or ())
    source.notices["document classes ignored"] += sum(type(item) is str for item in row.entities)
    by_user = defaultdict(list)
    for item in row.entities:
        if not isinstance(item, str):
            keys = ("start", "end", "label")
            named = dict(zip(keys, item, strict=False)) if type(item) is list else item
            entity = shaped(_Entity, named, where)
            by_user[entity.user].append(_mention(entity, where, source))
    members = source.peers[0].once(_members) if len(source.peers) > 1 else {}
    member = source.stem if source.path in members else None
    if member and not members[source.path]:
        source.notices["rows of a member who marked nothing at all, taken as unlabelled"] += 1
        return [replace(unread[0], annotator=member)]
    if row.entities and not by_user:
        return unread
    documents = []
    for user, mentions in by_user.items() or [("", [])]:
        spans = locate(row.text, _in_code_points(row, mentions), source.notices)
        document = labelled_document(row.id, row.text, spans, where, row.doc or None)
        documents.append(
            replace(document, annotator=f"user {user}" if len(by_user) > 1 else member)
        )
    return documents


def _mention(entity: _Entity, where: str, source: Source) -> QuotedSpan:
    label, options = str(entity.label), source.options
    if isinstance(entity.label, int) and not {label, "*"} & {*options.mapping, *options.drop}:
        problem = f"The label {label} is a number, which does not say its type."
        raise AlnerError(problem, f"Name each number, as in --map {label}=ADE.", where)
    return QuotedSpan([(entity.start, entity.end)], label, entity.text, where)


def _in_code_points(row: _Row, mentions: list[QuotedSpan]) -> list[QuotedSpan]:
    """Scripts write this layout too, in code points. Then only those fall on whole words."""
    if row.text.isascii() or any(mention.quote for mention in mentions):
        return mentions
    convert = UTF16.to_code_points(row.text)
    converted = [
        replace(m, pieces=[(convert(a), convert(b)) for a, b in m.pieces]) for m in mentions
    ]
    if converted == mentions or row.comments is not None:
        return converted
    starts, ends = map(set, zip(*tokenize_untouched(row.text), strict=True))

    def misfits(found: list[QuotedSpan]) -> int:
        return sum((a not in starts) + (b not in ends) for m in found for a, b in m.pieces)

    return min(converted, mentions, key=misfits)


def _members(source: Source) -> dict[Path, bool]:
    """The files that hold the same examples as another, and whether each has any label.

    doccano exports a file for each member of a project, named after them.
    """
    holders, has_labels = defaultdict(set), defaultdict[Path, bool](bool)
    for peer, _, record in peer_records(source, is_row):
        holders[hash(repr((record.get("id"), record.get("text"))))].add(peer.path)
        has_labels[peer.path] |= any(record.get(key) for key in LABEL_KEYS)
    return {path: has_labels[path] for own in holders.values() if len(own) > 1 for path in own}


def to_records(record: Outgoing, notices: Notices) -> list[Record]:
    document = record.document
    units = UTF16.from_code_points(document.text)
    spans = [[units(s.start), units(s.end), s.label] for s in continuous(document, notices)]
    return [identity(document) | {"text": document.text, "label": spans, "Comments": []}]
