import sqlite3

import numpy as np
import pytest

from alner_tui.analysis.cases.summary import by_drug, by_event
from alner_tui.errors import AlnerError
from alner_tui.learners import Predictions
from alner_tui.learners.chain import Chain, bio_penalties
from alner_tui.store import Project
from alner_tui.store.importing import import_documents
from alner_tui.store.labels import Label, append_label
from alner_tui.store.removal import remove
from alner_tui.store.training import TrainingData
from alner_tui.text import Document, Sentence, Span
from alner_tui.workflows.cases.guesses import guesses
from alner_tui.workflows.cases.review import Review
from alner_tui.workflows.cases.scoring import NoteScorer
from alner_tui.workflows.cases.visit import occurrences
from tests.cases.sittings import (
    BLEED,
    RASH,
    SETTINGS,
    add_notes,
    answer_all,
    decided,
    open_cases,
    project_of,
    searched,
    sitting,
    subject_of,
)
from tests.helpers import marked


def test_denied_feared_and_others_events_are_no_cases(tmp_path):
    project = project_of(
        tmp_path,
        ("denied", "On warfarin. No evidence of GI bleed."),
        ("feared", "Start amoxicillin. Call if a rash appears."),
        ("relative", "Her mother had anaphylaxis after penicillin."),
        ("listed", "Allergies: codeine (nausea)"),
        ("past", "History of angioedema on lisinopril."),
        ("present", RASH),
    )
    cases = {case.patient: case for case in searched(project).cases()}
    assert {name: case.is_past for name, case in cases.items()} == {"past": True, "present": False}
    assert cases["present"].drugs == ("amoxicillin",)


def test_copies_and_other_wordings_are_one_case_of_each_patient(tmp_path):
    project = project_of(
        tmp_path, ("a", RASH), ("a", f"Better. {RASH}"), ("a", "The rashes persist."), ("b", RASH)
    )
    cases = searched(project).cases()
    assert sorted((case.patient, len(case.findings)) for case in cases) == [("a", 2), ("b", 1)]


def test_next_month_asks_only_what_is_new(tmp_path, monkeypatch):
    project = project_of(tmp_path, ("a", RASH), ("b", BLEED), ("c", RASH))
    answer_all(sitting(project), lambda visit: visit.note.patient == "b")
    add_notes(
        project,
        ("a", f"On allopurinol. {RASH} Her rash from amoxicillin has faded."),
        ("b", "Her epistaxis on warfarin has stopped. Now has a cough from lisinopril."),
        ("c", "A new rash appeared after vancomycin."),
    )
    scored, findings = [], NoteScorer.findings
    monkeypatch.setattr(NoteScorer, "findings", lambda s, n: scored.extend(n) or findings(s, n))
    assert sorted(open_cases(project)) == [("b", "cough"), ("c", "rash")]
    assert len(scored) == 3
    answer_all(sitting(project))
    assert [row for row in decided(project) if row[0] != "b"] == [
        ("a", "rash", "rejected"),
        ("c", "rash", "confirmed"),
        ("c", "rash", "rejected"),
    ]


def test_last_months_unlikely_cases_wait_until_the_new_notes_are_scored(tmp_path):
    project = project_of(tmp_path, ("a", BLEED), ("b", "He has a cough."))
    sitting(project).decide(True)
    add_notes(project, ("c", RASH))
    review = Review(subject_of(project), "me", 0)
    review.poll()
    assert review.visit is None
    searched(project)
    review.poll()
    assert review.visit.note.patient == "c"


def test_a_known_event_is_counted_without_its_degree_or_site(tmp_path):
    names = subject_of(project_of(tmp_path, ("a", RASH))).names
    said = ["Severe myalgia in both thighs", "rise in zorbin"]
    assert [names.event(words).shown for words in said] == ["myalgia", "rise in zorbin"]


