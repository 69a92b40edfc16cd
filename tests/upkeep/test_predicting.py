import json

import pytest

from alner_tui.formats.plumbing import files
from alner_tui.store import Project
from alner_tui.store.models import Card, current_model
from tests.formats.tools import lines, put, row, rows_of, run
from tests.helpers import alner
from tests.upkeep.steps import bring, new_project

GOOD = [{"id": str(n), "text": f"Rash on day {n}."} for n in range(20)]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = new_project(tmp_path_factory.mktemp("trained"), "ADE", "Fall")
    bring(project, [row(note["id"], note["text"], (0, 4, "ADE")) for note in GOOD])
    run("train", "-p", project)
    return project


def test_bad_notes_are_listed_and_the_rest_are_done(project, tmp_path):
    bad = lines({"id": "nul", "text": "Mrs Quimby\0"}, {"id": "null", "text": None}) + "{cut\n"
    notes = put(tmp_path / "in.jsonl", lines(*GOOD[:10]) + bad + lines(*GOOD[10:]))
    said = alner("predict", project, notes, "-o", "-", check=False)
    assert [json.loads(line)["id"] for line in said.stdout.splitlines()] == [n["id"] for n in GOOD]
    assert said.returncode == 3 and "Quimby" not in said.stderr
    assert all(f"line {number}" in said.stderr for number in (11, 12, 13))


def test_an_overlong_line_costs_only_its_note(project, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "LONGEST_LINE", 1_000)
    notes = put(tmp_path / "in.jsonl", lines(GOOD[0], {"id": "x", "text": "a " * 900}, GOOD[1]))
    assert "line 2" in run("predict", project, notes, "-o", tmp_path / "out.jsonl").err
    assert [found["id"] for found in rows_of(tmp_path / "out.jsonl")] == ["0", "1"]


def test_it_says_which_of_the_wanted_types_is_not_learned(project, tmp_path):
    def said(types):
        notes = put(tmp_path / "in.jsonl", lines(*GOOD))
        return run("predict", project, notes, "-o", tmp_path / f"{types}.csv", "--types", types).err

    folder = current_model(Project(project)).folder
    Card.read(folder).model_copy(update={"unlearned": ["Fall"]}).write(folder)
    assert "not learned Fall yet" in said("Fall") and "not learned" not in said("ADE")
