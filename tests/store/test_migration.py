"""Format 1, as release 0.1.0 wrote it. format_1/make.py made the files."""

import json
import shutil
import sqlite3
from pathlib import Path

import pytest

from alner_tui.errors import AlnerError
from alner_tui.store import Project, migration
from alner_tui.store.queue import LABELLING, read_queue
from alner_tui.store.runs import RunStore
from alner_tui.store.sample import freeze_sample, read_sample
from alner_tui.workflows.live import LiveEngine
from alner_tui.workflows.staleness import what_changed
from tests.formats.tools import rows_of, run
from tests.tui.labeller.sittings import sitting


@pytest.fixture
def old(tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "format_1" / "files.zip", tmp_path)
    return tmp_path


def without_versions(summary):
    return [each | {"provenance": None} for each in json.loads(summary.read_bytes())["experiments"]]


@pytest.mark.parametrize("name", ["labelled", "simulated"])
def test_a_project_gives_the_labels_and_results_that_it_gave(old, name):
    run("export", "annotations", "-p", old / name, "-o", old / "now.jsonl")
    rows = rows_of(old / "now.jsonl")
    assert len({row.pop("split") for row in rows}) > 1
    before = rows_of(old / f"{name}.jsonl")
    if name == "labelled":  # There, a merge had made one imported label unknown for ADE.
        assert before[-1].pop("labelled")[0]["types"] == ["Medicine"]
    assert rows == before
    assert (
        run("status", "-p", old / name, "--json").out == (old / f"{name}-status.json").read_text()
    )
    run("export", "-p", old / name, "-o", now := old / "now")
    before = old / f"{name}-results"
    for table in ("results.csv", "selections.csv"):
        assert (now / table).read_bytes() == (before / table).read_bytes()
    assert without_versions(now / "summary.json") == without_versions(before / "summary.json")
    assert not list(old.rglob("*.before-upgrade"))


@pytest.mark.parametrize("name", ["features", "transformer"])
def test_an_exported_model_predicts_what_it_did(old, name):
    run("predict", old / name, old / "new.jsonl", "-o", old / "now.jsonl")
    now, before = (
        [span for line in path.read_text().splitlines() for span in json.loads(line)["spans"]]
        for path in (old / "now.jsonl", old / f"{name}.jsonl")
    )
    assert len(now) == len(before) > 5
    for span, earlier in zip(now, before, strict=True):
        assert {key: span[key] for key in earlier} == pytest.approx(earlier, abs=0.002)


def test_labelling_goes_on_where_it_stopped(old):
    project = Project(old / "labelled")
    assert what_changed(project) == "the labels changed"  # The one that the merge had voided.
    sample, rounds = read_sample(project.db), RunStore(project).rounds(LABELLING)
    assert any(item.spans for item in read_queue(project.runs_db))
    with sitting(project) as session:
        entries = session.tasks.ledger.entries.values()
        assert {e.last("flag").note for e in entries if e.last("flag")} == {"ask the pharmacist"}
        freeze_sample(project, session.tasks.lexicon)
        session.accept()
    assert read_sample(project.db) == sample
    assert LiveEngine(project, project.settings({"strategy": "m-optimal"})).step()
    assert RunStore(project).last_round(LABELLING).number == len(rounds)


def test_a_failed_migration_changes_nothing_and_keeps_its_copy(old, monkeypatch):
    path = old / "labelled" / "project.db"
    before = list(sqlite3.connect(path).iterdump())
    monkeypatch.setattr(migration, "_keyed_spans", lambda stored: 1 / 0)
    with pytest.raises(AlnerError, match="could not be upgraded"):
        Project(path.parent).types()
    for kept in (path, path.with_name("project.db.before-upgrade")):
        assert list(sqlite3.connect(kept).iterdump()) == before
    monkeypatch.undo()
    assert Project(path.parent).types().names == ("Medicine", "ADE")


def test_a_labeller_of_the_old_release_cannot_write_to_an_upgraded_project(old):
    db = Project(old / "labelled").db
    with pytest.raises(sqlite3.Error, match="upgraded"):
        db.execute(
            "INSERT INTO labels (sentence, action, annotator, at, origin, spans)"
            " VALUES (1, 'accept', 'ana', 0, '', '[[0, 3, 1]]')"
        )
