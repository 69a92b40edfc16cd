import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from alner_tui.errors import AlnerError
from alner_tui.evaluation.cross_validation import five_by_two, folds
from alner_tui.text import Example, Sentence


def in_groups(groups):
    return [Example(Sentence(n, "text", group=str(group)), ()) for n, group in enumerate(groups)]


def test_dietterichs_statistic():
    # Each halving's s² is (a - b)² / 2: 2, 0, 8, 2 and 8, with a mean of 4. So t = 5 / 2.
    differences = [5, 3, 1, 1, 0, 4, 2, 0, -1, 3]
    t, p = five_by_two([10 + d for d in differences], [10] * 10)
    assert t == approx(2.5)
    assert p == approx(0.0545, abs=1e-4)  # With 5 degrees of freedom, 2.571 gives 0.05.


def test_scores_that_never_vary():
    assert five_by_two([1] * 10, [1] * 10) == (0, 1)
    assert five_by_two([0] * 10, [1] * 10).p_value == 0


@given(st.lists(st.integers(0, 8), max_size=40).filter(lambda groups: len(set(groups)) > 1))
def test_halves_cover_the_examples_and_cut_no_group(groups):
    examples = in_groups(groups)
    pairs = list(folds(examples))
    assert len(pairs) == 10
    assert pairs[1::2] == [(second, first) for first, second in pairs[::2]]
    for training, test in pairs:
        assert training and test
        assert len(training) + len(test) == len(examples)
        assert not {e.sentence.group for e in training} & {e.sentence.group for e in test}


def test_one_group_cannot_be_halved():
    with pytest.raises(AlnerError, match="two groups"):
        next(folds(in_groups([1, 1])))
