"""JSONL that quotes its spans and gives no offsets, as language models write it.

Where a quote stands is a guess, so these spans are always suggestions.
"""

from collections import defaultdict
from dataclasses import replace
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, Field

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.base import Notices, Source
from alner_tui.formats.plumbing.offsets import same_words
from alner_tui.formats.plumbing.records import Id, Offset, Record, read_records, shaped
from alner_tui.text import Document, Sentence, Suggestion
from alner_tui.text.markup import masked
from alner_tui.text.spans import decode_span
from alner_tui.text.terms import Term, Wording
from alner_tui.text.tokens import Offsets

_LIST_KEYS = ("spans", "entities", "extractions", "annotations")
_QUOTE_KEYS = ("text", "quote", "mention", "span", "extraction_text", "entity")
_TYPE_KEYS = ("label", "type", "entity_type", "category", "extraction_class")
_OFFSET_KEYS = ("start", "start_offset", "value", "result", "locations")


class _Quote(BaseModel):
    text: Id = Field(validation_alias=AliasChoices(*_QUOTE_KEYS))
    label: str = Field(validation_alias=AliasChoices(*_TYPE_KEYS))
    context: str | None = Field(None, validation_alias=AliasChoices("context", "sentence"))
    start: Offset | None = None
    confidence: Annotated[float, Field(allow_inf_nan=False)] | None = None
    attributes: dict[str, bool | Id] | None = None
    drugs: list[str] | None = None


class _Row(BaseModel):
    id: Id = Field("", validation_alias=AliasChoices("id", "note_id", "document_id"))
    doc: Id = ""
    text: str | None = None
    meta: Any = None
    spans: list[_Quote]


def _items(record: Record) -> list[Any] | None:
    """Its spans, from a list of them or from `{TYPE: [quote]}`."""
    given = next((record[key] for key in _LIST_KEYS if record.get(key) is not None), None)
    if isinstance(given, dict) and all(isinstance(own, list) for own in given.values()):
        given = [
            {"label": label, **(quote if isinstance(quote, dict) else {"text": quote})}
            for label, quotes in given.items()
            for quote in quotes
        ]
    return given if isinstance(given, list) else None


def is_row(record: Record, source: Source) -> bool:
    """A row with no spans is of the same kind as the file's first that has any."""
    if (items := _items(record)) is None:
        return False
    if not items:
        has_all = source.options.text_only and "text" in record and "id" in record
        return not has_all and source.once(_starts_with_quotes)
    quoting = [i for i in items if isinstance(i, dict) and not i.keys().isdisjoint(_QUOTE_KEYS)]
    if any(all(item.get(key) is None for key in _OFFSET_KEYS) for item in quoting):
        return True
    is_guess = source.options.spans_as == "suggestions" and len(quoting) == len(items)
    return is_guess and any(_is_miscounted(item, record.get("text")) for item in quoting)


def _is_miscounted(item: Record, text: object) -> bool:
    start, end, quote = map(item.get, ("start", "end", "text"))
    if isinstance(start, int) and isinstance(end, int) and isinstance(quote, str):
        is_right = isinstance(text, str) and same_words(text[start:end], quote)
        return not is_right and not item.get("fragments")
    return False


def _starts_with_quotes(source: Source) -> bool:
    rows = (record for _, record in read_records(source.rehearsal()) if _items(record))
    first = next(rows, None)
    return first is not None and is_row(first, source)


def from_record(record: Record, where: str, source: Source) -> list[Document]:
    if source.options.spans_as == "labels":
        problem = "These spans have no offsets, so they cannot be labels."
        raise AlnerError(
            problem, "Leave out --as labels, and confirm them in `alner label`.", where
        )
    row = shaped(_Row, record | {"spans": _items(record)}, where)
    known = source.options.known_note(row.id) if row.text is None else (row.text, row.doc)
    if known is None:
        problem = "This row has no text, and the project has no note with its id."
        raise AlnerError(problem, "Import the notes first, or give each row its text.", where)
    text, group = known
    places = _places(Wording(Sentence(0, masked(text))), row.spans, source.notices)
    suggestions = tuple(
        Suggestion(
            decode_span(vars(quote) | {"start": a, "end": b}), quote.confidence, source.path.name
        )
        for quote, (a, b) in places
    )
    meta = row.meta if isinstance(row.meta, dict) else {}
    note = Document(row.id, text, group=group or None, source=where, meta=meta)
    return [replace(note, suggestions=suggestions)]


def _places(note: Wording, quotes: list[_Quote], notices: Notices) -> list[tuple[_Quote, Offsets]]:
    """A quote marks every place where its words stand, unless its context or offset picks one."""
    found = defaultdict[tuple[str, Offsets], list[_Quote]](list)
    for quote in quotes:
        places = note.find(Term.exactly(quote.text))
        around = note.find(Term.exactly(quote.context or ""))
        places = [p for p in places if any(a <= p[0] and p[1] <= b for a, b in around)] or places
        if (start := quote.start) is not None:
            places = sorted(places, key=lambda place: abs(place[0] - start))[:1]
        notices["quotes left out, as they are not in their note"] += not places
        notices["quotes that stand in several places, suggested at each"] += len(places) > 1
        for place in places:
            found[quote.label, _with_signs(note.sentence.text, place, quote.text)].append(quote)
    return [(own[0], place) for (_, place), own in found.items()]


def _with_signs(text: str, place: Offsets, quote: str) -> Offsets:
    """Words are matched without the signs around them, such as the end of `5%` or `(TNF)`."""
    start, end = place
    inner = [at for at, character in enumerate(quote) if character.isalnum()]
    before, after = quote[: inner[0]].lstrip(), quote[inner[-1] + 1 :].rstrip(" .,;")
    start -= len(before) * text.endswith(before, 0, start)
    return start, end + len(after) * text.startswith(after, end)
