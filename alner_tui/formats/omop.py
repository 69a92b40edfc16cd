"""The OMOP Common Data Model, version 5.4: `NOTE` in, and `NOTE_NLP` out.

A `NOTE` table needs no reader of its own, as its columns have the usual names.
"""

from collections.abc import Collection, Sequence
from datetime import date

from pydantic import BaseModel

from alner_tui.formats.plumbing.base import Source
from alner_tui.formats.plumbing.records import Id, Record, shaped
from alner_tui.text import Document, Span

NOTE_NLP = {
    "note_nlp_id": "int64",
    "note_id": "int64",
    "section_concept_id": "int32",
    "snippet": "string",
    "offset": "string",
    "lexical_variant": "string",
    "note_nlp_concept_id": "int32",
    "note_nlp_source_concept_id": "int32",
    "nlp_system": "string",
    "nlp_date": "date32",
    "nlp_datetime": "timestamp[us]",
    "term_exists": "string",
    "term_temporal": "string",
    "term_modifiers": "string",
}
_NO_CONCEPT = 0  # The vocabulary's "No matching concept".
_WIDTH, _MODIFIERS_WIDTH = 250, 2_000
# The model's negation, uncertainty or rule-out, condition, and subject other than the patient.
_NOT_HAD = frozenset({"negated", "uncertain", "hypothetical", "family"})


class _Note(BaseModel):
    note_id: Id = ""
    person_id: Id = ""
    note_text: str | None


def is_note(record: Record) -> bool:
    return "note_text" in record and "text" not in record


def from_record(record: Record, where: str, source: Source) -> list[Document]:
    """A row of `NOTE`, as warehouses export it to JSON."""
    note = shaped(_Note, record, where)
    if note.note_text is None:
        source.without_text(where)
        return []
    return [Document(note.note_id, note.note_text, group=note.person_id or None, source=where)]


def term(text: str, span: Span, sentence: str, confidence: float) -> Record:
    """The fields of `NOTE_NLP` that describe a span of a note's text."""
    attributes = [name for name, _ in span.attributes]
    words = text[span.start : span.end]
    return {
        "snippet": _snippet(sentence, words),
        "offset": str(span.start),
        "lexical_variant": _fitted(words, _WIDTH),
        "term_exists": "Y" if _NOT_HAD.isdisjoint(attributes) else "N",
        "term_temporal": "past" if "historical" in attributes else "present",
        "term_modifiers": _fitted(_modifiers(span, attributes, confidence), _MODIFIERS_WIDTH),
    }


def row(number: int, note: str | int, fields: Record, system: str, day: date) -> Sequence[object]:
    """A whole row, from what `term` gave. alner maps nothing to concepts."""
    given: Record = {"note_nlp_id": number, "note_id": note, "nlp_system": system, "nlp_date": day}
    given |= fields | {"nlp_datetime": None}
    return [_NO_CONCEPT if name.endswith("concept_id") else given[name] for name in NOTE_NLP]


def _modifiers(span: Span, attributes: Collection[str], confidence: float) -> str:
    pairs = {"type": span.label, "end": span.end, "confidence": confidence}
    pairs |= dict.fromkeys(attributes, "true")
    if span.drugs:
        pairs["drugs"] = "|".join(span.drugs)
    return ";".join(f"{key}={str(value).replace(';', ',')}" for key, value in pairs.items())


def _snippet(sentence: str, words: str) -> str:
    """As much of the sentence as fits, around the term. A list's bullet is left out."""
    sentence, words = (" ".join(text.split()) for text in (sentence, words))
    first = max(sentence.find(words), 0)
    is_long = len(sentence.encode()) > _WIDTH
    start = max(first - max(_WIDTH - len(words.encode()), 0) // 4, 0) if is_long else 0
    before = sentence[start:first].lstrip("=+-@ ")
    return _fitted(before + sentence[first:], _WIDTH)


def _fitted(text: str, width: int) -> str:
    """Some databases count a column's width in bytes."""
    return text.encode()[:width].decode(errors="ignore")
