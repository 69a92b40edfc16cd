"""Workers, shards, pipes, Parquet and OMOP."""

import csv
import io
import os
import signal
import subprocess
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

from alner_tui.errors import AlnerError
from alner_tui.formats import omop
from alner_tui.text import Span
from alner_tui.workflows import predictor
from alner_tui.workflows.processes.workers import in_workers
from tests.formats.tools import lines, put, rows_of, run
from tests.helpers import alner, command, toy_documents

NOTES = [
    {"note_id": 11, "person_id": 1, "note_text": "- Started warfarin on day 2.", "ward": "A"},
    {"note_id": 12, "person_id": 1, "note_text": "Vitals stable for 3 hours.", "ward": "A"},
    {"note_id": 13, "person_id": 2, "note_text": "Family history:\nStarted heparin on day 9."},
    {"note_id": 14, "person_id": 3, "note_text": "Past medical history:\nShe takes digoxin."},
]
# From the data definition of OMOP CDM 5.4.
NOTE_NLP = """note_nlp_id note_id section_concept_id snippet offset lexical_variant
    note_nlp_concept_id note_nlp_source_concept_id nlp_system nlp_date nlp_datetime term_exists
    term_temporal term_modifiers""".split()


def toy_lines(count):
    return lines(*({"id": d.id, "text": d.text} for d in toy_documents(count, 2)))


def table_of(path):
    if path.suffix == ".csv":
        return list(csv.DictReader(io.StringIO(path.read_bytes().decode())))
    if path.suffix == ".parquet":
        return pyarrow.parquet.read_table(path).to_pylist()
    return rows_of(path)


@pytest.fixture
def note_table(tmp_path):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(NOTES), tmp_path / "NOTE.parquet")
    return tmp_path / "NOTE.parquet"


def test_workers_and_shards_write_what_one_process_does(tmp_path, model, monkeypatch):
    monkeypatch.setattr(predictor, "_CHUNK", 500)
    notes = put(tmp_path / "in.jsonl", toy_lines(90))

    def output(*flags):
        run("predict", model, notes, "-o", tmp_path / "out.jsonl", "--overwrite", *flags)
        return (tmp_path / "out.jsonl").read_bytes()

    assert (whole := output()).count(b'"Drug"') > 20
    assert output("--workers", 2) == whole
    assert b"".join(output("--shard", f"{n}/3") for n in (1, 2, 3)) == whole
    with pytest.raises(AlnerError, match="from 1 to N"):
        output("--shard", "0/3")


@dataclass
class Fragile:
    """Squares numbers. It is killed at 3, unless the file shows that it has been before."""

    mark: Path | None

    def __call__(self, number):
        if number == 3 and not (self.mark and self.mark.exists()):
            self.mark and self.mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return {"Mrs Quimby": 0}[f"{number} Quimby"] if number < 0 else number**2


def test_the_tasks_of_a_killed_worker_are_done_again(tmp_path):
    found = list(in_workers(2, Fragile(tmp_path / "killed"), range(7), 3))
    assert found == [(n, n**2) for n in range(7)] and (tmp_path / "killed").exists()
    with pytest.raises(AlnerError, match="fewer --workers"):
        list(in_workers(1, Fragile(None), [3], 1))
    with pytest.raises(AlnerError, match="Unexpected KeyError") as error:
        list(in_workers(1, Fragile(None), [-1], 1))
    assert "Quimby" not in str(error.value)


def test_a_pipe_gives_output_before_its_input_ends(model):
    arguments = command("predict", model, "-", "-o", "-")
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
        job.stdin.write(lines({"id": "long", "text": "Started warfarin." + " " * 450_000}).encode())
        job.stdin.write(b"\n" * 70_000)  # It reads by blocks.
        job.stdin.flush()
        assert b'"Drug"' in job.stdout.readline()
        assert job.communicate(toy_lines(3).encode())[0].count(b"\n") == 3
    assert job.returncode == 0


