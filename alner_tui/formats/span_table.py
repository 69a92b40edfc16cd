"""Annotations in a table: a row a span, with its note's id, its offsets and its type.

The note's text is in a column of one of its rows, or in another file of the same import.
"""

import csv
import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import repeat
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

from alner_tui.errors import AlnerError, at_line
from alner_tui.formats import warehouse
from alner_tui.formats.plumbing.base import (
    LONGEST_DOCUMENT,
    Notices,
    Outgoing,
    Source,
    document_as_read,
)
from alner_tui.formats.plumbing.offsets import QuotedSpan, locate, quote_of, same_words
from alner_tui.formats.plumbing.output import atomic_file, spreadsheet_safe
from alner_tui.formats.plumbing.tables import Table, as_number
from alner_tui.text import Document, Span, Suggestion
from alner_tui.text.markup import masked
from alner_tui.text.spans import decode_span, encode_span
from alner_tui.text.tokens import Offsets
from alner_tui.text.view import readable

STARTS = ("start", "start_offset", "start_char", "begin", "span_start", "offset_start")
_FLAGS = ("allergy", "family", "historical", "hypothetical", "negated", "uncertain")
_NAMES = {
    "start": STARTS,
    "end": ("end", "end_offset", "end_char", "stop", "span_end", "offset_end"),
    "label": ("label", "entity_type", "type", "tag", "category"),
    "mention": ("mention", "span", "span_text", "entity_text", "entity", "covered_text", "term"),
    "id": (*warehouse.NAMES["id"].split(), "note", "document", "file", "filename", "file_name"),
    "patient": tuple(warehouse.NAMES["patient"].split()),
    "text": ("note_text", "document_text", "report_text", "text"),
    "confidence": ("confidence", "score"),
    **{name: (name,) for name in ("annotator", "details", "exact", "context", *_FLAGS)},
}
_WRITTEN = {"id": "note_id", "patient": "patient_id"}
_COLUMNS = "id patient start end label mention sentence details text exact".split()
_YES = ("true", "yes", "y", "1", "1.0", "x")


@dataclass
class Note:
    """The rows of one note, by one annotator."""

    document: Document
    rows: list[tuple[str, dict[str, str]]] = field(default_factory=list, repr=False)

    def on(self, document: Document, source: Source) -> Document:
        """The document, with these rows' spans."""
        mentions = [_mention(row, where, document.text) for where, row in self.rows]
        spans = locate(document.text, mentions, source.notices)
        spans = [_detailed(span, *row) for span, row in zip(spans, self.rows, strict=True)]
        own = replace(document, annotator=self.document.annotator)
        scores = [as_number(row.get("confidence", "")) for _, row in self.rows]
        if source.options.spans_as == "labels" or all(score is None for score in scores):
            return document_as_read(own, spans, True, source.notices)
        offered = map(Suggestion, spans, scores, repeat(source.path.name))
        return replace(own, suggestions=tuple(offered))


def _columns(table: Table, source: Source) -> dict[str, int]:
    options = source.options
    asked = {
        "id": options.id_column,
        "patient": options.patient_column,
        "text": options.text_column,
    }
    found = {
        role: table.column(*([name] if (name := asked.get(role)) else names))
        for role, names in _NAMES.items()
    }
    columns = {role: at for role, at in found.items() if at is not None}
    if "mention" not in columns and {"text", "start", "end"} <= columns.keys():
        lengths = [(end - start, len(row["text"])) for start, end, row in _placed(table, columns)]
        if lengths and all(abs(span - text) <= 1 for span, text in lengths):
            columns["mention"] = columns.pop("text")  # It is the span's text, not the note's.
    return columns


def _placed(table: Table, columns: dict[str, int]) -> list[tuple[int, int, dict[str, str]]]:
    """Those of the first rows that hold offsets."""
    rows = ({role: cells[at] for role, at in columns.items()} for cells in table.top())
    return [(*edges, row) for row in rows if (edges := _edges(row))]


def _edges(row: dict[str, str]) -> Offsets | None:
    start, end = as_number(row["start"]), as_number(row["end"])
    if start is None or end is None or start % 1 or end % 1 or end > LONGEST_DOCUMENT:
        return None
    return int(start), int(end)


def fits(table: Table, source: Source) -> bool:
    """A table of notes may also have a start, an end and a type, but as dates."""
    if table.column(*STARTS) is None:
        return False
    columns = _columns(table, source)
    if not {"start", "end", "label"} <= columns.keys():
        if {"start", "end", "mention"} <= columns.keys() and _placed(table, columns):
            problem = "These rows are spans, but no column gives their type."
            raise AlnerError(problem, "Head that column 'label'.", table.path)
        return False
    own = (cells[columns[role]] for cells in table.top() for role in ("start", "end", "label"))
    return bool(_placed(table, columns)) or not any(own)


