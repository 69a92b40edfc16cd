import hashlib
import json
import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from alner_tui.errors import AlnerError
from alner_tui.store import Project
from alner_tui.workflows.dataset import DATASETS, e3c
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


def publish_e3c(folder, texts):
    """E3C's layout, as a clone and as the archive that GitHub serves."""
    for note, text in texts.items():
        report = folder / "E3C" / "data_collection" / "English" / "layer3" / f"{note}.json"
        put(report, json.dumps({"id": note, "licence": "CC BY", "text": text}))
    shutil.make_archive(folder / "e3c", "gztar", folder, "E3C")
    return f"{DATASETS['phee'].url}/e3c.tar.gz"


@pytest.fixture
def two_reports(served, tmp_path, monkeypatch):
    texts = {"EN1": "Café staff took aspirin. A rash followed.", "EN2": "No complaints."}
    rash = {"start": 27, "end": 31, "label": "ADE", "drugs": ["aspirin"]}
    events = {"pool.jsonl": {"EN1": [[27, 31, [[16, 23]]]]}, "test.jsonl": {"EN2": []}}
    put(served / "events.json", json.dumps(events))
    monkeypatch.setattr(e3c, "EVENTS", served / "events.json")

    def checksum(note, spans):
        row = json.dumps({"id": note, "text": texts[note], "spans": spans}, ensure_ascii=False)
        return hashlib.sha256(f"{row}\n".encode()).hexdigest()

    files = {
        "train": ("pool.jsonl", checksum("EN1", [rash])),
        "test": ("test.jsonl", checksum("EN2", [])),
    }
    cases = replace(DATASETS["cases"], url=publish_e3c(served, texts), files=files)
    monkeypatch.setitem(DATASETS, "cases", cases)
    return served


@pytest.mark.parametrize("copy", [None, "E3C", "e3c.tar.gz"])
def test_cases_joins_the_reports_to_their_events(two_reports, tmp_path, copy):
    said = run(
        "dataset", "cases", tmp_path / "p", *(("--from", two_reports / copy) if copy else ())
    )
    assert "train: 2 sentences" in said.out and "model-labelled" in said.err
    (train, test), _ = export(tmp_path / "p", tmp_path / "out.jsonl")
    assert (mentions(train), train.spans[0].drugs) == ([("ADE", "rash")], ("aspirin",))
    assert (test.id, test.split) == ("EN2", "test")


def test_a_changed_missing_or_cut_off_report_leaves_nothing(two_reports, tmp_path):
    def refused(reason):
        with pytest.raises(AlnerError, match=reason):
            run("dataset", "cases", tmp_path / "p")

    publish_e3c(two_reports, {"EN2": "Some complaints."})
    refused("SHA-256 of test.jsonl")
    shutil.rmtree(two_reports / "E3C")
    publish_e3c(two_reports, {"EN2": "No complaints."})
    refused("missing or damaged")
    archive = two_reports / "e3c.tar.gz"
    archive.write_bytes(archive.read_bytes()[:150])
    refused("could not be read")
    assert list(tmp_path.iterdir()) == [two_reports]


def test_the_shipped_events_and_hashes_give_the_benchmarks_corpus(served):
    files = {n: shared(f"corpora/cases/{n}").read_bytes() for n in ("pool.jsonl", "test.jsonl")}
    rows = map(json.loads, b"".join(files.values()).splitlines())
    url = publish_e3c(served, {row["id"]: row["text"] for row in rows})
    assert e3c.build_files(url, list(files)) == files
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    assert dict(DATASETS["cases"].files.values()) == checksums
