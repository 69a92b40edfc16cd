"""The forms in which predictions are written: a record a note, or a table with a row a span."""

import csv
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain, count
from pathlib import Path

from alner_tui.errors import AlnerError
from alner_tui.formats import omop
from alner_tui.formats.jsonl import to_record
from alner_tui.formats.plumbing import parquet
from alner_tui.formats.plumbing.files import suffix_of
from alner_tui.formats.plumbing.naming import is_made_up
from alner_tui.formats.plumbing.output import (
    STDOUT,
    atomic_binary_file,
    atomic_file,
    spreadsheet_safe,
)
from alner_tui.formats.plumbing.parquet import Columns
from alner_tui.formats.plumbing.records import Record, as_line
from alner_tui.text import Document
from alner_tui.text.context import ATTRIBUTES, as_attributes, describe_cues
from alner_tui.text.spans import Span, encode_span
from alner_tui.workflows.predictor import Mention

CASE_COLUMNS = "patient note section sentence span type confidence start end context drugs".split()
# A span's columns in a data frame and in Parquet.
SPAN_COLUMNS = {
    **{"start": "int64", "end": "int64", "label": "string", "confidence": "double"},
    **dict.fromkeys(("span", "sentence", "section"), "string"),
    **dict.fromkeys(ATTRIBUTES, "bool"),
    "drugs": "list",
}

Rows = Iterable[Sequence[object]]


def span_cells(m: Mention) -> list[object]:
    """In the order of `SPAN_COLUMNS`."""
    context = (name in m.cues for name in ATTRIBUTES)
    return [m.start, m.end, m.label, m.confidence, m.text, m.sentence, m.section, *context, m.drugs]


def apart_from_spans(names: Sequence[str], taken: Iterable[str] = SPAN_COLUMNS) -> list[str]:
    """A note's column that has the name of a span's becomes `note_NAME`. Spark ignores case."""
    own, renamed = set(taken), []
    used = own | {name.lower() for name in names}
    for name in names:
        if name.lower() in own:
            while name.lower() in used:
                name = f"note_{name}"
            used.add(name.lower())
        renamed.append(name)
    return renamed


def native_record(document: Document, mentions: Iterable[Mention]) -> Record:
    spans = [
        encode_span(_span(m)) | ({"cues": m.cues} if m.cues else {}) | {"confidence": m.confidence}
        for m in mentions
    ]
    # Nobody has read the text, and a row without spans must not come back as a negative.
    return to_record(document) | {"spans": spans, "labelled": []}


def _span(m: Mention) -> Span:
    return Span(m.start, m.end, m.label, attributes=as_attributes(m.cues), drugs=m.drugs)


class SpanTable(ABC):
    """A table is made in two steps, as its columns are known only once every note has been read."""

    encoding = "utf-8"

    def check(self, document: Document) -> None:  # noqa: B027
        """Raise if the table has no place for this note."""

    @abstractmethod
    def record(self, document: Document, mention: Mention) -> Record:
        """What a span's row needs, as JSON."""

    @abstractmethod
    def laid_out(self, records: Iterable[Record], kept: Sequence[str]) -> tuple[Columns, Rows]:
        """`kept` names the notes' other columns."""

    def write(self, path: Path, records: Iterable[Record], kept: Sequence[str]) -> None:
        columns, rows = self.laid_out(records, kept)
        if suffix_of(path) == ".parquet":
            with atomic_binary_file(path) as raw:
                parquet.write(raw, columns, rows)
            return
        with atomic_file(path, self.encoding) as file:
            if suffix_of(path) == ".csv" or path == STDOUT:
                safe = (map(spreadsheet_safe, row) for row in chain([columns], rows))
                csv.writer(file).writerows(safe)
            else:
                plain = ((str(c) if isinstance(c, date) else c for c in row) for row in rows)
                file.writelines(as_line(dict(zip(columns, row, strict=True))) for row in plain)


class CaseList(SpanTable):
    """For a spreadsheet."""

    encoding = "utf-8-sig"  # Without the mark, Excel does not take the file for UTF-8.

    def record(self, document: Document, mention: Mention) -> Record:
        m = mention
        quoted = (" ".join(words.split()) for words in (m.section, m.sentence, m.text))
        cells = [document.group, document.id, *quoted, m.label, m.confidence, m.start, m.end]
        return {"cells": [*cells, describe_cues(m.cues), "; ".join(m.drugs)], "meta": document.meta}

    def laid_out(self, records: Iterable[Record], kept: Sequence[str]) -> tuple[Columns, Rows]:
        names = (f"note {name}" if name in CASE_COLUMNS else name for name in kept)
        rows = ([*record["cells"], *_kept_cells(record, kept)] for record in records)
        return dict.fromkeys((*CASE_COLUMNS, *names), "string"), rows


class TypedSpans(SpanTable):
    """For Parquet, with the columns that `predict_frame` gives."""

    def record(self, document: Document, mention: Mention) -> Record:
        note = [document.group, document.id]
        return {"note": note, "cells": span_cells(mention), "meta": document.meta}

    def laid_out(self, records: Iterable[Record], kept: Sequence[str]) -> tuple[Columns, Rows]:
        own = ("patient", "note")
        names = (*own, *apart_from_spans(kept, (*own, *SPAN_COLUMNS)))
        rows = ([*r["note"], *_kept_cells(r, kept), *r["cells"]] for r in records)
        return dict.fromkeys(names, "string") | SPAN_COLUMNS, rows


def _kept_cells(record: Record, kept: Sequence[str]) -> Iterator[str | None]:
    for value in map(record["meta"].get, kept):
        if isinstance(value, dict | list):
            yield json.dumps(value, ensure_ascii=False)
        else:
            yield None if value is None else str(value)


@dataclass(frozen=True)
class NoteNlp(SpanTable):
    """OMOP's table. Shard I of N numbers its rows I, I + N and so on, so no two share an id."""

    system: str
    first_id: int
    id_step: int
    is_typed: bool

    def check(self, document: Document) -> None:
        digits = document.id.removeprefix("-")
        is_whole = digits.isascii() and digits.isdecimal() and len(digits) < 20
        if is_made_up(document.id):
            remedy = "Fill it in, or name its column with --id-column."
            raise AlnerError("This note has no note_id, which NOTE_NLP needs.", remedy)
        if self.is_typed and not (is_whole and int(digits) < 2**63):
            remedy = "Correct it, or write a .csv file."
            raise AlnerError("This note's note_id is not a whole number.", remedy)

    def record(self, document: Document, mention: Mention) -> Record:
        term = omop.term(document.text, _span(mention), mention.sentence, mention.confidence)
        return {"note": int(document.id) if self.is_typed else document.id, "term": term}

    def laid_out(self, records: Iterable[Record], kept: Sequence[str]) -> tuple[Columns, Rows]:
        numbered, day = zip(count(self.first_id, self.id_step), records), date.today()
        rows = (omop.row(n, r["note"], r["term"], self.system, day) for n, r in numbered)
        return omop.NOTE_NLP, rows
