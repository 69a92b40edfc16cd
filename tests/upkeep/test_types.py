import pytest

from alner_tui.errors import AlnerError
from alner_tui.store import Project
from alner_tui.store.sentences import read_examples
from tests.formats.tools import row, run
from tests.upkeep.steps import answer, bring, marks, new_project

TEXT = "Had a rash after aspirin."


@pytest.fixture
def project(tmp_path):
    project = new_project(tmp_path, "Drug", "ADE")
    bring(project, [row("a", TEXT, (6, 10, "ADE"), (17, 24, "Drug"))])
    bring(project, [{"id": "b", "text": "Felt nausea."}, {"id": "c", "text": "Had a fall."}])
    answer(project, "nausea")
    return project


@pytest.mark.parametrize("names", [("Harm", "ADE"), ("ADE", "Harm")])
def test_merging_with_an_unused_type_changes_no_label(project, names):
    before = [(e.sentence.id, len(e.spans), e.types) for e in read_examples(Project(project))]
    run("types", "add", "Harm", "-p", project)
    run("types", "merge", *names, "-p", project)
    after = [(e.sentence.id, len(e.spans), e.types) for e in read_examples(Project(project))]
    assert before == after == [(1, 2, None), (2, 1, None)]


def test_merging_a_used_type_keeps_the_earlier_labels_too(project):
    run("types", "add", "Harm", "-p", project)
    answer(project, "fall", "Harm")
    run("types", "merge", "Harm", "ADE", "-p", project)
    assert [example.types for example in read_examples(Project(project))] == [None] * 3
    assert marks(project)["c"] == [("ADE", "fall")]


def test_a_removed_type_comes_back_with_its_spans_and_no_new_negatives(project):
    assert "1 spans" in run("types", "remove", "Drug", "-p", project).out
    assert marks(project)["a"] == [("ADE", "rash")]
    answer(project, "fall")
    run("types", "add", "Drug", "-p", project)
    assert marks(project)["a"] == [("ADE", "rash"), ("Drug", "aspirin")]
    assert [e.offers("Drug") for e in read_examples(Project(project))] == [True, True, False]


def test_a_type_that_the_settings_name_is_not_removed(project):
    (project / "alner.yaml").write_text("rare: [ADE]\n")
    with pytest.raises(AlnerError, match="The settings name ADE"):
        run("types", "remove", "ADE", "-p", project)
