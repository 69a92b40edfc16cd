import subprocess
import sys
from functools import partial

import numpy as np
import pytest

from alner_tui import api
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
    found = model.predict("Started warfarin on day 2. Developed rash after heparin on day 3.")
    assert [m.drugs[:1] for m in found] == [(), ("heparin",), ()]
    assert list(trained.predict_many(iter(["", note]))) == [[], [mention]]
    assert list(model.predict_many([float("nan"), note, None])) == [[], [mention], []]
    with pytest.raises(api.AlnerError, match="Text 2: This is a float"):
        list(model.predict_many([note, 1.5]))
    with pytest.raises(api.AlnerError, match="given a DataFrame"):
        model.predict_many(type("DataFrame", (list,), {"columns": ["text"]})(["text"]))


def test_context_needs_no_model_and_checks_its_offsets():
    note = "No evidence of GI bleed. Has a rash."
    assert api.context(note, [(15, 23), (31, 35)]) == [{"negated": True}, {}]
    assert api.context_cues(note, np.array([[15, 23]])) == [{"negated": "No evidence of"}]
    for bad in ((5, 99), (4, 4), (1.0, 2), 3):
        with pytest.raises(api.AlnerError, match="Span 1"):
            api.context(note, [bad])


def test_a_projects_cues_travel_with_its_model(tmp_path):
    toy_project(tmp_path / "project", settings={"learner": "features"})
    api.train(tmp_path / "project", features={"groups": "A"})
    cues = "learner: features\ncontext: {before: {uncertain: [started]}}"
    (tmp_path / "project" / "alner.yaml").write_text(cues)
    api.export_model(tmp_path / "project", tmp_path / "model")
    for folder in ("project", "model"):
        (mention,) = api.load_model(tmp_path / folder).predict("Started warfarin on day 2.")
        assert (mention.attributes, mention.cues) == ({"uncertain": True}, {"uncertain": "Started"})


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


def test_a_strategy_is_run_again_when_only_a_value_that_it_uses_has_changed(tmp_path):
    toy_project(tmp_path)
    signs = [1]

    def by_length(pool, power=1):
        return signs[0] * np.array([len(s.words) for s in pool.sentences], float) ** power

    longest = api.simulate(tmp_path, by_length, **SMALL)
    signs[0] = -1
    rows = api.simulate(tmp_path, [by_length, partial(by_length, power=-1)], **SMALL)
    shortest, inverse = {row["strategy"]: row["tokens"] for row in rows}.values()
    assert shortest < inverse == longest[-1]["tokens"]


def test_results_have_rows_for_whole_notes(tmp_path):
    toy_project(tmp_path)
    rows = api.simulate(tmp_path, "random", **SMALL)
    drug = {row["match"]: row for row in rows if row["label"] == "Drug"}
    assert drug["note"]["support"] == drug["lenient"]["support"] and drug["note"]["f1"] > 0.8


def test_importing_it_loads_no_learner():
    code = "import sys, alner_tui.api; print({'torch', 'sklearn', 'textual'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
