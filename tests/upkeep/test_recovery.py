import errno
import os
import shutil
import signal
import subprocess
import sys

import pytest

from alner_tui.errors import AlnerError, describe
from alner_tui.store import Project
from alner_tui.store.models import current_model
from alner_tui.workflows import train as training
from alner_tui.workflows.live import LiveEngine
from tests.formats.tools import put, row, run
from tests.helpers import alner
from tests.tui.labeller.sittings import sitting
from tests.upkeep.steps import answer, bring, documents, new_project

posix = pytest.mark.skipif(os.name == "nt", reason="POSIX permissions and signals")


@pytest.fixture
def project(tmp_path):
    project = new_project(tmp_path, "ADE")
    bring(project, [row(f"a{n}", f"Rash on day {n}.", (0, 4, "ADE")) for n in range(9)])
    bring(project, [{"id": f"b{n}", "text": f"Nausea in week {n}."} for n in range(30)])
    return project


def play(project):
    opened = Project(project)
    return LiveEngine(opened, opened.settings()).step()


def failure(*arguments):
    with pytest.raises(Exception) as raised:
        run(*arguments)
    return describe(raised.value)


def test_a_backup_made_while_someone_labels_is_the_whole_project(project, tmp_path):
    run("lexicon", "add", "-p", project, put(tmp_path / "harms.txt", "gout\n"), "--label", "ADE")
    run("train", "-p", project)
    with sitting(Project(project)) as session:
        session.accept()
        run("backup", "-p", project, "-o", tmp_path / "monday.zip")
        then = documents(project)
        session.accept()
    run("restore", tmp_path / "monday.zip", restored := tmp_path / "restored")
    assert documents(restored) == then != documents(project)
    assert "harms" in run("lexicon", "list", "-p", restored).out
    assert current_model(Project(restored)) and Project(restored).settings().learner == "features"
    assert run("check", "-p", restored).out == "The project is sound.\n"


def test_a_restore_replaces_nothing_and_takes_no_damaged_backup(project, tmp_path):
    run("backup", "-p", project, "-o", path := tmp_path / "b.zip")
    assert "exists already" in failure("backup", "-p", project, "-o", path)
    assert "new or empty" in failure("restore", path, project)
    whole = path.read_bytes()
    for damaged in (whole[:-200], whole[:200] + bytes(200) + whole[400:]):
        assert "cut short" in failure("restore", put(path, damaged), tmp_path / "new")
        assert not (tmp_path / "new").exists()


def test_an_older_project_db_works_beside_a_newer_runs_db(project, tmp_path):
    shutil.copy(project / "project.db", tmp_path / "old.db")
    bring(project, [{"id": f"c{n}", "text": f"Gout in month {n}."} for n in range(30)])
    answer(project, "Gout")
    assert play(project)
    shutil.copy(tmp_path / "old.db", project / "project.db")
    run("export", "results", "-p", project, "--with-text")
    with sitting(Project(project)) as session:
        session.tasks.poll()
        assert "Nausea" in session.visit.task.sentence.text
    assert play(project)
    assert "39 documents" in run("restore", tmp_path / "old.db", tmp_path / "new").out


@pytest.mark.parametrize("kept", [0, 0.01, 0.5])
@pytest.mark.parametrize("command", ["status", "check", "train"])
def test_a_cut_project_db_is_named_with_its_remedy(project, kept, command):
    whole = (path := project / "project.db").read_bytes()
    path.write_bytes(cut := whole[: int(kept * len(whole))])
    said = failure(command, "-p", project)
    assert said.startswith(str(path)) and "damaged" in said and "alner restore" in said
    assert path.read_bytes() == cut


@pytest.mark.parametrize("start", [0, 4_096])
def test_check_remakes_a_corrupt_runs_db(project, start):
    play(project)
    whole, before = (path := project / "runs.db").read_bytes(), documents(project)
    path.write_bytes(whole[:start] + b"x" * (len(whole) - start))
    said = failure("export", "results", "-p", project)
    assert "runs.db" in said and "alner check" in said
    assert "runs.db was damaged" in run("check", "-p", project).out
    assert play(project) and documents(project) == before


def test_check_deletes_a_damaged_search_index(project):
    whole = (path := next((project / "cache").glob("search-*.db"))).read_bytes()
    path.write_bytes(whole[:4_096] + b"x" * (len(whole) - 4_096))
    assert f"{path.name} was damaged" in run("check", "-p", project).out and not path.exists()