def test_a_table_in_a_pipe_becomes_note_nlp(model):
    notes = 'NOTE_ID,PERSON_ID,NOTE_TEXT\n7,1,"Plan:\nStarted warfarin on day 2."\n,1,Rash.\n'
    said = alner("predict", model, "-", "-o", "-", "--format", "omop", input=notes, check=False)
    (row,) = csv.DictReader(io.StringIO(said.stdout))
    assert (row["note_id"], row["offset"], row["lexical_variant"]) == ("7", "14", "warfarin")
    assert said.returncode == 3 and "line 4: This note has no note_id" in said.stderr


def test_an_empty_pipe_or_folder_is_an_error(tmp_path, model):
    assert "no input" in alner("predict", model, "-", "-o", "-", input="", check=False).stderr
    (empty := tmp_path / "empty").mkdir()
    with pytest.raises(AlnerError, match="No documents"):
        run("predict", model, empty, "-o", tmp_path / "out.jsonl", "--shard", "1/2")


def test_parquet_has_a_row_for_each_span(tmp_path, model, note_table):
    run("predict", model, note_table, "-o", tmp_path / "spans.parquet", "--columns", "ward")
    rows = table_of(tmp_path / "spans.parquet")
    assert [(r["patient"], r["note"], r["ward"], r["span"], r["family"]) for r in rows] == [
        ("1", "11", "A", "warfarin", False),
        ("2", "13", None, "heparin", True),
        ("3", "14", None, "digoxin", False),
    ]
    assert (rows[0]["start"], rows[0]["end"], rows[0]["label"]) == (10, 18, "Drug")


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".jsonl"])
def test_note_nlp_follows_the_common_data_model(tmp_path, model, note_table, suffix):
    rows, notes = (
        [],
        put(tmp_path / "NOTE.jsonl", lines(*NOTES)) if suffix == ".jsonl" else note_table,
    )
    for n in range(1, 6):  # More shards than notes, so some are empty.
        output = tmp_path / f"NOTE_NLP-{n}{suffix}"
        run("predict", model, notes, "-o", output, "--format", "omop", "--shard", f"{n}/5")
        rows += table_of(output)
    assert list(rows[0]) == NOTE_NLP and len({row["note_nlp_id"] for row in rows}) == 3
    facts = ("note_id", "offset", "lexical_variant", "term_exists", "term_temporal")
    assert [tuple(str(row[name]) for name in facts) for row in rows] == [
        ("11", "10", "warfarin", "Y", "present"),
        ("13", "24", "heparin", "N", "present"),
        ("14", "32", "digoxin", "Y", "past"),
    ]
    assert rows[0]["snippet"] == "Started warfarin on day 2."
    assert rows[1]["term_modifiers"].startswith("type=Drug;end=31;confidence=")
    assert rows[1]["term_modifiers"].endswith(";family=true")
    assert date.fromisoformat(str(rows[0]["nlp_date"])) <= date.today()


def test_a_term_fits_its_columns():
    text = "é " * 300 + "rash" + " é" * 300
    term = omop.term(text, Span(600, 604, "ADE", drugs=("x" * 3_000,)), text, 1)
    assert "rash" in term["snippet"] and len(term["snippet"].encode()) <= 250
    assert len(term["term_modifiers"]) == 2_000
    assert len(omop.term(text, Span(0, 604, "ADE"), text, 1)["lexical_variant"].encode()) <= 250


def test_a_column_that_only_a_late_note_has_is_kept(tmp_path, model, monkeypatch):
    monkeypatch.setattr(predictor, "_CHUNK", 100)
    last = {"id": "last", "text": "Started warfarin on day 2.", "meta": {"ward": "B"}}
    notes = put(tmp_path / "in.jsonl", toy_lines(20) + lines(last))
    run("predict", model, notes, "-o", tmp_path / "out.csv")
    assert [row["ward"] for row in table_of(tmp_path / "out.csv")][-2:] == ["", "B"]
