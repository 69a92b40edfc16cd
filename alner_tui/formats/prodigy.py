"""Prodigy's JSONL: spans, tokens, and the annotator's `answer`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from alner_tui.formats.plumbing.base import Notices, Outgoing, Source, own_stretches
from alner_tui.formats.plumbing.offsets import QuotedSpan, locate
from alner_tui.formats.plumbing.passes import Types, combined, passes_in, read_for, types_of
from alner_tui.formats.plumbing.records import Id, Offset, Record, identity, peer_records, shaped
from alner_tui.formats.plumbing.tags import continuous, tokens_for, trimmed
from alner_tui.text import Document, Stretch, Suggestion
from alner_tui.text.tokens import Offsets

# The interfaces in which a person marks every span. In the others they say yes or no to one.
_MANUAL = (None, "ner_manual", "spans_manual", "blocks", "relations", "review")
_TIME = re.compile(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d")  # The name of a session that has none.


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
    # A review has the interface under review as its `view_id`.
    view: str | None = Field(None, validation_alias=AliasChoices("view_id", "_view_id"))
    annotator: Id = Field("", validation_alias=AliasChoices("_annotator_id", "_session_id"))
    meta: dict[str, Any] | None = None
    relations: list[Any] | None = None


def is_task(record: Record) -> bool:
    """Whether a row bears Prodigy's marks."""
    if record.get("answer") in ("accept", "reject", "ignore"):
        return True
    if not record.keys().isdisjoint(("_input_hash", "_task_hash", "_view_id")):
        return True
    spans, tokens = record.get("spans"), record.get("tokens")
    if not isinstance(spans, list):
        return False
    has_tokens = isinstance(tokens, list) and any(isinstance(token, dict) for token in tokens)
    return has_tokens or any(isinstance(s, dict) and "token_start" in s for s in spans[:1])


def from_record(record: Record, where: str, source: Source) -> list[Document]:
    """A note's answers are all given at its first row, whichever files they are in."""
    reading, answers = _reading(record, where, source), source.peers[0].once(_Answers)
    readings = answers.readings.get(_key(reading), [])
    if "answer" in record and readings:
        if readings[0].source != where:
            source.notices["further answers on a text, joined to its first"] += 1
            return []
        documents = _merged(readings, answers.passes)
    else:
        documents = [replace(reading, annotator=None)]
    if answers.texts[reading.id] > 1 and reading.id:  # Prodigy cut the note into sentences.
        return [replace(d, id="", group=d.group or reading.id) for d in documents]
    return documents


def _key(document: Document) -> tuple[str, str | None, int]:
    return document.id, document.group, hash(document.text)


class _Answers:
    """What the answered rows of all the files say, by note."""

    def __init__(self, source: Source) -> None:
        self.readings, keys = defaultdict(list), set()
        for peer, where, record in peer_records(source, is_task):
            with peer.record():
                keys.add(_key(reading := _reading(record, where, peer)))
                if "answer" in record:
                    self.readings[_key(reading)].append(reading)
        self.texts = Counter(name for name, *_ in keys)
        self.passes = passes_in(self.readings.values())


def _merged(readings: list[Document], passes: list[Types]) -> list[Document]:
    """Of one person's answers in one pass, the last stands. People who overlap stay apart."""
    latest: dict[tuple[str | None, Types | None], Document] = {}
    whole = [reading for reading in readings if reading.is_fully_labelled]
    marked = {types for types in passes for reading in whole if types & types_of(reading)}
    for reading in whole:
        own = [types for types in passes if types & types_of(reading)]
        if passes and not own and len(whole) >= len(passes):  # It is of a pass that found nothing.
            own = [types for types in passes if types not in marked]
        if passes:
            latest |= {(reading.annotator, types): read_for(reading, types) for types in own}
        else:
            latest[reading.annotator, None] = reading
    parts = [reading for reading in readings if not reading.is_fully_labelled]
    if len({types for _, types in latest}) == len(latest):
        return [replace(combined([*latest.values(), *parts] or readings[:1]), annotator=None)]
    people = defaultdict(list)
    for reading in (*reversed(latest.values()), *parts):
        people[reading.annotator].append(reading)
    return list(map(combined, people.values()))


def _reading(record: Record, where: str, source: Source) -> Document:
    row, notices = shaped(_Row, record, where), source.notices
    # Prodigy copies `meta` to each sentence of a note, so an id there names the group.
    group = row.doc or (not row.id and str((row.meta or {}).get("id") or "")) or None
    annotator = None if _TIME.search(row.annotator) else row.annotator or None
    note = Document(row.id, row.text, group=group, source=where, annotator=annotator)
    answer = (row.answer or "").strip().lower()
    if answer != "accept" and (answer or row.spans is None):
        notices["rows that were not accepted, taken as unlabelled"] += bool(answer)
        return note
    notices["relations ignored"] += len(row.relations or ())
    accepted = [span for span in row.spans or () if span.answer == "accept"]
    notices["rejected spans ignored"] += len(row.spans or ()) - len(accepted)
    mentions = [QuotedSpan([(s.start, s.end)], s.label, s.text, where) for s in accepted]
    spans = tuple(locate(row.text, mentions, notices))
    if not answer and source.options.spans_as != "labels":
        pairs = zip(spans, accepted, strict=True)
        offered = (Suggestion(span, given.score, source.path.name) for span, given in pairs)
        return replace(note, suggestions=tuple(offered))
    if row.view not in _MANUAL:
        notices["yes-or-no answers, which label only their own spans"] += 1
        return replace(note, spans=spans, labelled=own_stretches(spans))
    return replace(note, spans=spans, labelled=(Stretch(0, len(row.text)),))


def _with_white_space(text: str, words: list[Offsets]) -> Iterator[tuple[int, int, bool]]:
    """As spaCy has it: one space after a token is its `ws`, and other white space is a token."""
    edges = pairwise([(0, 0), *words, (len(text), len(text))])
    for (start, end), (following, _) in edges:
        has_space = start < end < following and text[end] == " "
        if start < end:
            yield start, end, has_space
        if end + has_space < following:
            yield end + has_space, following, False


def to_records(record: Outgoing, notices: Notices) -> list[Record]:
    document, text = record.document, record.document.text
    spans = trimmed(continuous(document, notices), text, notices)
    tokens = list(_with_white_space(text, tokens_for(text, spans)))
    firsts = {start: number for number, (start, _, _) in enumerate(tokens)}
    lasts = {end: number for number, (_, end, _) in enumerate(tokens)}
    row = {
        "text": text,
        "spans": [
            {"start": s.start, "end": s.end, "label": s.label}
            | {"token_start": firsts[s.start], "token_end": lasts[s.end]}
            for s in spans
        ],
        "tokens": [
            {"text": text[start:end], "start": start, "end": end, "id": number, "ws": has_space}
            for number, (start, end, has_space) in enumerate(tokens)
        ],
        "answer": "accept",
    }
    return [identity(document) | row | {"meta": identity(document)}]
