import json

import pytest

from alner_tui.errors import AlnerError
from alner_tui.store import Project, removal
from alner_tui.store.deleting import BY_DOCUMENT, BY_SENTENCE
from alner_tui.store.labels import Label, append_label
from alner_tui.store.sentences import read_sentences
from alner_tui.workflows.live import LiveEngine
from alner_tui.workflows.staleness import what_changed
from tests.formats.tools import put, row, run
from tests.helpers import alner
from tests.upkeep.steps import answer, bring, documents, files_holding, new_project

WORDS = ("Quimby", "quimby", "zorbitis", "MRN4417", "Larch")  # Only this patient has them.
NOTE = "Mrs Quimby came in on Monday. She had zorbitis after aspirin. Mrs Quimby went home."
HERS = {"id": "n1", "doc": "MRN4417", "text": NOTE, "meta": {"ward": "Larch"}}


@pytest.fixture
def project(tmp_path):
    project = new_project(tmp_path, "ADE")
    bring(project, [row(f"o{n}", f"Rash on day {n}.", (0, 4, "ADE"), doc="p2") for n in range(9)])
    bring(project, [HERS, HERS | {"id": "n2", "text": "Quimby is well."}])
    return project


def traces(project):
    return {word: found for word in WORDS if (found := files_holding(project, word))}


def test_a_patient_is_gone_from_every_file(project, tmp_path):
    answer(project, "zorbitis")
    opened = Project(project)
    flagged = next(s for s in read_sentences(opened) if "Monday" in s.text)
    append_label(opened.db, Label(flagged.id, "flag", "ana", note="Ask Quimby"), opened.types())
    bring(project, [HERS | {"text": NOTE.replace("went home", "was sent home")}])
    run("import", "-p", project, put(tmp_path / "MRN4417" / "letter.txt", "Dear Mrs Quimby."))
    LiveEngine(opened, opened.settings()).step()
    run("train", "-p", project)
    run("export", "results", "-p", project, "--with-text")
    assert len(traces(project)) >= 4
    said = run("remove", "-p", project, "--patient", "MRN4417", "--yes")
    assert "3 notes" in said.out and "stale" in said.out
    assert traces(project) == {}
    assert what_changed(opened) == "notes were removed"
    assert LiveEngine(opened, opened.settings()).step()
    run("export", "results", "-p", project, "--with-text")
    assert "sound" in run("check", "-p", project).out and len(documents(project)) == 9


def test_a_cache_that_cannot_be_cleared_is_an_error(project, tmp_path):
    (project / "cache").symlink_to((project / "cache").rename(tmp_path / "scratch"))
    with pytest.raises(AlnerError, match="cache: This is a link"):
        run("remove", "-p", project, "--patient", "MRN4417", "--yes")
    (project / "cache").unlink()
    assert "interrupted removal" in run("check", "-p", project).out


def test_next_months_export_does_not_bring_them_back(project):
    run("remove", "-p", project, "--patient", "MRN4417", "--yes")
    assert "2 notes left out" in bring(project, [HERS, HERS | {"id": "n3"}]).err
    assert traces(project) == {}
    bring(project, [HERS], "--readmit")
    assert "n1" in documents(project)


def test_one_note_can_go_alone(project):
    run("remove", "-p", project, "--note", "n1", "--yes")
    bring(project, [HERS, HERS | {"id": "n3", "text": "Seen again."}])
    assert {"n1", "n2", "n3"} & set(documents(project)) == {"n2", "n3"}
    with pytest.raises(AlnerError, match="no patient 'n2'"):
        run("remove", "-p", project, "--patient", "n2", "--yes")


def test_it_says_what_will_go_and_asks_first(project):
    refused = alner("remove", "-p", project, "--patient", "MRN4417", input="\n", check=False)
    assert refused.returncode == 1 and "2 notes" in refused.stdout and "n1" in documents(project)
    alner("remove", "-p", project, "--patient", "MRN4417", input="y\n")
    assert "n1" not in documents(project)


def test_the_users_own_exports_in_the_folder_are_named(project):
    run("export", "annotations", "-p", project, "-o", project / "mine.jsonl")
    run("backup", "-p", project, "-o", project / "mine.zip")
    said = run("remove", "-p", project, "--patient", "MRN4417", "--yes")
    assert "mine.jsonl" in said.err and "mine.zip" in said.err


def test_check_finishes_an_interrupted_removal(project, monkeypatch):
    def killed(*_):
        raise KeyboardInterrupt

    put(project / "cache" / "words.json", json.dumps(NOTE))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(removal, "wipe", killed)
        removal.remove(Project(project), "MRN4417", True)
    assert traces(project)
    assert "interrupted removal" in run("check", "-p", project).out
    assert traces(project) == {}


@pytest.mark.parametrize("column, tables", [("sentence", BY_SENTENCE), ("document", BY_DOCUMENT)])
def test_no_table_that_refers_to_text_is_forgotten(project, column, tables):
    query = """SELECT t.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c
        WHERE t.type = 'table' AND c.name = ?"""
    assert {name for (name,) in Project(project).db.execute(query, (column,))} == set(tables)
