import subprocess
import sys
from dataclasses import replace

import numpy as np
import pycrfsuite
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alner_tui.config import Settings
from alner_tui.errors import AlnerError
from alner_tui.learners import Resources, Training, create_learner, load_model, save_model
from alner_tui.learners.features.attributes import Text
from alner_tui.learners.features.learner import _design
from alner_tui.learners.features.tagger import part_of_speech
from alner_tui.lexicon import Lexicon
from alner_tui.text import Example, Sentence, Span, bio
from tests.helpers import ROOT, marked, toy_documents

EVERY_GROUP = "ABCDGHJKLM"


def examples_of(documents):
    return [Example(Sentence(n, d.text), d.spans) for n, d in enumerate(documents)]


def learner_for(examples, lexicon=None, cache=None, **features):
    settings = Settings(learner="features", features=features)
    text = [example.sentence for example in examples]
    return create_learner(Resources(settings, lexicon or Lexicon(), text, cache))


def found(model, text):
    spans = model.predict([Sentence(0, text)]).spans[0]
    return [(span.label, text[span.start : span.end]) for span in spans]


TOY = examples_of(toy_documents(700))
SENTENCES = [example.sentence for example in TOY[600:]]


@pytest.fixture(scope="module")
def model():
    learner = learner_for(TOY, Lexicon.of([("ADE", "dry cough")]), groups=EVERY_GROUP)
    return learner.fit(Training(TOY[:150], 0))


def test_it_learns_the_toy_corpus(model):
    assert model.types == ("ADE", "Drug")
    assert model.predict(SENTENCES).spans == [list(example.spans) for example in TOY[600:]]


@pytest.mark.parametrize("letter", EVERY_GROUP)
def test_each_group_alone_adds_attributes(model, letter):
    words = [sentence.words for sentence in SENTENCES]
    attributes, _ = _design(Text(words, replace(model.extractor, groups=letter)))
    assert len(attributes) > 2  # The bias is one.


def test_arrays_give_the_marginals_of_crfsuite(tmp_path):
    learner = learner_for(TOY[:80], groups="A", l1=0, l2=0.01, iterations=30, entity_bias=0)
    tagged = [bio.tag(example, ("ADE", "Drug")) for example in TOY[:80]]
    text = Text([sentence.words for sentence in tagged], learner.extractor)
    design = _design(text)[1].tolil()
    rows = (
        dict(zip(map(str, r), d, strict=True))
        for r, d in zip(design.rows, design.data, strict=True)
    )
    items = [[next(rows) for _ in sentence.words] for sentence in tagged]
    options = {"c2": 0.01, "max_iterations": 30, "feature.possible_transitions": True}
    trainer, tagger = pycrfsuite.Trainer("lbfgs", options, verbose=False), pycrfsuite.Tagger()
    for sentence, words in zip(tagged, items, strict=True):
        trainer.append(words, list(map(str, sentence.tags)))
    trainer.train(str(tmp_path / "model"))
    tagger.open(str(tmp_path / "model"))
    ours = learner.fit(Training(TOY[:80], 0)).predict([e.sentence for e in TOY[:80]])
    for row, words in enumerate(items):
        assert list(map(int, tagger.tag(words))) == ours.tags[ours.words_of(row)].tolist()
        theirs = [[tagger.marginal(str(tag), at) for tag in range(4)] for at in range(len(words))]
        # CRFsuite leaves a little probability on the paths that BIO forbids.
        assert ours.marginals[ours.words_of(row), :4] == pytest.approx(np.array(theirs), abs=0.01)


def test_a_saved_model_predicts_the_same_and_quotes_nothing(model, tmp_path):
    save_model(model, tmp_path)
    before, after = model.predict(SENTENCES), load_model(tmp_path).predict(SENTENCES)
    for name in ("tags", "marginals", "log_probability", "embeddings"):
        assert np.array_equal(getattr(before, name), getattr(after, name))
    for path in tmp_path.glob("*.npz"):
        with np.load(path) as arrays:
            assert all(arrays[name].dtype.kind in "uif" for name in arrays if name != "labels")
    (tmp_path / "crf.npz").write_bytes(b"cut off")
    with pytest.raises(AlnerError, match="damaged"):
        load_model(tmp_path)


@given(st.lists(st.text(min_size=1).filter(str.strip), max_size=4))
def test_a_sentence_is_scored_the_same_beside_any_others(model, texts):
    others = [s for text in texts if (s := Sentence(0, text)).tokens]
    alone = model.predict(SENTENCES[:1])
    among = model.predict([*others, SENTENCES[0], *others])
    assert among.marginals[among.words_of(len(others))] == pytest.approx(alone.marginals, abs=1e-5)
    assert among.marginals.sum(axis=1) == pytest.approx(1, abs=1e-4)


