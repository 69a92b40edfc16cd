"""What every strategy promises, with either learner."""

import json
from itertools import islice
from math import isfinite

import pytest

from alner_tui.active.strategies import STRATEGIES, find_strategy, meta_model, rank
from alner_tui.config import Settings
from alner_tui.errors import AlnerError
from alner_tui.learners import Resources, Training, create_learner
from alner_tui.lexicon import Lexicon
from tests.candidates import candidates, toy_examples

EXAMPLES = toy_examples(70)
LABELLED, POOL = EXAMPLES[:40], [example.sentence for example in EXAMPLES[40:]]
LEXICON = Lexicon.of([("ADE", "dry cough"), ("Drug", "aspirin")])

pytestmark = pytest.mark.parametrize("name", STRATEGIES)


@pytest.fixture(scope="module", params=["features", "transformer"])
def learnt(request):
    options = {"learner": request.param, "meta_model": {"rehearsal_batches": 5}}
    if request.param == "transformer":
        options["transformer"] = {
            "encoder": str(request.getfixturevalue("tiny_encoder")),
            "epochs": 1,
        }
    settings = Settings(**options)
    learner = create_learner(Resources(settings, LEXICON, [e.sentence for e in EXAMPLES]))
    return (
        settings,
        learner,
        {count: learner.fit(Training(LABELLED[:count], 0)) for count in (0, 40)},
    )


@pytest.fixture
def ask(name, learnt, monkeypatch):
    settings, learner, models = learnt
    monkeypatch.setattr(meta_model, "_TREES", 10)

    def ask(sentences=POOL, labelled=40, size=None):
        pool = candidates(
            sentences, LABELLED[:labelled], models[labelled], learner,
            settings=settings, lexicon=LEXICON,
        )  # fmt: skip
        picks = list(islice(rank(find_strategy(name), pool), size))
        json.dumps([pool.memory, vars(pool.diagnostics)], allow_nan=False)
        assert all(isfinite(pick.score) for pick in picks)
        return [pick.position for pick in picks]

    return ask


def test_contract(name, learnt, ask):
    if (name, learnt[0].learner) == ("u-mcd", "features"):
        for attempt in (lambda: find_strategy(name, learnt[0]), ask):
            with pytest.raises(AlnerError, match=r"no dropout.*--learner transformer"):
                attempt()
        return
    everything = ask()
    assert sorted(everything) == list(range(len(POOL))), "each once, until the pool runs out"
    assert ask(size=7) == everything[:7], "the same seed gives the same batch, at any size"
    assert ask([]) == []
    assert ask(POOL[:1]) == [0]
    assert sorted(ask([POOL[0]] * 3)) == [0, 1, 2], "repeated text"
    assert sorted(ask(labelled=0)) == list(range(len(POOL))), "no labels yet"
