import json
from dataclasses import replace

import numpy as np
import pytest

from alner_tui.config import Settings
from alner_tui.errors import AlnerError
from alner_tui.learners import Resources, Training, create_learner
from alner_tui.learners.starter import WEIGHTS, Starter, has_seen, map_types, read_tensors
from alner_tui.learners.transformer.context import inputs_of
from alner_tui.lexicon import Lexicon
from alner_tui.text import Example, Sentence
from alner_tui.text.passages import in_passages
from tests.helpers import DRUGS, ROOT, marked, shared, toy_documents


def learner_with(encoder, types, text=()):
    settings = Settings(transformer={"encoder": str(encoder)})
    return create_learner(Resources(settings, Lexicon(), text, None, Starter(WEIGHTS, types)))


def note(*texts, section=""):
    starts = np.cumsum([0, *(len(text) + 1 for text in texts)]).tolist()
    own = [Sentence(n, text, "note", starts[n], section) for n, text in enumerate(texts)]
    return in_passages(own, own)


def mentions(model, sentence):
    return {(sentence.text[s.start : s.end], s.label) for s in model.predict([sentence]).spans[0]}


@pytest.fixture(scope="module")
def starter(default_encoder):
    learner = learner_with(default_encoder, {"Harm": "ADE", "Medicine": "Drug"})
    return learner.fit(Training([], 0))


def test_it_marks_events_and_drugs_with_no_labels_under_the_projects_names(starter):
    [event] = note("She developed a rash after starting amoxicillin, which was stopped.")
    assert mentions(starter, event) == {("rash", "Harm"), ("amoxicillin", "Medicine")}
    assert not mentions(starter, note("He has had a rash since a hiking trip.")[0])


def test_the_neighbouring_sentences_tell_an_event_from_a_symptom(starter):
    told = "Two days later he developed acute renal failure."
    blamed = note("Vancomycin was started.", told, "The drug was withdrawn, and he recovered.")
    plain = note("He was crushed under a wall.", told, "He was moved to another hospital.")
    chances = starter.predict([blamed[1], plain[1]]).sentence_chances[:, 0]
    assert chances[0] > 0.5 > chances[1]


def test_it_yields_to_labels_that_follow_another_guideline(default_encoder):
    texts = [f"She took {{Drug|{d}}} for {n} days." for d in DRUGS if d != "insulin" for n in "23"]
    texts += [f"She took insulin for {n} days." for n in range(2, 16)]
    documents = [marked(str(n), text) for n, text in enumerate(texts)]
    examples = [Example(Sentence(n, d.text), d.spans) for n, d in enumerate(documents)]
    learner, asked = learner_with(default_encoder, {"Drug": "Drug"}), "Gave insulin and naproxen."
    before, after = (learner.fit(Training(own, 0)) for own in ([], examples))
    assert ("insulin", "Drug") in mentions(before, Sentence(0, asked))
    assert mentions(after, Sentence(0, asked)) == {("naproxen", "Drug")}


def test_another_encoder_goes_without_it(tiny_encoder):
    assert not learner_with(tiny_encoder, {"ADE": "ADE"}).starter_types


def test_a_passage_is_read_once_and_under_its_heading():
    sentences = note("Penicillin.", "Sulfa gave hives.", section="Allergies")
    [whole] = inputs_of(sentences, [s.words for s in sentences], reads_passages=True)
    assert " ".join(whole.words) == "Allergies : Penicillin . Sulfa gave hives ."
    assert [whole.words[place] for place in whole.places.values()] == [s.words for s in sentences]


def test_a_hunted_type_does_not_flood_ordinary_text(tiny_encoder):
    everything = [Example(Sentence(n, d.text), d.spans) for n, d in enumerate(toy_documents(900))]
    events = [replace(e, spans=tuple(s for s in e.spans if s.label == "ADE")) for e in everything]
    chosen, text = [e for e in events if e.spans][:20], [e.sentence for e in events]
    quiet = [e.sentence for e in events if not e.spans]
    options = {"encoder": str(tiny_encoder), "learning_rate": 1e-2, "epochs": 30}
    naive, aware = (
        create_learner(Resources(Settings(transformer=options), Lexicon(), own))
        .fit(Training(chosen, 0))
        .predict(quiet)
        for own in ([], text)
    )
    assert aware.sentence_chances.mean() < min(naive.sentence_chances.mean() / 2, 0.05)


def test_types_map_by_name_and_by_setting():
    names = ["adverse_events", "Medication", "Dosage", "Strength", "Fall", "Harm"]
    expected = {"adverse_events": "ADE", "Strength": "Dosage", "Medication": "Drug"}
    assert map_types(names, {}) == expected
    assert map_types(names, {"Harm": "ADE", "Strength": None, "Medication": None}) == {
        "Harm": "ADE",
        "Dosage": "Dosage",
    }
    with pytest.raises(AlnerError, match="ADE"):
        map_types(names, {"Harm": "AED"})


def test_the_weights_are_small_and_a_bad_file_is_named():
    assert WEIGHTS.stat().st_size < 15e6
    with pytest.raises(AlnerError, match="starter model cannot be read"):
        read_tensors(ROOT / "README.md")


def test_it_has_not_seen_the_sample_notes():
    assert not has_seen(WEIGHTS, (p.read_text("utf-8") for p in ROOT.glob("sample_data/*/*.txt")))


@pytest.mark.parametrize(
    ("part", "is_seen"),
    [
        *[("cases-extra/pool", True), ("phee/pool", True), ("chia/pool", True)],
        *[("cases/pool", False), ("cases/test", False)],
    ],
)
def test_it_knows_what_it_was_trained_on_however_that_is_wrapped(part, is_seen):
    rows = shared(f"corpora/{part}.jsonl").read_bytes().splitlines()
    texts = [json.loads(row)["text"].upper().replace(" ", "\n") for row in rows]
    assert has_seen(WEIGHTS, texts) == is_seen
