import csv
import gzip
import json
import os
import shutil
import zipfile
from collections import Counter

import pytest

from alner_tui import learners
from alner_tui.errors import AlnerError
from alner_tui.export.model import export_model
from alner_tui.formats.jsonl import to_record
from alner_tui.formats.plumbing.base import ReadOptions
from alner_tui.store.models import files_in
from alner_tui.store.sentences import read_sentences
from alner_tui.text import Document
from alner_tui.workflows import predictor as predicting
from alner_tui.workflows import train as training
from alner_tui.workflows.predict import Job, predict
from alner_tui.workflows.predictor import Predictor
from tests.helpers import alner, marked, toy_documents, toy_project


def written(path, documents):
    path.write_text("".join(json.dumps(to_record(d)) + "\n" for d in documents), "utf-8")
    return path


def run(model, source, output, watch=lambda phase, share: None, types=()):
    notes = Counter()
    predict(Predictor(model, None, types), Job([source], output, ReadOptions()), notes, watch)
    return +notes


def rows_of(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@pytest.mark.parametrize("learner", ["features", "transformer"])
def test_an_export_predicts_what_the_trained_model_did(
    tmp_path, tiny_encoder, learner, monkeypatch
):
    pool = [*toy_documents(120), marked("secret-id", "Mr Zebulon took {Drug|aspirin}.")]
    project, fitted = toy_project(tmp_path / "project", pool), []

    def save(model, folder, **options):
        fitted.append(model)
        learners.save_model(model, folder, **options)

    monkeypatch.setattr(training, "save_model", save)
    encoder = shutil.copytree(tiny_encoder, tmp_path / "private-encoder")
    flags = {"transformer.encoder": str(encoder), "transformer.learning_rate": 3e-3}
    card = training.train(project, flags | {"learner": learner})
    export_model(project, out := tmp_path / "model")
    before = fitted[0].predict(list(read_sentences(project, "test")))
    shutil.rmtree(encoder)
    gold = written(tmp_path / "gold.jsonl", toy_documents(40, 1, "test"))
    bare = os.environ | {"HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    alner("predict", out, gold, "-o", tmp_path / "found.jsonl", env=bare)

    assert any(before.spans)
    for n, row in enumerate(rows_of(tmp_path / "found.jsonl")):
        spans = [(span["start"], span["end"], span["label"]) for span in row["spans"]]
        assert spans == [(span.start, span.end, span.label) for span in before.spans[n]]
        confidences = [span["confidence"] for span in row["spans"]]
        assert confidences == pytest.approx(before.confidences[n], abs=0.001)
    scores = json.loads(alner("evaluate", gold, tmp_path / "found.jsonl", "--json").stdout)
    assert scores["lenient"]["micro"]["f1"] == card.scores.types["micro"].f1
    for name in files_in(out):
        assert name.endswith((".json", ".md", ".txt", ".npz", ".safetensors"))
        data = (out / name).read_bytes()
        if name.endswith(".npz"):
            with zipfile.ZipFile(out / name) as archive:
                data = b"".join(map(archive.read, archive.namelist()))
        for secret in ("zebulon", "secret-id", str(tmp_path).lower()):
            assert secret.encode() not in data.lower().replace(b"\0", b"")


def test_every_record_gets_a_row_with_its_own_text(tmp_path, model):
    texts = ["", " \r\n", "🙂 HPI:\r\n\r\nStarted warfarin on day 2.", "stable " * 700 + "warfarin"]
    documents = [Document(str(n), text, group="p1") for n, text in enumerate(texts)]
    run(model, written(tmp_path / "in.jsonl", documents), tmp_path / "out.jsonl")
    rows = rows_of(tmp_path / "out.jsonl")
    assert [(row["id"], row["doc"], row["text"]) for row in rows] == [
        (d.id, "p1", d.text) for d in documents
    ]
    found = [[row["text"][s["start"] : s["end"]] for s in row["spans"]] for row in rows]
    assert found == [[], [], ["warfarin"], ["warfarin"]]


def test_the_case_list_is_safe_in_a_spreadsheet(tmp_path, model):
    note = Document(
        "=1+1", "Plan:\n- Started warfarin on day 2.\n\nDeveloped rash after heparin.", group="p1"
    )
    run(model, written(tmp_path / "in.jsonl", [note]), tmp_path / "out.csv", types=("Drug",))
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        header, first, second = csv.reader(file)
    assert header[:6] == ["patient", "note", "section", "sentence", "span", "type"]
    assert first[:6] == ["p1", "'=1+1", "Plan", "'- Started warfarin on day 2.", "warfarin", "Drug"]
    assert second[4] == "heparin"


def interrupted(model, source, output):
    def watch(phase, share):
        if output.with_name(f"{output.name}.progress").exists():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(model, source, output, watch)
    assert not output.exists()
    with output.with_name(f"{output.name}.partial").open("ab") as file:
        file.write(b'{"id": "cut off by a kill')


@pytest.fixture
def notes(tmp_path, monkeypatch):
    monkeypatch.setattr(predicting, "_CHUNK", 500)
    return written(tmp_path / "in.jsonl", toy_documents(60, 2))


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.jsonl.gz", "out.parquet"])
def test_a_resumed_job_writes_the_same_bytes(tmp_path, model, notes, name):
    run(model, notes, whole := tmp_path / "whole" / name)
    interrupted(model, notes, resumed := tmp_path / "resumed" / name)
    (note,) = run(model, notes, resumed)
    assert "done already" in note
    assert resumed.read_bytes() == whole.read_bytes()
    assert files_in(resumed.parent) == [name]
    assert not name.endswith(".gz") or gzip.decompress(resumed.read_bytes()).count(b"\n") == 60


@pytest.mark.parametrize("change", ["input", "option", "model"])
def test_a_changed_job_starts_again(tmp_path, model, notes, change):
    interrupted(model, notes, tmp_path / "out.jsonl")
    options = {"types": ("ADE",)} if change == "option" else {}
    if change == "input":
        notes.write_text(notes.read_text().replace("heparin", "insulin"))
    if change == "model":
        other = toy_project(tmp_path / "other", toy_documents(30, 5))
        training.train(other, {"learner": "features"})
        model = other.root
    (note,) = run(model, notes, tmp_path / "out.jsonl", **options)
    assert "done again" in note
    run(model, notes, tmp_path / "fresh.jsonl", **options)
    assert rows_of(tmp_path / "out.jsonl") == rows_of(tmp_path / "fresh.jsonl")


def test_a_job_goes_on_once_a_late_fault_is_mended(tmp_path, model, notes):
    rows = "id,text\n" + "".join(f"{d.id},{d.text}\n" for d in toy_documents(60, 2))
    (table := tmp_path / "in.csv").write_text(f"{rows}last,a,b\n")
    with pytest.raises(AlnerError, match="line 62"):
        run(model, table, tmp_path / "out.jsonl")
    table.write_text(f'{rows}last,"a,b"\n')
    assert any("done already" in note for note in run(model, table, tmp_path / "out.jsonl"))
    assert len(rows_of(tmp_path / "out.jsonl")) == 61


def test_bad_input_changes_nothing(tmp_path, model, notes):
    with pytest.raises(AlnerError, match="among the input"):
        run(model, notes, notes)
    with pytest.raises(AlnerError, match="Did you mean 'ADE'"):
        run(model, notes, tmp_path / "out.jsonl", types=("ade",))
    with pytest.raises(AlnerError, match="alner export model"):
        run(tmp_path, notes, tmp_path / "out.jsonl")
    notes.write_bytes(notes.read_bytes()[:9])
    with pytest.raises(AlnerError, match="line 1"):
        run(model, notes, tmp_path / "out.jsonl")
    assert files_in(tmp_path) == ["in.jsonl"]


def test_a_damaged_copy_is_refused(tmp_path, model):
    copy = shutil.copytree(model, tmp_path / "copy")
    (copy / "crf.npz").write_bytes((copy / "crf.npz").read_bytes()[:-1])
    with pytest.raises(AlnerError, match=r"crf\.npz: This file is missing or damaged"):
        Predictor(copy)
