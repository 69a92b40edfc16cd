import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from alner_tui.errors import AlnerError
from alner_tui.store import Project
from alner_tui.workflows.dataset import DATASETS
from tests.formats.tools import export, lines, mentions, put, read, run
from tests.helpers import shared

PHEE = DATASETS["phee"]


def sentence(name, kind):
    def argument(text, start, **inner):
        return {"text": [[text]], "start": [[start]], **inner}

    treatment = argument(
        "oral aspirin", 11, Drug=argument("aspirin", 16), Route=argument("oral", 11)
    )
    event = {"event_type": kind, "Effect": argument("Rash", 0), "Treatment": treatment}
    return {"id": name, "context": "Rash after oral aspirin.", "annotations": [{"events": [event]}]}


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A folder on a local server, which stands in for the authors' own."""
    folder = tmp_path / "served"
    put(folder / "train.json", lines(sentence("1_1", "Adverse_event")))
    put(folder / "dev.json", lines(sentence("2_1", "Potential_therapeutic_event")))
    files = {
        split: (name, hashlib.sha256((folder / name).read_bytes()).hexdigest())
        for split, (name, _) in PHEE.files.items()
    }
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setitem(DATASETS, "phee", replace(PHEE, url=url, files=files))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield folder
        server.shutdown()


def test_it_sets_up_a_project(served, tmp_path):
    run("dataset", "phee", tmp_path / "p")
    (train, test), _ = export(tmp_path / "p", tmp_path / "out.jsonl")
    assert mentions(train) == [("ADE", "Rash"), ("Route", "oral"), ("Drug", "aspirin")]
    assert (test.group, mentions(test)) == ("2", mentions(train)[1:])
    settings = Project(tmp_path / "p").settings()
    assert settings.rare == ("Dosage", "Duration", "Frequency", "Route")
    assert (settings.initial, settings.batch, settings.rounds) == ("3000t", ("1500t",), 4)
    with pytest.raises(AlnerError, match="already there"):
        run("dataset", "phee", "-p", tmp_path / "p", "--from", served)


def test_the_published_file_passes_its_hash_and_gives_the_benchmarks_test_set(served, tmp_path):
    put(served / "dev.json", shared("formats/phee/dev.json").read_bytes())
    DATASETS["phee"].files["test"] = PHEE.files["test"]
    run("dataset", "phee", tmp_path / "p")
    found, _ = export(tmp_path / "p", tmp_path / "out.jsonl", "jsonl", "--split", "test")
    assert found == [replace(d, split="test") for d in read(shared("corpora/phee/test.jsonl"))]


def test_a_changed_or_missing_file_leaves_nothing(served, tmp_path):
    put(served / "dev.json", "{}")
    with pytest.raises(AlnerError, match="SHA-256"):
        run("dataset", "phee", tmp_path / "p")
    (served / "train.json").unlink()
    with pytest.raises(AlnerError, match="--from FOLDER"):
        run("dataset", "phee", tmp_path / "p")
    assert list(tmp_path.iterdir()) == [served]


def test_the_files_can_come_from_a_folder(served, tmp_path):
    assert "train: 1 sentences" in run("dataset", "phee", tmp_path / "p", "--from", served).out
