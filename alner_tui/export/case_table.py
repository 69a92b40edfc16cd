"""Cases as rows, with the warehouse's own columns, and as a CSV or Excel file."""

import csv
import json
import re
from collections.abc import Sequence
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any, NamedTuple

import xlsxwriter

from alner_tui.analysis.cases.casebook import Case
from alner_tui.analysis.cases.dates import DateColumn
from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.output import atomic_binary_file, atomic_file, spreadsheet_safe
from alner_tui.store.cases.notes import copies_of
from alner_tui.text.context import describe_cues
from alner_tui.text.view import readable
from alner_tui.workflows.cases.subject import Subject

COLUMNS = """patient note event drugs sentence confidence verdict past context event_concept
    event_code drug_concepts drug_codes first_noted copies amended reviewer reviewed""".split()
_EXCEL_ROWS = 1_048_576
_WIDTHS = {"event": 24, "drugs": 24, "sentence": 80, "event_concept": 24, "drug_concepts": 24}

Table = Sequence[Sequence[Any]]


class CaseRow(NamedTuple):
    """A case's own cells by column, and those of its note."""

    case: Case
    cells: dict[str, Any]
    meta: dict[str, Any]
    day: date | None  # Of the earliest note that holds its evidence.


def case_row(subject: Subject, case: Case, dates: DateColumn | None) -> CaseRow:
    found, names = case.evidence, subject.names
    own, *others = copies_of(subject.project.db, found.sentence)
    days = (dates.day(note.meta) for note in (own, *others)) if dates else ()
    day, event = min(filter(None, days), default=None), names.event(found.words)
    drugs, verdict = list(map(names.drug, case.drugs)), case.verdicts[0] if case.verdicts else None
    cells = (
        *(case.patient, own.name, found.words, "; ".join(case.drugs)),
        *(" ".join(readable(found.text).split()), float(f"{case.chance:.4g}"), case.state),
        *("yes" * case.is_past, describe_cues(found.cues), event.shown, event.code),
        "; ".join(drug.shown for drug in drugs),
        "; ".join(drug.code for drug in drugs) if any(drug.code for drug in drugs) else "",
        *(day.isoformat() if day else "", len(others), "" if own.is_current else "yes"),
        verdict.reviewer if verdict else "",
        datetime.fromtimestamp(verdict.at, UTC).date().isoformat() if verdict else "",
    )
    return CaseRow(case, dict(zip(COLUMNS, cells, strict=True)), own.meta, day)


def as_table(rows: Sequence[CaseRow], columns: Sequence[str]) -> Table:
    """With its header. `columns` are the notes' own."""

    def cell(value: object) -> object:
        return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value

    header = [*COLUMNS, *(f"note {name}" if name in COLUMNS else name for name in columns)]
    return [header, *([*r.cells.values(), *(cell(r.meta.get(n)) for n in columns)] for r in rows)]


def write_csv(path: Path, table: Table) -> None:
    with atomic_file(path, "utf-8-sig") as file:  # Without the mark, Excel takes it for ANSI.
        csv.writer(file).writerows(map(spreadsheet_safe, row) for row in table)


def write_excel(path: Path, table: Table, statement: Sequence[str]) -> None:
    """Text is written as text, so no cell is a formula and an id keeps its zeros."""
    if len(table) > _EXCEL_ROWS:
        raise AlnerError("There are more cases than Excel has rows.", "Write a .csv file.", path)
    options = {"in_memory": True, "nan_inf_to_errors": True}  # No temporary file holds the text.
    with atomic_binary_file(path) as file, xlsxwriter.Workbook(file, options) as book:
        sheet, wrapped = book.add_worksheet("Cases"), book.add_format({"text_wrap": True})
        for column, name in enumerate(table[0]):
            style = wrapped if name == "sentence" else None
            sheet.set_column(column, column, _WIDTHS.get(name, max(len(name) + 3, 12)), style)
        sheet.set_row(0, None, book.add_format({"bold": True}))
        for number, row in enumerate(table):
            for column, value in enumerate(row):
                # Excel keeps fifteen digits of a number, and an id may have more.
                is_text = isinstance(value, str) or re.fullmatch(r"\d{16,}", str(value))
                if value not in (None, ""):
                    (sheet.write_string if is_text else sheet.write)(
                        number, column, str(value) if is_text else value
                    )
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table) - 1, len(table[0]) - 1)
        about = book.add_worksheet("Errors")
        about.set_column(0, 0, 110, wrapped)
        about.write_column(0, 0, statement)
