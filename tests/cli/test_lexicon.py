import shutil

import pytest

from alner_tui.errors import AlnerError
from alner_tui.store import Project
from alner_tui.store.lexicons import add_lexicon, project_lexicon, stored_lexicons
from alner_tui.store.types import add_type, merge_types, rename_type
from tests.helpers import alner, toy_project


def holds(project, label, *phrases):
    return project_lexicon(project, project.settings()).holds(label, phrases)


def test_add_list_and_remove(tmp_path):
    project, file = Project.create(tmp_path / "p", ["ADE", "Drug"]), tmp_path / "our terms.txt"
    add = ("lexicon", "add", "-p", project.root, file, "--label", "ade")
    file.write_text("blue toe\nred ear\n")
    assert "Added the lexicon our-terms: 2 terms for ADE" in alner(*add).stdout
    file.write_text("blue toe\n")
    assert "Replaced" in alner(*add).stdout
    file.unlink()
    shutil.rmtree(project.root / "cache")
    assert holds(project, "ADE", "blue toes", "red ear", "rash") == [True, False, True]
    listed = alner("lexicon", "list", "-p", project.root).stdout.splitlines()
    assert listed[1].split()[:3] == ["our-terms", "ADE", "1"]
    assert "our-terms" in alner("lexicon", "remove", "our", "-p", project.root, check=False).stderr
    alner("lexicon", "remove", "our-terms", "-p", project.root)
    assert holds(project, "ADE", "blue toe") == [False]


def test_terms_follow_renames_and_merges(tmp_path):
    project = Project.create(tmp_path, ["ADE", "Sign"])
    add_lexicon(project, "a", "a.txt", {"ADE": {"blue toe": None}, "Sign": {"red ear": None}})
    rename_type(project.db, "ADE", "Event")
    rename_type(project.db, "Sign", "Finding")
    add_type(project.db, "Sign")
    assert holds(project, "Sign", "red ear") == [False]
    merge_types(project.db, "Finding", "Event")
    assert holds(project, "Event", "blue toe", "red ear", "rash") == [True] * 3


def test_only_a_project_without_labels_takes_on_new_types(tmp_path):
    empty, labelled = Project.create(tmp_path / "empty"), toy_project(tmp_path / "labelled")
    add_lexicon(empty, "a", "a.txt", {"Sign": {"red ear": None}})
    assert empty.types().names == ("Sign",)
    with pytest.raises(AlnerError, match="Did you mean 'Drug'"):
        add_lexicon(labelled, "a", "a.txt", {"Drugs": {"heparin": None}})
    assert not stored_lexicons(labelled)


def test_a_damaged_index_is_made_again(tmp_path):
    project = Project.create(tmp_path, ["Sign"])
    add_lexicon(project, "a", "a.txt", {"Sign": {"red ear": None}})
    add_lexicon(project, "a", "other/a.txt", {"Sign": {"blue toe": None}})
    for cached in (tmp_path / "cache").iterdir():
        cached.write_bytes(cached.read_bytes()[:99])
    assert holds(project, "Sign", "red ear", "blue toe") == [True, True]