def test_a_verdict_outlasts_an_amendment_and_the_cache(tmp_path):
    project = project_of(tmp_path, ("a", f"{RASH} He is well. He goes home."))
    answer_all(sitting(project))
    amended = "He developed a mild rash after amoxicillin. He is well. He goes home."
    import_documents(project, [Document("note-1", amended, group="a")])
    for path in (tmp_path / "cache").glob("cases-*/*.json"):
        path.write_text("{cut off")
    assert open_cases(project) == []
    assert decided(project) == [("a", "rash", "confirmed")]


def test_rejections_push_the_like_down_the_queue(tmp_path):
    form = "The form lists nausea and the drug morphine."
    project = project_of(
        tmp_path, *((f"form-{n}", form) for n in range(6)), ("z", "Vomiting on morphine.")
    )
    review = sitting(project)
    review.queue.cases.sort(key=lambda case: case.patient)
    review.switch_patients()
    before = {case.patient: case.chance for case in review.queue.cases}
    for _ in range(3):
        review.decide(False)
    after = {case.patient: case.chance for case in searched(project).cases()}
    assert after["form-5"] / before["form-5"] < 0.9 * after["z"] / before["z"]


def test_undo_and_a_change_of_mind(tmp_path):
    project = project_of(tmp_path, ("a", RASH))
    review = sitting(project)
    review.decide(True)
    review.undo()
    assert (review.visit.note.patient, decided(project)) == ("a", [])
    review.decide(True)
    later = sitting(project)
    later.look_back(1)
    later.decide(False)
    assert decided(project) == [("a", "rash", "rejected")]
    later.undo()
    assert decided(project) == [("a", "rash", "confirmed")]


def test_an_added_event_returns_to_the_case_that_it_interrupted(tmp_path):
    project = project_of(tmp_path, ("a", f"{RASH} He also felt <b>very\nodd</b> on it."))
    review = sitting(project)
    assert review.add_event(occurrences(review.visit.note, "absent words"))
    review.add_event(occurrences(review.visit.note, "Very odd"))
    review.visit.blame(["amoxicillin", "ibuprofen"])
    review.decide(True)
    assert review.visit.finding.words == "rash"
    (case,) = subject_of(project).book.cases()
    assert (case.evidence.words, case.drugs) == ("very odd", ("amoxicillin", "ibuprofen"))


def test_names_are_counted_by_concept_and_can_be_merged(tmp_path):
    project = project_of(tmp_path, ("a", BLEED), ("b", "He had hematuria due to Coumadin."))
    answer_all(review := sitting(project))

    def events():
        return [(count.name, count.cases) for count in by_event(subject_of(project).book)]

    assert [(c.name, c.cases) for c in by_drug(review.subject.book)] == [("warfarin", 2)]
    review.merge("event", "epistaxis", "hematuria")
    assert events() == [("hematuria", 2)]
    review.merge("event", "hematuria", "epistaxis")
    assert events() == [("epistaxis", 2)]
    review.merge("event", "hematuria", "")
    assert events() == [("epistaxis", 1), ("hematuria", 1)]


def test_a_merge_loses_no_confirmed_case(tmp_path):
    project = project_of(tmp_path, ("a", f"{BLEED} Then she had hematuria."))
    review = sitting(project)
    answer_all(review, lambda visit: visit.finding.words == "epistaxis")
    review.merge("event", "epistaxis", "hematuria")
    assert decided(project) == [("a", "epistaxis", "confirmed")]


def test_two_reviewers_get_different_patients(tmp_path):
    project = project_of(tmp_path, ("a", RASH), ("b", BLEED))
    first, second = sitting(project, 0), sitting(project, 1)
    assert {first.visit.note.patient, second.visit.note.patient} == {"a", "b"}


def test_a_failed_write_leaves_the_case_on_the_screen(tmp_path):
    review = sitting(project := project_of(tmp_path, ("a", RASH), ("b", BLEED)))
    visit = review.visit
    review.subject.project.db.execute("PRAGMA query_only = ON")
    with pytest.raises(sqlite3.Error):
        review.decide(True)
    assert (review.visit, decided(project)) == (visit, [])


