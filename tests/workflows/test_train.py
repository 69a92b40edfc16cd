import json
from dataclasses import replace

import pytest

from alner_tui.errors import AlnerError
from alner_tui.export.model import export_model
from alner_tui.lexicon import starter_lexicon
from alner_tui.store import Project
from alner_tui.store.importing import import_documents
from alner_tui.store.labels import CHECK, Label, append_label
from alner_tui.store.models import current_model, files_in
from alner_tui.store.sample import freeze_sample, read_sample
from alner_tui.store.sentences import read_sentences
from alner_tui.store.types import rename_type
from alner_tui.text import Document
from alner_tui.text.sentences import SentenceMode
from alner_tui.workflows import train as training
from alner_tui.workflows.train import train
from tests.helpers import alner, marked, toy_documents, toy_project

FEATURES = {"learner": "features"}


@pytest.fixture
def project(tmp_path):
    return toy_project(tmp_path / "project")


def test_test_labels_reach_the_scores_and_not_the_model(tmp_path, project):
    other = toy_project(tmp_path / "other", test=[marked("t", "{ADE|Vitals} stable.")])
    first, second = train(project, FEATURES), train(other, FEATURES)
    assert first.scores.types["micro"].f1 > 0.9
    assert second.scores.types["micro"].f1 == 0
    assert first.files == second.files


def test_without_a_random_sample_there_are_no_scores(tmp_path):
    project = Project.create(tmp_path)
    with pytest.raises(AlnerError, match="no labelled spans"):
        train(project, FEATURES)
    import_documents(project, toy_documents(30))
    assert "no scores" in alner("train", "-p", tmp_path, "--learner", "features").stdout


def test_a_held_out_sample_scores_and_never_trains(tmp_path):
    project = Project.create(tmp_path, ["Drug", "ADE"], {"labelling": {"held_out_share": 0.3}})
    gold = {document.id: document for document in toy_documents(200)}
    import_documents(project, (Document(d.id, d.text) for d in gold.values()))
    freeze_sample(project, starter_lexicon(["ADE"]))
    for sentence in read_sentences(project):
        label = Label(sentence.id, "accept", "first", gold[sentence.document].spans)
        append_label(project.db, replace(label, origin=CHECK), project.types())
    card = train(project, FEATURES)
    assert card.sentences == len(list(read_sentences(project, held_out=False))) < 200
    assert card.scores.source == "held-out"
    assert 30 < card.scores.sentences <= len(read_sample(project.db))
    drug = card.scores.types["Drug"]
    assert drug.interval[0] < drug.f1 <= drug.interval[1]
    assert card.scores.types["ADE"] is None
    export_model(project, tmp_path / "out")
    assert "too few to say" in (tmp_path / "out" / "README.md").read_text("utf-8")


def test_a_busy_engine_or_a_failed_save_leaves_the_last_model(project, monkeypatch):
    train(project, FEATURES)
    before = current_model(project)
    with Project(project.root).lock("engine"), pytest.raises(AlnerError, match="labeller's engine"):
        train(project, FEATURES)

    def fail(model, folder, **options):
        (folder / "half").touch()
        raise OSError

    monkeypatch.setattr(training, "save_model", fail)
    with pytest.raises(OSError):
        train(project, FEATURES)
    assert current_model(project) == before
    assert list(before.folder.parent.glob("trained-*")) == [before.folder]


def test_export_never_passes_off_a_stale_model(tmp_path, project):
    train(project, FEATURES)
    rename_type(project.db, "ADE", "Event")
    export = ("export", "model", "-p", project.root, "-o", tmp_path / "out")
    assert "types changed" in alner(*export, "--stale").stderr
    assert "had changed" in (tmp_path / "out" / "README.md").read_text("utf-8")
    assert "trained again" in alner(*export).stderr
    card = json.loads((tmp_path / "out" / "card.json").read_bytes())
    assert (card["learner"], card["stale"], [*card["spans"]]) == (
        "features",
        False,
        ["Drug", "Event"],
    )


def test_new_test_labels_are_scored_without_training(tmp_path, project):
    trained = train(project, FEATURES)
    before = current_model(project)
    import_documents(project, [marked("more", "On {Drug|heparin}.")], "test")
    assert export_model(project, tmp_path / "out").scores.sentences == trained.scores.sentences + 1
    assert current_model(project) == before


def test_export_replaces_nothing_but_an_export(tmp_path, project):
    train(project, FEATURES)
    export_model(project, out := tmp_path / "out")
    (out / "mine.txt").write_text("kept")
    for folder in (out, out / "mine.txt", project.root, current_model(project).folder):
        with pytest.raises(AlnerError, match=r"new or empty|model.s folder|own files"):
            export_model(project, folder)
    assert "mine.txt" in files_in(out)


@pytest.mark.parametrize("mode", SentenceMode)
def test_the_card_knows_how_sentences_were_cut(tmp_path, mode):
    project = Project.create(tmp_path)
    import_documents(project, [marked("a", "On {Drug|heparin}. Well.\n\nHome.")], "train", mode)
    splitting = train(project, FEATURES).splitting
    assert splitting.mode_for("Short. Note.") == mode
    assert splitting.mode_for("A long note. " * 9) != SentenceMode.RECORD
