"""Verdicts, audits and merged names, through each thing that can happen to a project."""

import shutil

import pytest

from alner_tui.errors import AlnerError
from alner_tui.lexicon import Lexicon
from alner_tui.store import Project
from alner_tui.store.backup import back_up, restore
from alner_tui.store.checking import check_project
from alner_tui.store.checks import read_checks
from alner_tui.store.importing import import_documents
from alner_tui.store.imports import undo_import
from alner_tui.store.removal import remove
from alner_tui.store.sample import freeze_sample
from alner_tui.text import Document
from alner_tui.workflows.cases.auditing import missed_patients
from tests.cases.sittings import (
    BLEED,
    RASH,
    add_notes,
    answer_all,
    decided,
    open_cases,
    project_of,
    sitting,
    subject_of,
)
from tests.cases.test_audit import read_note
from tests.formats.tools import run
from tests.upkeep.steps import files_holding


def visits(prefix, odd):
    texts = (f"Visit {n}. {'Felt odd on it.' if n < odd else 'Well.'}" for n in range(6))
    return [Document(f"{prefix}{n}", text, group=f"{prefix}-{n}") for n, text in enumerate(texts)]


def audit(project):
    review = sitting(project)
    review.switch_audit(can_wait=True)
    while review.visit:
        read_note(review)


def figures(project):
    missed = missed_patients(subject_of(project))
    return missed and (missed.read, missed.found)


@pytest.fixture
def project(tmp_path):
    project = project_of(tmp_path / "p", ("a", RASH), ("b", BLEED))
    answer_all(sitting(project))
    import_documents(project, visits("v", odd=2))
    audit(project)
    return project


def test_an_amendment_changes_nothing_that_an_audit_found(project):
    amended = [Document(d.id, f"{d.text} Signed.", group=d.group) for d in visits("v", odd=2)]
    number = import_documents(project, amended).number
    assert figures(project) == (6, 2)
    undo_import(project, number)
    assert figures(project) == (6, 2)


@pytest.mark.parametrize("is_repeated", [False, True])
def test_an_undo_keeps_the_verdicts_and_ends_an_audit_that_it_skews(project, is_repeated):
    before = decided(project)
    if is_repeated:
        import_documents(project, visits("v", odd=2))
    undo_import(project, 2)
    assert not list(project.root.glob("cache/cases-*"))
    assert decided(project) == before and figures(project) is None
    import_documents(project, visits("w", odd=1))
    audit(project)
    assert figures(project) == (6, 1)


def test_a_backup_holds_verdicts_audits_and_names(project, tmp_path):
    sitting(project).merge("event", "epistaxis", "nosebleed")
    back_up(project, tmp_path / "b.zip")
    restored = restore(tmp_path / "b.zip", tmp_path / "restored")
    assert decided(restored) == decided(project) and figures(restored) == (6, 2)
    assert subject_of(restored).book.names.event("epistaxis").shown == "nosebleed"
    assert list(check_project(restored)) == []


def test_an_older_project_db_gets_no_case_from_the_cache(project, tmp_path):
    shutil.copy(project.root / "project.db", tmp_path / "old.db")
    add_notes(project, ("c", "A cough from lisinopril."))
    assert open_cases(project) == [("c", "cough")]
    project.close()
    shutil.copy(tmp_path / "old.db", project.root / "project.db")
    add_notes(project, ("d", "Vomiting on morphine."))
    assert open_cases(project) == [("d", "Vomiting")]


def test_a_removal_takes_the_names_that_only_its_notes_had(project):
    add_notes(project, ("MRN4417", "Mrs Quimby had nausea and zorbitis after Zorbex and warfarin."))
    answer_all(review := sitting(project))
    review.merge("event", "nausea", "zorbitis")
    review.merge("drug", "amoxicillin", "warfarin")
    review.merge("event", "rash", "skin reaction")
    for name in ("mine.xlsx", "mine.csv"):
        run("export", "cases", "-p", project.root, "-o", project.root / name)
    own_files = remove(project, "MRN4417", is_patient=True)
    assert [path.name for path in own_files] == ["mine.csv", "mine.xlsx"]
    for word in ("Quimby", "zorbitis", "Zorbex", "MRN4417"):
        assert set(files_holding(project.root, word)) <= {"mine.csv"}
    names = subject_of(project).book.names.merged.values()
    assert sorted(names) == ["skin reaction", "warfarin"] and figures(project) == (6, 2)


def test_a_near_copy_of_a_sentence_with_a_verdict_is_no_check(tmp_path):
    copied = "She came out in a rash on both arms two days after starting amoxicillin."
    project = project_of(tmp_path, ("a", copied))
    add_notes(project, ("b", f"Today {copied}"), ("c", "Is well."), split="held-out")
    freeze_sample(project, Lexicon())
    assert len(read_checks(project).members) == 2
    answer_all(sitting(project))
    assert len(read_checks(project).members) == 1


def test_check_finds_a_damaged_verdict(project):
    project.db.execute("UPDATE verdicts SET span = substr(span, 1, 9) WHERE id = 1")
    with pytest.raises(AlnerError, match="damaged"):
        list(check_project(Project(project.root)))
