import pytest
from hypothesis import given
from hypothesis import strategies as st

from alner_tui.analysis.comparison import compare, rates, saving, shown_target
from alner_tui.analysis.curves import cost_to_reach, curves, f1_at
from alner_tui.analysis.results import Result, by_experiment
from tests.stored_runs import made_up_round, made_up_run


def result(strategy, seed, points, status="finished", **others):
    run = made_up_run(f"{strategy}{seed}", strategy, seed, status=status, **others)
    return Result(run, [made_up_round(n, *point) for n, point in enumerate(points)])


RANDOM = [(100, 0.2), (300, 0.4), (500, 0.6)]
ACTIVE = [(100, 0.2), (300, 0.6), (700, 0.8)]


def test_strategies_are_read_at_equal_cost_and_not_at_equal_rounds():
    best, baseline = compare([result("random", 0, RANDOM), result("lc", 0, ACTIVE)])
    assert (best.strategy, best.budget, baseline.gain) == ("lc", 500, None)
    assert (best.f1.mean, best.gain.mean, best.saving.mean) == pytest.approx((0.7, 0.1, 0.4))


def test_each_axis_has_its_own_budget():
    runs = [result("random", 0, RANDOM), result("lc", 0, ACTIVE)]
    budgets = [compare(runs, axis=axis)[0].budget for axis in ("sentences", "spans", "minutes")]
    assert budgets == [50, 25, 5]


def test_only_the_seeds_that_random_has_are_paired():
    runs = [result("random", 1, RANDOM), result("lc", 0, RANDOM), result("lc", 1, ACTIVE)]
    best = compare(runs)[0]
    assert len(best.f1.values) == 2
    assert best.gain.values == pytest.approx((0.1,))


def test_a_run_under_way_does_not_cut_finished_ones_short():
    runs = [
        result("random", 0, RANDOM),
        result("lc", 0, ACTIVE),
        result("lc", 1, ACTIVE[:1], "running"),
        result("mnlp", 0, ACTIVE[:2], "stopped"),
    ]
    read_at = [(standing.strategy, standing.budget) for standing in compare(runs)]
    assert read_at == [("lc", 500), ("random", 500), ("mnlp", 300)]
    assert [len(step.f1.values) for step in curves(runs)["lc"]] == [1, 1, 1]


def test_a_worse_strategy_has_a_negative_saving():
    assert saving(RANDOM, ACTIVE) == pytest.approx(1 - 500 / 300)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_a_curve_reaches_its_own_last_score_and_saves_nothing_over_itself(scores):
    points = [(100.0 * (n + 1), score) for n, score in enumerate(scores)]
    assert f1_at(points, cost_to_reach(points, scores[-1])) >= scores[-1] - 1e-9
    assert saving(points, points) == 0


def test_rates_say_how_many_seeds_reached_the_target():
    runs = [result("lc", 0, ACTIVE, target=0.7), result("lc", 1, RANDOM, target=0.7)]
    own = rates(runs)["lc"]
    assert (own.seeds, own.reached, own.tar.mean) == (2, 1, 0.7)
    assert rates(runs, 0.99)["lc"].tar is None


def test_without_a_target_the_rates_shown_are_for_what_random_reached():
    assert shown_target([result("random", 0, RANDOM), result("lc", 0, ACTIVE)])[0] == 0.6
    assert shown_target([result("lc", 0, ACTIVE)]) is None


def test_experiments_are_kept_apart():
    runs = [result("random", 0, RANDOM, experiment="old"), result("lc", 0, ACTIVE)]
    assert [compare(own)[0].gain for own in by_experiment(runs).values()] == [None, None]