def test_a_damaged_model_is_named_and_replaced(project, tmp_path):
    run("train", "-p", project)
    largest = max(current_model(Project(project)).folder.iterdir(), key=os.path.getsize)
    largest.write_bytes(b"x")
    said = failure("predict", project, put(tmp_path / "a.txt", "Rash."), "-o", tmp_path / "o.jsonl")
    assert said.startswith(str(largest)) and "alner train" in said
    assert "damaged" in run("export", "model", "-p", project, "-o", tmp_path / "m", "--stale").err
    run("predict", tmp_path / "m", tmp_path / "a.txt", "-o", tmp_path / "o.jsonl")
    (current_model(Project(project)).folder / "card.json").write_text("{")
    assert "damaged model" in run("check", "-p", project).out


def test_a_full_disk_is_called_that(project, tmp_path, monkeypatch):
    def full(*_):
        raise RuntimeError(f"Error while serializing: I/O error (os error {errno.ENOSPC})")

    monkeypatch.setattr(training, "save_model", full)
    said = failure("export", "model", "-p", project, "-o", tmp_path / "m")
    assert "Free some disk space" in said and not (tmp_path / "m").exists()


_WRITER = """
import sys, time
from pathlib import Path
from alner_tui.formats.plumbing.output import atomic_folder
with atomic_folder(Path(sys.argv[1])) as draft:
    (draft / "note.txt").write_text("patient text")
    print(flush=True)
    for _ in range(6_000):  # One long wait would miss a signal that came just before it.
        time.sleep(0.01)
"""


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_killed_export_leaves_nothing_past_the_next_one(project, tmp_path, name):
    (out := tmp_path / "out").mkdir()
    with subprocess.Popen([sys.executable, "-c", _WRITER, out], stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        writer.send_signal(getattr(signal, name))
        writer.wait()
    assert len(list(out.glob(".*.part"))) == (name == "SIGKILL")
    run("export", "annotations", "-p", project, "--format", "brat", "-o", out)
    assert not list(tmp_path.rglob("*.part")) and (out / "a0.ann").exists()


@posix
def test_a_strict_umask_is_kept(tmp_path):
    project, notes = tmp_path / "in" / "p", put(tmp_path / "a.txt", "Rash.")
    for command in (
        ("init", project),
        ("import", "-p", project, notes),
        ("export", "annotations", "-p", project, "-o", tmp_path / "in" / "out.jsonl"),
        ("backup", "-p", project, "-o", tmp_path / "in" / "b.zip"),
    ):
        alner(*command, umask=0o077)
    assert not [path for path in (tmp_path / "in").rglob("*") if path.stat().st_mode & 0o077]


@posix
def test_a_teams_files_are_the_teams_whatever_each_ones_umask(tmp_path):
    (project := tmp_path / "team").mkdir()
    project.chmod(0o770)
    alner("init", project, "--labels", "ADE", umask=0o077)
    usual = os.umask(0o077)
    try:
        bring(project, [row("a", "Rash.", (0, 4, "ADE")), {"id": "b", "text": "Gout."}])
        run("train", "-p", project, "--learner", "features")
        with sitting(Project(project)) as session:
            session.accept()
    finally:
        os.umask(usual)
    assert not [path for path in project.rglob("*") if path.stat().st_mode & 0o060 != 0o060]


def test_results_hold_no_name_of_a_file_unless_asked(project, tmp_path):
    run("import", "-p", project, put(tmp_path / "Smith_John_MRN1.txt", "Had a rash."))
    play(project)
    run("export", "-p", project)
    shared = "".join(path.read_text("utf-8") for path in (project / "results").iterdir())
    assert "Smith" not in shared and ",note-40," in shared and ",a0," in shared
    run("export", "-p", project, "--with-names")
    assert "Smith_John" in (project / "results" / "selections.csv").read_text("utf-8")


def test_standard_output_is_no_file_named_dash(project, tmp_path):
    said = alner("export", "annotations", "-p", project, "-o", "-", cwd=tmp_path)
    assert said.stdout.count("\n") == 39 and not (tmp_path / "-").exists()
    with pytest.raises(AlnerError, match="standard output"):
        run("export", "model", "-p", project, "-o", "-")
