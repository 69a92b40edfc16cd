import json
from dataclasses import replace
from itertools import islice

import pytest
from pytest import approx

from alner_tui.active.strategies import meta_model, rehearsal
from alner_tui.active.strategies.meta_model import fit, m_optimal
from alner_tui.config import Settings
from alner_tui.errors import AlnerError
from alner_tui.evaluation.records import Diagnostics
from alner_tui.text import Example, Sentence, Span
from tests.candidates import Reading, SetModel, candidates

SURE, UNSURE = [1, 0, 0, 0, 0], [0.5, 0.5, 0, 0, 0]
LEANING = [0.9, 0.1, 0, 0, 0]


def example(n):
    """Odd ones are hard: the model is unsure of them, and only they teach it anything."""
    return Example(Sentence(n, ["easy", "hard"][n % 2], group=str(n // 3)), (Span(0, 4, "ADE"),))


class Counting:
    """A learner whose score is 0.001 for each hard sentence, and 0.01 for each training."""

    continues = False

    def __init__(self):
        self.trainings = []

    def fit(self, training):
        self.trainings.append(training)
        model = SetModel({"easy": Reading([LEANING]), "hard": Reading([UNSURE])})
        model.depth = training.start.depth + 1 if training.start else 1
        model.f1 = 0.001 * sum(e.sentence.id % 2 for e in training.examples) + 0.01 * model.depth
        return model


@pytest.fixture
def ask(monkeypatch):
    for module in (rehearsal, meta_model):
        monkeypatch.setattr(module, "micro_f1", lambda model, examples: model.f1)
    monkeypatch.setattr(meta_model, "_TREES", 20)

    def ask(labelled=range(100), options=None, **fields):
        learner, examples = Counting(), [example(n) for n in labelled]
        model = learner.fit(rehearsal.Training(examples, 0))
        learner.trainings.clear()
        sentences = [example(n).sentence for n in range(100, 300) if n not in labelled]
        settings = Settings(meta_model=options or {})
        pool = candidates(sentences, examples, model, learner, settings=settings, **fields)
        return pool, [sentences[pick.position].id for pick in islice(m_optimal(pool), 16)]

    return ask


def hard_rows(trial):
    return sum(value > 0 for value in trial["features"]["entropy"])


@pytest.mark.parametrize("regressor", ["forest", "xgboost"])
def test_it_learns_which_sentences_help(ask, regressor):
    if regressor == "xgboost":
        pytest.importorskip("xgboost")
    pool, picked = ask(options={"regressor": regressor})
    assert all(n % 2 for n in picked)
    assert pool.diagnostics.held_out_r2 > 0.5
    assert max(pool.diagnostics.importances, key=pool.diagnostics.importances.get) == "entropy"


def test_a_rehearsal_measures_each_batch_against_a_control(ask):
    pool, _ = ask()
    trials, split = pool.memory["rehearsed"], pool.memory["split"]
    assert len(trials) == 20
    assert [trial["gain"] for trial in trials] == approx([0.001 * hard_rows(t) for t in trials])
    checkpoint, *continued = pool.learner.trainings
    assert checkpoint.start is None
    assert len({id(training.start) for training in continued}) == 1
    trained = {e.sentence.id for training in pool.learner.trainings for e in training.examples}
    assert trained <= set(range(100)) - set(split["judge"])
    assert not {n // 3 for n in split["base"]} & {n // 3 for n in split["judge"]}


@pytest.mark.parametrize("validation", [[], [example(999)]])
def test_a_real_round_adds_its_batch(ask, validation):
    first, picked = ask(validation=validation)
    memory = json.loads(json.dumps(first.memory))
    second, _ = ask([*range(100), *picked], memory=memory, validation=validation)
    [trial] = second.memory["rounds"]
    assert hard_rows(trial) == 16
    assert trial["gain"] == approx(0.016 * 8 / 16)  # For a batch of the rehearsal's size.
    assert len(second.learner.trainings) == (0 if validation else 3)


def test_the_published_rehearsal_buys_each_batch_once(ask):
    bought = []

    def buy(sentences):
        bought.extend(sentence.id for sentence in sentences)
        return [example(sentence.id) for sentence in sentences]

    pool, _ = ask(options={"rehearsal": "pool"}, buy=buy)
    assert len(bought) == len(set(bought)) == 160
    trials = pool.memory["rehearsed"]
    hard = [sum(n % 2 for n in bought[at : at + 8]) for at in range(0, 160, 8)]
    assert [trial["gain"] for trial in trials] == approx([0.01 + 0.001 * n for n in hard])
    with pytest.raises(AlnerError, match="only a simulation"):
        ask(options={"rehearsal": "pool"})


def test_with_few_labels_it_says_that_it_cannot_rehearse(ask):
    pool, _ = ask(range(10))
    assert "too few labels" in next(m_optimal(replace(pool))).reason
    assert pool.memory == {}
    assert pool.learner.trainings == []


def test_a_rehearsal_on_the_first_few_labels_is_repeated_when_they_double(ask):
    memory, sizes = {}, []
    for count in (20, 30, 40, 80, 90):
        ask(range(count), memory=memory)
        sizes.append(len(memory["split"]["base"]))
    assert sizes == [8, 8, 16, 32, 32]


def test_the_forest_is_the_papers_and_never_sees_a_held_out_batch():
    trials = [{"features": {"x": [n, n]}, "gain": 100.0 * n * (n % 5 == 0)} for n in range(1, 11)]
    forest = fit(trials, ["x", "added later"], "forest", diagnostics := Diagnostics())
    assert (forest.n_estimators, forest.max_depth, forest.min_samples_leaf) == (300, None, 1)
    assert forest.predict([[5, 0], [10, 0]]).tolist() == [0, 0]
    assert diagnostics.held_out_r2 == approx(1 - (500**2 + 1000**2) / (2 * 250**2))