def test_any_type_is_found_by_its_name_and_blames_no_drug(tmp_path):
    project = project_of(tmp_path, ("a", "On warfarin. Had a fall."), types=["Fall", "Drug"])
    with pytest.raises(AlnerError, match="--type"):
        subject_of(project)
    review = sitting(project, label="Fall")
    assert (review.visit.offered, review.visit.blamed) == (["warfarin"], [])
    review.decide(True)
    assert decided(project) == [("a", "fall", "confirmed")]


def test_labels_lead_the_queue_but_the_test_splits_do_not(tmp_path):
    project = Project.create(tmp_path, ["ADE"], {"learner": "features"})
    import_documents(project, [marked("a", "Felt {ADE|jittery} on it. A rash from nettles.")])
    import_documents(project, [marked("t", "We saw {ADE|zoomies} today.")], "test")
    cases = searched(project).cases()
    assert [(case.patient, case.evidence.words) for case in cases if case.chance == 1] == [
        ("a", "jittery")
    ]
    assert ("a", "rash") not in open_cases(project)


def test_a_labellers_correction_of_the_context_stands(tmp_path):
    text = "Never had such a {ADE|rash} before this amoxicillin."
    project = Project.create(tmp_path, ["ADE"], SETTINGS)
    import_documents(project, [marked("a", text)])
    assert open_cases(project) == []
    corrected = Label(1, "settle", "labeller", marked("a", text).spans)
    append_label(project.db, corrected, project.types())
    assert open_cases(project) == [("a", "rash")]


def test_an_event_ranks_by_how_plainly_its_note_blames_a_drug(tmp_path):
    project = project_of(
        tmp_path,
        ("none", "He has a rash."),
        ("far", "He has a rash. He slept well. He takes warfarin."),
        ("stopped", "He has a rash due to warfarin, which was stopped."),
    )
    assert [patient for patient, _ in open_cases(project)] == ["stopped", "far", "none"]


def test_a_doubtful_span_is_guessed_whole():
    sentence = Sentence(0, "A macular hole and fever , then rest .")
    begins, insides = np.full((2, 9), 1e-3)
    begins[1], insides[2], begins[4] = 0.08, 0.08, 0.04
    emissions = np.log(np.c_[1 - begins - insides, begins, insides])
    inferred = Chain(*bio_penalties(3), np.zeros(3)).infer(emissions, np.array([9]))
    (found,) = guesses(Predictions([sentence], ("ADE",), *inferred, np.zeros((1, 0))), "ADE")
    assert [sentence.text[s.start : s.end] for s, _ in found] == ["macular hole", "fever"]


def test_verdicts_teach_their_own_words_unless_held_out(tmp_path):
    project = project_of(tmp_path, ("a", "He had a rash and nausea after amoxicillin."))
    add_notes(project, ("held", BLEED), split="held-out")
    add_notes(project, ("test", "A cough from lisinopril."), split="test")
    answer_all(sitting(project), lambda visit: visit.finding.words != "nausea")
    assert len(decided(project)) == 4
    (example,) = TrainingData(project).verdicts()
    assert (example.spans, example.rejected) == ((Span(9, 13, "ADE"),), (Span(18, 24, "ADE"),))
    assert not example.offers("ADE")
    assert TrainingData(project).examples() == []


def test_a_removed_patient_leaves_no_word_behind(tmp_path):
    project = project_of(
        tmp_path, ("a", "Mr Quillfeather had a rash on amoxicillin."), ("b", BLEED)
    )
    answer_all(sitting(project))
    remove(project, "a", is_patient=True)
    assert not any(b"Quillfeather" in p.read_bytes() for p in tmp_path.rglob("*") if p.is_file())
    assert decided(project) == [("b", "epistaxis", "confirmed")]
