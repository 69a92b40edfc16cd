import csv
import gzip
import io
from collections import Counter

import pytest

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.output import atomic_file, atomic_folder, spreadsheet_safe
from tests.formats.tools import put, read

HEADER = ["note_id", "patient_id", "note_text"]
ROWS = [[1001, "007", 'Said "no", then;\r\n38.5°C'], [1002, "007", " =rash|\t"], [1003, "9", "NA"]]
EXPECTED = [(str(name), patient, text) for name, patient, text in ROWS]


def table(rows, separator=","):
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def notes_in(path, **options):
    return [(d.id, d.group, d.text) for d in read(path, **options)]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "rows",
    [
        [HEADER, *ROWS],
        [["Notes"], ["Exported on Monday, at 9", "", ""], [], HEADER, *ROWS],
        [[" Note ID", "PATIENT_ID", "NoteText "], *ROWS],
        [HEADER, [], ROWS[0], ["", "", ""], HEADER, *ROWS[1:], []],
        [["", *row, ""] for row in (HEADER, *ROWS)],
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, rows, encoding, separator):
    assert notes_in(put(tmp_path / "a.csv", table(rows, separator), encoding)) == EXPECTED


def test_a_workbook_may_have_a_cover_and_run_over_sheets(tmp_path):
    from openpyxl import Workbook

    workbook = Workbook()
    workbook.active.append(["Confidential"])
    rows = [[1001, "007", "Rash.\nCough."], [1002, 9, "NA"]]
    for row in rows:
        sheet = workbook.create_sheet()
        for cells in (["Notes"], [], HEADER, row):
            sheet.append(cells)
    workbook.save(tmp_path / "a.xlsx")
    assert notes_in(tmp_path / "a.xlsx") == [("1001", "007", "Rash.\nCough."), ("1002", "9", "NA")]


def test_parquet(tmp_path):
    import pyarrow.parquet

    rows = [dict(zip(HEADER, row, strict=True)) for row in [*ROWS, [1004, None, None]]]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "a.parquet")
    assert notes_in(tmp_path / "a.parquet") == EXPECTED


def test_a_table_may_be_typed_or_written_by_pandas_or_saved_as_unicode_text(tmp_path):
    typed = put(tmp_path / "a.csv", 'id, mrn, text\n1.0, 77.0, "Rash, mild."\n2, NULL, Fine.\n')
    saved = put(tmp_path / "a.txt", "id\tmrn\ttext\n1\t77\tRash, mild.\n2\t\tFine.\n", "utf-16")
    assert notes_in(typed) == notes_in(saved) == [("1", "77", "Rash, mild."), ("2", None, "Fine.")]


def test_columns_can_be_chosen(tmp_path):
    path = put(tmp_path / "a.csv", "id,Key,Who,Story,text\n1,k,p,Rash.,no\n")
    found = notes_in(path, text_column="story", id_column="KEY", patient_column="who")
    assert found == [("k", "p", "Rash.")]
    with pytest.raises(AlnerError, match="Did you mean 'Who'"):
        read(path, patient_column="whom")


@pytest.mark.parametrize(
    ("parts", "options", "joined"),
    [
        (["Started war", "farin for A", "F."], {}, "Started warfarin for AF."),
        (["HPI:\nStarted war", "farin."], {}, "HPI:\nStarted warfarin."),
        (["Started ", "warfarin for", " AF."], {}, "Started warfarin for AF."),
        (["HPI:", "Started warfarin", "No rash."], {}, "HPI:\nStarted warfarin\nNo rash."),
        (["Started", "warfarin"], {"join": "space"}, "Started warfarin"),
        ([f"{n:02} " for n in range(12)], {}, "00 01 02 03 04 05 06 07 08 09 10 11 "),
    ],
)
def test_a_note_is_joined_from_rows_in_any_order(tmp_path, parts, options, joined):
    rows = [["a", "p", number, part] for number, part in enumerate(parts, 1)][::-1]
    rows.insert(1, ["b", "q", 1, "Other."])
    path = put(tmp_path / "a.csv", table([["NOTE_ID", "PAT_ID", "LINE", "NOTE_TEXT"], *rows]))
    assert notes_in(path, **options) == [("a", "p", joined), ("b", "q", "Other.")]


def test_an_unclear_joint_is_asked_about(tmp_path):
    with pytest.raises(AlnerError, match=r"line 3: .*--join"):
        read(put(tmp_path / "a.csv", "id,line,text\na,1,Started\na,2,warfarin\n"))


def test_a_sample_draws_whole_patients_and_a_larger_one_holds_it(tmp_path):
    rows = [[n, f"p{n % 50}", f"Note {n}"] for n in range(200)]
    path = put(tmp_path / "a.csv", table([HEADER, *rows]))
    small, large = (read(path, sample=count) for count in (5, 20))
    assert list(Counter(document.group for document in small).values()) == [4] * 5
    assert set(small) < set(large)
    assert small == read(path, sample=5) != read(path, sample=5, seed=1)
    assert len(read(path, sample=999)) == 200


def test_formulas_stay_text():
    cells = ["=1+1", " @x", "-ve", "\tx", "a=b", "", -1.5]
    assert [*map(spreadsheet_safe, cells)] == ["'=1+1", "' @x", "'-ve", "'\tx", "a=b", "", -1.5]


def test_a_failed_write_leaves_what_was_there(tmp_path):
    path = put(tmp_path / "a.jsonl", "old")
    with pytest.raises(KeyboardInterrupt), atomic_file(path) as file:
        file.write("new")
        raise KeyboardInterrupt
    with pytest.raises(KeyboardInterrupt), atomic_folder(tmp_path / "b") as folder:
        put(folder / "a.txt", "new")
        raise KeyboardInterrupt
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("a.jsonl", "old")]


def test_a_name_that_ends_in_gz_is_packed(tmp_path):
    with atomic_file(tmp_path / "a.gz") as file:
        file.write("é\r\n")
    assert gzip.decompress((tmp_path / "a.gz").read_bytes()) == "é\r\n".encode()
