import json

import pytest

from alner_tui.errors import AlnerError
from tests.formats.tools import lines, put, row, rows_of, run
from tests.helpers import ROOT

TEXT = "aspirin gave a rash"
GOLD = row("a", TEXT, (0, 7, "Drug"), (15, 19, "ADE"))


@pytest.fixture
def scores(tmp_path):
    def evaluate(gold, predicted):
        paths = (
            put(tmp_path / "g.jsonl", lines(*gold)),
            put(tmp_path / "p.jsonl", lines(*predicted)),
        )
        return json.loads(run("evaluate", *paths, "--json").out)

    return evaluate


def counts(score):
    return score["tp"], score["fp"], score["fn"]


def test_scores_by_type_and_match(scores, tmp_path):
    found = scores(
        [GOLD, row(2, "x")], [row("2", "x"), row("a", TEXT, (0, 7, "Drug"), (13, 19, "ADE"))]
    )
    assert found["strict"]["micro"] == dict(tp=1, fp=1, fn=1, precision=0.5, recall=0.5, f1=0.5)  # noqa: C408
    assert counts(found["strict"]["ADE"]) == (0, 1, 1)
    assert found["lenient"]["micro"]["f1"] == 1
    assert "0.500" in run("evaluate", tmp_path / "g.jsonl", tmp_path / "p.jsonl").out


def test_nothing_is_scored_where_the_gold_was_not_read(scores):
    gold = [
        row("a", TEXT, (0, 7, "Drug"), labelled=[{"start": 0, "end": 12, "types": ["Drug"]}]),
        {"id": "b", "text": TEXT},
    ]
    spans = (0, 7, "Drug"), (8, 12, "Drug"), (8, 12, "ADE"), (15, 19, "Drug")
    found = scores(gold, [row(name, TEXT, *spans) for name in "ab"])
    assert {label: counts(score) for label, score in found["strict"].items()} == {
        "Drug": (1, 1, 0),
        "micro": (1, 1, 0),
    }


@pytest.mark.parametrize(
    ("gold", "predicted", "message"),
    [
        ([GOLD, row("b", "x")], [GOLD], "line 2: The id 'b' is missing from the predictions"),
        ([GOLD], [GOLD, row("b", "x")], "line 2: The id 'b' is missing from the gold"),
        ([GOLD], [row("a", "x")], "different text"),
        ([GOLD], [GOLD, row("a", TEXT)], "another record"),
        ([{"id": "a", "text": TEXT}], [GOLD], "no labels"),
    ],
)
def test_files_that_do_not_match_are_refused(scores, gold, predicted, message):
    with pytest.raises(AlnerError, match=message):
        scores(gold, predicted)


def test_files_without_ids_are_joined_on_their_text(tmp_path):
    gold = put(tmp_path / "gold.conll", "rash B-ADE\n\nrash O\n\nfine O\n")
    found = put(tmp_path / "found.conll", "fine O\n\nrash B-ADE\n\nrash B-ADE\n")
    assert counts(json.loads(run("evaluate", gold, found, "--json").out)["strict"]["ADE"]) == (
        1,
        1,
        0,
    )


def test_the_counts_are_those_of_the_n2c2_scorer(scores):
    for case in rows_of(ROOT / "tests/n2c2-scorer-cases.jsonl"):
        found = scores(*([{"text": case["text"], "spans": case[s]}] for s in ("gold", "predicted")))
        for match in ("strict", "lenient"):
            assert counts(found[match]["micro"]) == counts(case[match]), case["id"]
