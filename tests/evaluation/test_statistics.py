import pytest
from scipy import stats

from alner_tui.evaluation.statistics import estimate, paired


def test_interval_and_paired_test_are_scipys():
    first, second = [0.71, 0.69, 0.75, 0.70], [0.63, 0.66, 0.64, 0.69]
    expected = stats.ttest_rel(first, second)
    assert paired(first, second).p_value == pytest.approx(expected.pvalue)
    assert paired(first, second).interval == pytest.approx(tuple(expected.confidence_interval()))


def test_one_seed_has_no_interval_and_no_test():
    alone = estimate([0.5])
    assert (alone.mean, alone.interval, alone.p_value) == (0.5, None, None)


def test_equal_runs_do_not_differ():
    assert paired([0.5, 0.6], [0.5, 0.6]).p_value == 1