def lacks_text(table: Table, source: Source) -> bool:
    return fits(table, source) and "text" not in _columns(table, source)


def notes_in(table: Table, source: Source) -> dict[str, list[Note]]:
    """By id, or by text where there is no id. A note's rows may lie anywhere."""
    columns, notes = _columns(table, source), dict[str, dict[str, Note]]()
    for number, cells in table.rows:
        row, where = {role: cells[at] for role, at in columns.items()}, at_line(table.path, number)
        row |= dict(parse_qsl(row.get("exact", "")))
        name, text = warehouse.as_id(row.get("id", "")), row.pop("text", "")
        who, group = row.get("annotator", "").strip(), warehouse.as_id(row.get("patient", ""))
        new = Document(name, text, (), (), group or None, where, annotator=who or None)
        note = notes.setdefault(name or text, {}).setdefault(who, Note(new))
        if text and note.document.text not in ("", text):
            problem = f"The id '{name}' comes twice, with other text."
            raise AlnerError(problem, "Give each note an id of its own.", where)
        note.document = replace(note.document, text=text or note.document.text)
        if any(row[role].strip() for role in ("start", "end", "label")):
            note.rows.append((where, row))
    return {key: list(own.values()) for key, own in notes.items()}


def read(table: Table, source: Source) -> Iterator[Document]:
    for notes in notes_in(table, source).values():
        with source.record():
            if not (text := max(note.document.text for note in notes)):
                raise without_note(notes[0])
            yield from [note.on(replace(note.document, text=text), source) for note in notes]


def without_note(note: Note) -> AlnerError:
    problem = f"The text of the note '{note.document.id}' is missing."
    remedy = "Import the notes in the same command, or add a column note_text."
    return AlnerError(problem, remedy, note.document.source)


def _mention(row: dict[str, str], where: str, text: str) -> QuotedSpan:
    if not (edges := _edges(row)):
        raise AlnerError("An offset is not a whole number.", "Correct it.", where)
    quote = None if "fragments" in row.get("details", "") else row.get("mention") or None
    if quote and same_words(readable(masked(text)[slice(*edges)]), quote):  # Quoted as it reads.
        quote = text[slice(*edges)]
    return QuotedSpan([edges], row["label"], quote, where)


def _detailed(span: Span, where: str, row: dict[str, str]) -> Span:
    listed = re.findall(r"(?:^|; )(\w+)", row.get("context", ""))  # As `predict` writes them.
    flags = (n for n in _FLAGS if n in listed or row.get(n, "").strip().lower() in _YES)
    span = replace(span, attributes=tuple((name, True) for name in flags))
    if not row.get("details", "").startswith("{"):
        return span
    try:
        detailed = decode_span(json.loads(row["details"]) | encode_span(span))
        if all(type(edge) is int for start, end in detailed.pieces for edge in (start, end)):
            hash(detailed)
            return detailed
    except ValueError, TypeError, AttributeError, RecursionError:
        pass
    raise AlnerError("The cell 'details' cannot be read.", "Correct it, or empty it.", where)


def write(records: Iterable[Outgoing], path: Path, notices: Notices) -> None:
    """`exact` restores the cells that had to be changed so that a spreadsheet runs none."""
    with atomic_file(path, "utf-8-sig") as file:  # Without the mark, Excel misreads UTF-8.
        writer = csv.writer(file)
        writer.writerow(_WRITTEN.get(role, role) for role in _COLUMNS)
        for record in records:
            for row in _rows(record):
                safe = {role: spreadsheet_safe(cell) for role, cell in row.items()}
                changed = {r: row[r] for r in row if safe[r] != row[r] and r != "sentence"}
                safe["exact"] = urlencode(changed)
                writer.writerow(safe.get(role, "") for role in _COLUMNS)


def _rows(record: Outgoing) -> Iterator[dict[str, str | int]]:
    document, text = record.document, record.document.text
    names: dict[str, str | int] = {"id": document.id, "patient": document.group or ""}
    starts, shown = [0, *sorted(record.sentence_starts), len(text)], masked(text)
    if not document.spans:
        yield names | {"text": text}
    for number, span in enumerate(document.spans):
        at, own = bisect_right(starts, span.start), encode_span(span)
        row = names | {key: own.pop(key) for key in ("start", "end", "label")}
        yield row | {
            "mention": quote_of(span, text),
            "sentence": " ".join(readable(shown[starts[at - 1] : starts[at]]).split()),
            "details": json.dumps(own, ensure_ascii=False) if own else "",
            "text": "" if number else text,
        }
