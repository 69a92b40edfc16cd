"""Notes in a table: one a row, or each cut over numbered rows."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import groupby, pairwise
from typing import NamedTuple

from alner_tui.errors import AlnerError, at_line, unknown
from alner_tui.formats.plumbing.base import Source
from alner_tui.formats.plumbing.tables import Table, as_number, column_key
from alner_tui.text import Document

# The usual names of each column, the likeliest first.
NAMES = {
    "text": "text note_text report_text document_text note_txt note_body note_content clinical_note"
    " body content narrative sentence note notes report",
    "id": "note_id document_id doc_id report_id note_key note_csn_id id row_id",
    "patient": "patient_id pat_id subject_id person_id mrn pat_mrn_id patient_key patient_num"
    " patient_number patient_no nhs_number patient doc",
    "line": "line line_number line_num line_no line_nbr line_id note_line seq seq_no seq_num"
    " sequence part chunk",
}
# What tells the versions of a note apart. Epic numbers each contact with a note.
_VERSIONS = "contact_date_real note_version version version_number contact_num note_csn_id".split()
_NULLS = ("NULL", "\\N")
JOINS = {"nothing": "", "space": " ", "newline": "\n"}


class _Part(NamedTuple):
    name: str
    patient: str
    line: int
    row: int
    text: str
    others: str  # The kept columns' cells, as JSON.
    version: float


def is_header(line: str) -> bool:
    """Whether a line of a `.txt` file names the columns of a table of notes."""
    keys = set(map(column_key, re.split("[,;|\t]", line)))
    text, *others = ({*map(column_key, NAMES[role].split())} for role in ("text", "id", "patient"))
    return bool(keys & text) and any(keys & names for names in others)


def read(table: Table, source: Source) -> Iterator[Document]:
    options = source.options
    asked = options.text_column, options.id_column, options.patient_column, options.line_column
    columns = {role: _column(table, role, name) for role, name in zip(NAMES, asked, strict=True)}
    if columns["id"] is None:
        if options.line_column:
            remedy = "Name the column of note ids with --id-column."
            raise AlnerError("Rows cannot be joined without an id.", remedy, source.path)
        columns["line"] = None
    source.notices["sheets with other columns skipped"] += table.other_sheets
    used = (f"{role} from '{table.header[n]}'" for role, n in columns.items() if n is not None)
    lack = ", and no patient column (see --patient-column)" * (columns["patient"] is None)
    note = f"rows read, with {', '.join(used)}{lack}"
    version = None if columns["id"] is None else table.column(*_VERSIONS)
    version = None if version == columns["id"] else version
    is_row_a_note = columns["line"] is None and version is None
    if source.share and is_row_a_note:
        table.take(source.share)
    parts = _parts(table, list(columns.values()), version, source, note)
    for part in parts if is_row_a_note else _joined(parts, source):
        where = source.at(part.row)
        if part.text.strip() not in ("", *_NULLS):
            meta = json.loads(part.others) if part.others else {}
            yield Document(part.name, part.text, (), (), part.patient or None, where, meta)
        else:
            source.without_text(where)


def _column(table: Table, role: str, asked: str | None) -> int | None:
    found = table.column(*([asked] if asked else NAMES[role].split()))
    if found is not None or not (asked or role == "text"):
        return found
    # The row is listed only if it is surely a header, and not someone's note.
    has_header = table.is_named or table.column(*" ".join(NAMES.values()).split()) is not None
    names = [
        cell for cell in table.header if has_header and 0 < len(cell) < 60 and cell.isprintable()
    ]
    if asked and names:
        raise unknown("column", asked, names, table.path)
    choices = f": {', '.join(names)}" if names else "; a table needs a header row (or see --format)"
    problem = f"No column is named '{asked}'." if asked else "No column has a usual name for text."
    raise AlnerError(problem, f"Name it with --text-column{choices}.", table.path)


def _parts(
    table: Table, columns: Sequence[int | None], version: int | None, source: Source, note: str
) -> Iterator[_Part]:
    kept = [n for name in source.options.columns if (n := _column(table, "", name)) is not None]
    for row, cells in table.rows:
        others = {table.header[n].strip(): cells[n] for n in kept if cells[n] not in ("", *_NULLS)}
        text, name, patient, line = ("" if n is None else cells[n] for n in columns)
        line = as_id(line) or "0"
        if not line.isdecimal() or len(line) > 12:
            problem = "The cell that numbers this row within its note is not a whole number."
            raise AlnerError(
                problem, "Correct it, or see --line-column.", at_line(source.path, row)
            )
        if columns[-1] is not None and not name.strip():
            problem = "This row has no note id, so it cannot be joined to its note."
            raise AlnerError(problem, "Fill it in.", at_line(source.path, row))
        source.notices[note] += 1
        number = None if version is None else as_number(cells[version].lstrip("vV "))
        yield _Part(
            as_id(name),
            as_id(patient),
            int(line),
            row,
            text,
            json.dumps(others) if others else "",
            number or 0,
        )


def as_id(cell: str) -> str:
    """pandas writes 77 as 77.0 in a column with a gap, and databases spell a gap out."""
    bare = cell.strip()
    return "" if bare in _NULLS else bare[:-2] if re.fullmatch(r"\d+\.0", bare) else bare


def _joined(parts: Iterable[_Part], source: Source) -> Iterator[_Part]:
    """A note's rows may lie anywhere, so they are sorted in a nameless temporary database."""
    with closing(sqlite3.connect("", check_same_thread=False)) as db:
        db.execute("CREATE TABLE parts (name, patient, line, row, text, others, version)")
        db.executemany("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?)", parts)
        db.execute("CREATE INDEX by_note ON parts (name, line)")
        source.notices["rows of a note's earlier versions left out"] += db.execute(
            "DELETE FROM parts WHERE (name, version) IN (SELECT name, version FROM parts"
            " WHERE name != '' EXCEPT SELECT name, max(version) FROM parts GROUP BY name)"
        ).rowcount
        is_cut = _is_cut_anywhere(db)
        (count,) = db.execute("SELECT count(DISTINCT name) FROM parts").fetchone()
        names = db.execute("SELECT name FROM parts GROUP BY name ORDER BY min(row)")
        for number, (name,) in enumerate(names, 1):
            if source.share:
                source.share.done = number / count
            rows = db.execute("SELECT * FROM parts WHERE name = ? ORDER BY line", (name,))
            with source.record():
                own = map(_Part._make, rows)
                yield from [_whole(own, is_cut, source)] if name else own


