import csv

import openpyxl
import pytest

from alner_tui.analysis.cases.dates import date_column
from alner_tui.errors import AlnerError
from alner_tui.export.cases import CaseExport, write_cases
from tests.cases.sittings import BLEED, RASH, project_of, sitting
from tests.helpers import alner

FORMULA = "=1+1 <script> She had hematuria due to warfarin."


@pytest.fixture
def project(tmp_path):
    project = project_of(
        tmp_path / "project",
        ("007", BLEED, {"note_date": "2026-02-03", "event": "ward round"}),
        ("007", f"Copied. {BLEED}", {"note_date": "2026-01-30"}),
        ("MRN-2", FORMULA, {"note_date": "2026-02-10"}),
        ("MRN-3", RASH),
        ("MRN-4", "Has nausea on morphine."),
    )
    review = sitting(project)
    while len(review.subject.book.verdicts) < 3:
        patient = review.visit.note.patient
        review.skip() if patient == "MRN-4" else review.decide(patient != "MRN-3")
    return project


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["patient"]: row for row in csv.DictReader(file)}


def test_the_table_has_confirmed_cases_and_others_when_asked(project, tmp_path):
    path = tmp_path / "cases.csv"
    write_cases(project, CaseExport(path))
    rows = rows_of(path)
    assert rows.keys() == {"007", "MRN-2"}
    wanted = {"note": "note-1", "event": "epistaxis", "drugs": "warfarin", "sentence": BLEED}
    wanted |= {"first_noted": "2026-01-30", "copies": "1", "note event": "ward round"}
    assert wanted.items() <= rows["007"].items()
    assert rows["MRN-2"]["sentence"] == f"'{FORMULA}"
    assert "exists" in alner("export", "cases", "-p", project.root, "-o", path, check=False).stderr
    flags = "--unreviewed", "--rejected", "--overwrite"
    alner("export", "cases", "-p", project.root, "-o", path, *flags)
    verdicts = [row["verdict"] for row in rows_of(path).values()]
    assert verdicts == ["confirmed", "confirmed", "unreviewed", "rejected"]


def test_excel_keeps_text_as_text(project, tmp_path):
    write_cases(project, CaseExport(tmp_path / "cases.xlsx"))
    book = openpyxl.load_workbook(tmp_path / "cases.xlsx")
    cells = {cell.value: cell.data_type for row in book["Cases"] for cell in row}
    assert cells["007"] == cells[FORMULA] == "s"
    assert "not known" in book["Errors"]["A2"].value


def test_the_page_has_counts_and_no_patient_unless_asked(project, tmp_path):
    path = tmp_path / "page.html"
    write_cases(project, CaseExport(path, unreviewed=True))
    page = path.read_text("utf-8")
    assert all(words in page for words in ("warfarin", "2026-01<", "2026-02<", "Not known"))
    assert not any(words in page for words in ("MRN", "note-1", "She had", "nausea", "reviewer-0"))
    write_cases(project, CaseExport(path, with_text=True, overwrite=True))
    page = path.read_text("utf-8")
    assert "MRN-2" in page and "&lt;script&gt;" in page and "<script" not in page


def test_an_unknown_ending_or_type_changes_nothing(project, tmp_path):
    for wanted in (CaseExport(tmp_path / "cases.pdf"), CaseExport(tmp_path / "cases.csv", "AED")):
        with pytest.raises(AlnerError):
            write_cases(project, wanted)
        assert not wanted.path.exists()


@pytest.mark.parametrize(
    ("values", "day"),
    [
        (["2026-03-04 10:15:00", "2026-03-05T01:00"], "2026-03-04"),
        (["3/4/2026 9:05 AM", "3/24/2026"], "2026-03-04"),
        (["04.03.2026", "24.03.2026"], "2026-03-04"),
        (["04-MAR-26"], "2026-03-04"),
        ([20260304], "2026-03-04"),
        (["03/04/2026", "05/06/2026"], "None"),
    ],
)
def test_dates_are_read_as_the_whole_column_shows_and_never_guessed(values, day):
    rows = [{"birth_date": "1950-01-01", "CONTACT_DATE": value} for value in values]
    assert str(date_column(rows, None).day(rows[0])) == day
