"""Verdicts reach every model that the project trains."""

import pytest

from alner_tui.learners import load_model
from alner_tui.store.importing import import_documents
from alner_tui.store.models import current_model
from alner_tui.text import Sentence
from alner_tui.workflows.cases.visit import occurrences
from alner_tui.workflows.live import LiveEngine
from alner_tui.workflows.staleness import what_changed
from alner_tui.workflows.train import train
from tests.cases.sittings import answer_all, open_cases, project_of, searched, sitting
from tests.helpers import DRUGS, toy_documents

REJECTED, CONFIRMED = "Developed nausea after {} at sea.", "The cough came back on {}."


def events(model):
    sentences = [Sentence(0, frame.format("digoxin")) for frame in (REJECTED, CONFIRMED)]
    found = zip(sentences, model.predict(sentences).spans, strict=True)
    return [own.text[s.start : s.end] for own, spans in found for s in spans if s.label == "ADE"]


def review(project):
    def is_true(visit):
        return "sea" not in visit.finding.text

    answer_all(sitting(project), is_true)


@pytest.fixture
def project(tmp_path):
    texts = [frame.format(drug) for frame in (REJECTED, CONFIRMED) for drug in DRUGS]
    project = project_of(tmp_path, *((f"p{n}", text) for n, text in enumerate(texts)))
    import_documents(project, toy_documents(60))
    return project


def test_they_make_the_model_stale_and_correct_the_next(project):
    train(project, {})
    assert events(load_model(current_model(project).folder)) == ["nausea"]
    review(project)
    assert what_changed(project)
    train(project, {})
    assert events(load_model(current_model(project).folder)) == ["cough"]
    assert not what_changed(project)


def test_the_labellers_engine_learns_from_them(project):
    review(project)
    engine = LiveEngine(project, project.settings())
    engine.step()
    assert events(engine.model) == ["cough"]


def test_they_correct_the_starter_with_no_labels(tmp_path, default_encoder):
    texts = [f"She developed nausea after {drug} at sea." for drug in DRUGS]
    texts += [f"He had epistaxis due to {drug}." for drug in DRUGS[:3]]
    project = project_of(tmp_path, *((f"p{n}", t) for n, t in enumerate(texts)), types=["ADE"])
    review(project)
    train(project, {"learner": "transformer"})
    asked = [texts[0].replace(DRUGS[0], "naproxen"), "He developed a rash after amoxicillin."]
    model = load_model(current_model(project).folder)
    spans = model.predict([Sentence(0, text) for text in asked]).spans
    assert list(map(bool, spans)) == [False, True]


def test_a_confirmed_wording_of_a_new_type_is_sought_in_every_note(tmp_path):
    notes = ("a", "Had a fall. She slipped."), ("b", "He Slipped on ice."), ("c", "Never slipped.")
    project = project_of(tmp_path, *notes, types=["Fall"], learner="transformer")
    running, review = searched(project), sitting(project)
    review.add_event(occurrences(review.visit.note, "slipped"))
    answer_all(review)
    while running.step():
        pass
    assert [case.patient for case in running.cases()] == ["b"]
    assert open_cases(project) == [("b", "Slipped")]
