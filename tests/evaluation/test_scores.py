import json

import pytest

from alner_tui.evaluation.scores import (
    MATCHES,
    Counts,
    count_spans,
    find_rare_types,
    score_table,
    tally_examples,
)
from alner_tui.text import Example, Sentence, Span
from tests.helpers import ROOT


def test_the_counts_are_those_of_the_n2c2_scorer():
    cases = list(
        map(json.loads, (ROOT / "tests/n2c2-scorer-cases.jsonl").read_bytes().splitlines())
    )
    assert len(cases) == 300
    for case in cases:
        gold, predicted = ([Span(**span) for span in case[side]] for side in ("gold", "predicted"))
        for match in MATCHES:
            total = sum(count_spans(gold, predicted, match).values(), Counts())
            assert total == Counts(**case[match]), case["id"]


def test_a_second_match_of_one_gold_span_is_dropped():
    gold, predicted = [Span(0, 10, "A")], [Span(0, 3, "A"), Span(5, 9, "A"), Span(10, 12, "A")]
    assert count_spans(gold, predicted, "lenient") == {"A": Counts(1, 1, 0)}
    assert count_spans(gold, predicted, "strict") == {"A": Counts(0, 3, 1)}


def test_means_take_only_the_types_that_the_gold_holds():
    table = score_table({"A": Counts(3, 1, 1), "B": Counts(1, 0, 2), "C": Counts(0, 2, 0)}, "BC")
    assert table["micro"].f1 == pytest.approx(8 / 14)
    assert table["macro"].f1 == pytest.approx((0.75 + 0.5) / 2)
    assert table["rare"].f1 == 0.5


def test_a_span_across_sentences_counts_once_and_an_unoffered_type_never():
    first = Example(Sentence(1, "renal.", "d", 0), (Span(0, 14, "A"),), frozenset("A"))
    second = Example(Sentence(2, "failure", "d", 7), (Span(-7, 7, "A"),), frozenset("A"))
    predicted = [[Span(0, 5, "A")], [Span(0, 7, "A"), Span(0, 2, "B")]]
    assert tally_examples([first, second], predicted)["lenient"] == {"A": Counts(1, 0, 0)}


def test_rare_types_have_under_half_an_even_share():
    spans = tuple(Span(0, 1, label) for label in "A" * 20 + "B" * 9 + "C" * 2)
    assert find_rare_types([Example(Sentence(1, "x"), spans)], "ABCD") == ("C", "D")