def _whole(parts: Iterable[_Part], is_cut: bool, source: Source) -> _Part:
    own = [_one(same, source) for _, same in groupby(parts, lambda part: part.line)]
    if len(patients := {part.patient for part in own} - {""}) > 1:
        problem = f"The rows of the note '{own[0].name}' name different patients."
        raise AlnerError(problem, "Check --id-column.", at_line(source.path, own[-1].row))
    source.notices["notes with a row missing"] += own[-1].line - own[0].line >= len(own)
    texts = (_joint(a.text, b, is_cut, source) + b.text for a, b in pairwise(own))
    return own[0]._replace(patient="".join(patients), text=own[0].text + "".join(texts))


def _one(same_line: Iterable[_Part], source: Source) -> _Part:
    first, *others = same_line
    for other in others:
        if other.text != first.text:
            problem = f"The note '{first.name}' has row {first.line} twice, with other text."
            raise AlnerError(problem, "Keep one version of it.", at_line(source.path, other.row))
    return first


def _is_cut_anywhere(db: sqlite3.Connection) -> bool:
    """Whether rows are pieces cut to fit a column, rather than the lines of a note."""
    count, widest, full, breaks = db.execute(
        "WITH cut AS (SELECT length(text) AS size, instr(text, char(10)) > 0 AS breaks FROM parts p"
        " WHERE line < (SELECT max(line) FROM parts WHERE name = p.name))"
        " SELECT count(*), max(size), total(size = (SELECT max(size) FROM cut)), max(breaks)"
        " FROM cut"
    ).fetchone()
    return bool(breaks) or (full > 0.75 * count and (count > 1 or widest >= 250))


def _joint(before: str, after: _Part, is_cut: bool, source: Source) -> str:
    left, right = before[-1:], after.text[:1]
    if source.options.join:
        join = source.options.join
    elif is_cut or left.isspace() or right == " ":
        join = "nothing"
    elif not (left.isalnum() and right.isalnum()) or (right.isupper() and not left.isupper()):
        join = "newline"
    else:
        raise AlnerError(
            "It is unclear whether this row goes on inside a word of the one before.",
            "Say what belongs between rows: --join nothing, space or newline.",
            at_line(source.path, after.row),
        )
    source.notices[f"rows joined to the one before with {join} between (see --join)"] += 1
    return JOINS[join]
