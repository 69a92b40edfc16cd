import subprocess
import sys
from itertools import batched

import numpy as np
import pytest

from alner_tui.errors import AlnerError
from alner_tui.export.model import export_model
from alner_tui.learners import load_model
from alner_tui.learners.transformer.small import distillation
from alner_tui.store.importing import import_documents
from alner_tui.store.models import Card, files_in
from alner_tui.text import Document, Stretch
from alner_tui.text.notes import sentences_of
from alner_tui.text.sentences import SentenceMode
from alner_tui.workflows.predictor import Predictor
from alner_tui.workflows.train import train
from tests.helpers import toy_documents, toy_project


def notes(count, seed, is_labelled=False):
    """Of two sentences each, of which one in ten has an event."""
    sentences, found = toy_documents(2 * count, seed), []
    for first, second in batched(sentences, 2, strict=True):
        text, shift = f"{first.text} {second.text}", len(first.text) + 1
        labels = (*first.spans, *(s.shifted(shift) for s in second.spans)), (Stretch(0, len(text)),)
        found.append(Document(f"{seed}-{first.id}", text, *labels * is_labelled))
    return found


def flags(encoder):
    options = {"encoder": str(encoder), "learning_rate": 1e-2, "epochs": 20}
    return {f"transformer.{name}": value for name, value in options.items()}


@pytest.fixture(scope="module")
def exports(tmp_path_factory, tiny_encoder):
    folder = tmp_path_factory.mktemp("distil")
    project = toy_project(folder / "project", notes(150, 5, True), notes(30, 6, True))
    import_documents(project, notes(1_200, 7), "train", SentenceMode.RECORD)
    train(project, flags(tiny_encoder))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(distillation, "_MOST_STEPS", 120)
        patch.setattr(distillation, "_WORDS_A_STEP", 300)
        export_model(project, folder / "full")
        export_model(project, folder / "fast", fast=True)
    return folder


def test_a_first_pass_reads_less_and_changes_no_mention(exports):
    full, quick = Predictor(exports / "full"), Predictor(exports / "full", None, ["ADE"])
    assert list(full.card.first_pass) == ["ADE"]  # Drug is common.
    assert "first pass" in quick.notice
    assert full.notice is None
    unseen = notes(200, 8)
    exact = [[m for m in own if m.label == "ADE"] for own in full.mentions(unseen)]
    found = quick.mentions(unseen)
    assert all(own in ([], wanted) for own, wanted in zip(found, exact, strict=True))
    assert sum(map(bool, found)) >= 0.9 * sum(map(bool, exact)) > 10
    assert all(mention.drugs for own in found for mention in own)
    assert len(quick._cached._known) < 0.6 * len(full._cached._known)
    assert quick.mentions([Document("empty", "")]) == [[]]


def test_a_type_with_no_first_pass_has_everything_read(exports):
    both, unseen = Predictor(exports / "full", None, ["ADE", "Drug"]), notes(30, 8)
    assert both.notice is None
    assert both.mentions(unseen) == Predictor(exports / "full").mentions(unseen)


def test_a_small_model_has_scores_of_its_own_and_needs_no_encoder(exports):
    card = Card.read(fast := exports / "fast")
    assert min(card.agreement.values()) > 0.9
    assert card.scores.types["micro"].f1 > 0.9
    assert "imitates" in (fast / "README.md").read_text("utf-8")
    assert not any(name.startswith("encoder") for name in files_in(fast))
    probe = (
        f"import sys; from alner_tui import api; model = api.load_model({str(fast)!r});"
        "print(*(m.text for m in model.predict('Started heparin on day 3.')),"
        " 'transformers' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "heparin False\n"


def test_a_small_model_says_which_wanted_types_it_imitates_badly(exports):
    every, drugs = Predictor(exports / "fast"), Predictor(exports / "fast", None, ["Drug"])
    assert every.notice is None
    every.card.agreement["ADE"] = drugs.card.agreement["ADE"] = 0.4
    assert "ADE" in every.notice
    assert drugs.notice is None


def test_a_small_models_neighbours_in_a_batch_do_not_reach_it(exports):
    small = load_model(exports / "fast")
    text = [sentences_of(note)[0] for note in ("Developed rash", "after heparin", "dry cough.")]
    together = small.predict(text)
    for row, sentence in enumerate(text):
        alone = small.predict([sentence]).marginals
        np.testing.assert_allclose(alone, together.marginals[together.words_of(row)], atol=1e-5)


@pytest.mark.parametrize(("learner", "said"), [("features", "already"), ("transformer", "words")])
def test_fast_is_refused_where_it_cannot_help(tmp_path, tiny_encoder, learner, said):
    project = toy_project(tmp_path / "project")
    train(project, flags(tiny_encoder) | {"learner": learner, "transformer.epochs": 1})
    with pytest.raises(AlnerError, match=said):
        export_model(project, tmp_path / "fast", fast=True)
    assert not (tmp_path / "fast").exists()
    assert not export_model(project, tmp_path / "full").first_pass