def test_a_type_that_was_not_on_offer_is_no_negative():
    early = [
        replace(e, spans=tuple(s for s in e.spans if s.label == "Drug"), types=frozenset({"Drug"}))
        for e in TOY[:500]
    ]
    learner, text = learner_for([]), "Developed rash after heparin on day 3."
    partial = learner.fit(Training([*early, *TOY[500:600]], 0))
    assert found(partial, text) == [("ADE", "rash"), ("Drug", "heparin")]
    as_negatives = learner.fit(Training([replace(e, types=None) for e in early] + TOY[500:600], 0))
    assert found(as_negatives, text) == [("Drug", "heparin")]


@pytest.mark.parametrize("examples", [[], [Example(Sentence(0, "Vitals stable."), ())]])
def test_with_no_spans_it_predicts_none(examples, tmp_path):
    save_model(learner_for(examples, groups=EVERY_GROUP).fit(Training(examples, 0)), tmp_path)
    model = load_model(tmp_path)
    assert model.types == ()
    assert model.predict(SENTENCES[:2]).spans == [[], []]
    assert model.predict([]).embeddings.shape == (0, 130)


def test_it_trains_on_one_word_and_on_spans_inside_a_word():
    one = [Example(Sentence(0, "aspirin"), (Span(0, 7, "Drug"),))]
    assert found(learner_for(one).fit(Training(one, 0)), "aspirin") == [("Drug", "aspirin")]
    joined = examples_of([marked("a", "gave {Drug|metformin}{Strength|500mg} today")] * 3)
    model = learner_for(joined).fit(Training(joined, 0))
    assert found(model, "gave metformin500mg today") == [
        ("Drug", "metformin"),
        ("Strength", "500mg"),
    ]


def test_the_end_of_a_long_sentence_is_learnt():
    long = examples_of([marked("a", "stable " * 700 + "{Drug|warfarin}")])
    model = learner_for([]).fit(Training(long, 0))
    assert found(model, long[0].sentence.text) == [("Drug", "warfarin")]


def test_the_lexicon_finds_words_that_training_never_had():
    terms = Lexicon.of(
        ("Drug", term) for term in ("aspirin", "heparin", "folic acid", "zinc oxide")
    )
    texts = ["on {Drug|aspirin} now", "on {Drug|folic acid} now", "on the ward now", "on leave now"]
    examples = examples_of([marked("a", text) for text in texts])
    model = learner_for([], terms, groups="C").fit(Training(examples, 0))
    assert found(model, "heparin and zinc oxide") == [("Drug", "heparin"), ("Drug", "zinc oxide")]


def test_parts_of_speech_are_those_of_textblob():
    from textblob.en import parser

    words = ["took", "Patients", "warfarin", "5", "nephrotoxicly", "Zyx", ","]
    assert [part_of_speech(word) for word in words] == [parser.find_tags([w])[0][1] for w in words]
    assert part_of_speech("took") == "VBD"


def test_progress_can_stop_the_training():
    def stop(share):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        learner_for([]).fit(Training(TOY[:50], 0, progress=stop))


def test_cached_vectors_are_those_that_would_be_learnt(tmp_path):
    first = learner_for(TOY, cache=tmp_path).extractor.vectors
    [path] = tmp_path.iterdir()
    assert len(first.vocabulary) > 20
    assert np.array_equal(
        learner_for(TOY, cache=tmp_path).extractor.vectors.skip_gram, first.skip_gram
    )
    path.write_bytes(b"damaged")
    assert np.array_equal(
        learner_for(TOY, cache=tmp_path).extractor.vectors.skip_gram, first.skip_gram
    )


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_vectors_come_from_a_word2vec_file(tmp_path, ending):
    path = tmp_path / "vectors.txt"
    path.write_bytes("2 2\nAspirin 3 4\nrash 0 2\n".replace("\n", ending).encode())
    learner = learner_for([], vectors=str(path))
    rows, _ = learner.extractor.vectors.of_words(["ASPIRIN", "rash", "other"])
    assert rows[:, :2] == pytest.approx(np.array([[0.6, 0.8], [0, 1], [0, 0]]))
    path.write_text("not vectors\n")
    assert learner_for([], vectors=str(path)).device != learner.device
    with pytest.raises(AlnerError, match="not a word2vec file"):
        learner_for([], vectors=str(path)).fit(Training([], 0))
    with pytest.raises(AlnerError, match=r"features\.vectors"):
        learner_for([], vectors=str(tmp_path / "missing"))


def test_a_small_project_imports_nothing_heavy():
    script = (
        "import sys, tempfile, pathlib; from tests.helpers import toy_project\n"
        "from alner_tui.config import Settings; from alner_tui.workflows.simulate import simulate\n"
        "simulate(toy_project(pathlib.Path(tempfile.mkdtemp()) / 'p'), Settings(learner='features',"
        " strategy='lc', initial='20', batch='5', rounds=1))\n"
        "print(sorted({'torch', 'sklearn', 'textblob'} & set(sys.modules)))"
    )
    result = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, cwd=ROOT, text=True
    )
    assert result.stdout.strip() == "[]", result.stderr


def test_words_with_like_neighbours_have_like_vectors():
    vectors = learner_for(TOY).extractor.vectors
    drug, other_drug, verb = vectors.of_words(["aspirin", "heparin", "walked"])[0][:, :100]
    assert drug @ other_drug > 0.5 > drug @ verb
