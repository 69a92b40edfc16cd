import subprocess
import sys
from functools import partial

import numpy as np
import pytest

from alner_tui import api
from alner_tui.workflows.own_strategy import strategy_name
from tests.helpers import toy_project

SMALL = {"learner": "features", "initial": 30, "batch": 10, "rounds": 1}


def test_train_export_and_predict(tmp_path):
    toy_project(tmp_path / "project")
    trained = api.train(tmp_path / "project", learner="features", features={"groups": "A"})
    assert api.export_model(tmp_path / "project", tmp_path / "model").options["groups"] == "A"
    model = api.load_model(str(tmp_path / "model"))
    note = "Plan:\r\nVitals stable. Started warfarin on day 2."
    (mention,) = model.predict(note)
    assert (mention.label, mention.text, mention.section) == ("Drug", "warfarin", "Plan")
    assert note[mention.start : mention.end] == "warfarin"
    assert "warfarin" not in repr(mention)
    assert list(trained.predict_many(iter(["", note]))) == [[], [mention]]
    with pytest.raises(api.AlnerError, match="Text 2: This is a float"):
        list(model.predict_many([note, float("nan")]))


def notebook(cell):
    namespace = {"__name__": "notebook", "np": np}
    exec(cell, namespace)
    return namespace["mine"]


def test_an_edited_strategy_is_run_again(tmp_path):
    toy_project(tmp_path)
    cell = "def mine(pool): return {}np.array([len(s.words) for s in pool.sentences])"
    longest, again, shortest = (
        api.simulate(tmp_path, ["random", notebook(cell.format(sign))], **SMALL)
        for sign in ("", "", "-")
    )
    assert again == longest
    assert longest[0]["strategy"] == "random"
    assert longest[-1]["strategy"].startswith("mine@")
    assert longest[-1]["tokens"] > shortest[-1]["tokens"]


@pytest.mark.parametrize(
    "cell",
    [
        "def mine(pool): return {}",
        "def mine(pool, weight={}): return weight",
        "W = {{'ADE': np.full(5000, {})}}\ndef mine(pool): return [W[k] for k in pool]",
        "def helper(): return {} + helper()\ndef mine(pool): return np.log(helper())",
        "def make(w): return lambda pool: w\nmine = make({})",
        "from numpy import log\nfrom math import exp\ndef mine(pool): return log(exp({}))",
    ],
)
def test_a_name_follows_what_the_function_uses(cell):
    first, same, other = (strategy_name(notebook(cell.format(n))) for n in (1, 1, 2))
    assert first == same != other


def test_what_cannot_be_looked_into_is_never_reused():
    mine = notebook("class A: pass\na = A()\ndef mine(pool): return a.weight")
    assert strategy_name(mine) != strategy_name(mine)
    plain = notebook("def mine(pool, weight): return weight")
    assert strategy_name(partial(plain, weight=1)) != strategy_name(partial(plain, weight=2))


def test_importing_it_loads_no_learner():
    code = "import sys, alner_tui.api; print({'torch', 'sklearn', 'textual'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
