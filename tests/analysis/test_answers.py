import pytest
from hypothesis import given
from hypothesis import strategies as st

from alner_tui.analysis.answers import answers, go_on, improving, winner
from alner_tui.analysis.results import Result, load_results
from alner_tui.analysis.scales import cost_scale, score_scale
from alner_tui.analysis.time_left import seconds_left
from tests.helpers import toy_project
from tests.stored_runs import add_labelling, made_up_round, made_up_run

TIMES = {"training": 10, "testing": 2, "selecting": 6}


def result(scores, strategy="lc", status="finished", **others):
    rounds = [made_up_round(n, 100 * (n + 1), f1, timings=TIMES) for n, f1 in enumerate(scores)]
    return Result(made_up_run(strategy, strategy, status=status, **others), rounds)


@pytest.mark.parametrize(
    ("scores", "is_improving", "label_more"),
    [
        ([0.5], "Too early to say", "Too early to say"),
        ([0.3, 0.5, 0.7], "Yes", "Yes"),
        ([0.5, 0.8, 0.8], "Level", "Perhaps not"),
        ([0.5, 0.8, 0.7], "It fell", "Perhaps not"),
        ([0, 0, 0, 0], "Level", "Yes"),  # A type that is not learned yet is no reason to stop.
    ],
)
def test_a_curve_is_described(scores, is_improving, label_more):
    assert improving(result(scores), "lenient").short == is_improving
    assert go_on(result(scores), "lenient").short == label_more


@pytest.mark.parametrize(("last", "short"), [(0.7, "lc"), (0.5, "A tie"), (0.3, "random")])
def test_random_is_named_when_it_leads(last, short):
    answer = winner([result([0.2, 0.5], "random"), result([0.2, last])], "lenient")
    assert answer.short == short
    assert answer.tone != "good"  # One seed proves nothing.


def test_a_run_with_no_rounds_has_no_verdicts():
    queued = result([], status="queued")
    shorts = {answer.short for answer in answers(queued, [queued], "lenient")}
    assert shorts == {"Too early to say", "No comparison"}


def test_time_left_follows_a_finished_run_and_the_phase_in_progress():
    done = result([0.1, 0.2, 0.3], "random")
    running = result([0.1], status="running", round=1, phase="selecting", progress=0.5)
    assert seconds_left([done, result([], status="queued")]) == 18 + 18 + 12
    assert seconds_left([running]) == 3 + 2 + 20  # Round 2 trains on twice round 0's tokens.
    assert seconds_left([result([], status="running")]) is None


@given(st.lists(st.floats(0, 1), min_size=1), st.lists(st.floats(-9, 9)), st.integers(1, 90))
def test_a_score_scale_holds_every_score(scores, edges, rows):
    scale = score_scale(scores, edges, rows)
    assert scale.low - 1e-6 <= min(scores) <= max(scores) <= scale.high + 1e-6
    assert scale.ticks


@given(st.lists(st.integers(0, 10**8), min_size=1), st.integers(0, 12))
def test_a_cost_scale_holds_every_cost(costs, ticks):
    scale = cost_scale(costs, ticks)
    assert scale.low <= min(costs) <= max(costs) <= scale.high > scale.low


def test_a_labelling_project_is_judged_by_its_interval_and_its_engines_hints(tmp_path):
    (live,) = load_results(add_labelling(toy_project(tmp_path)))
    said = [(answer.short, answer.detail) for answer in answers(live, [live], "lenient")]
    assert said == [
        ("Yes", "lenient micro-F1 +0.117 since 450 tokens"),
        ("Not known", "too few to say for ADE"),
        ("Yes", "not learned yet: ADE"),
    ]


def test_round_0_decides_nothing():
    answer = winner([result([0.2], "random", "running"), result([0.2, 0.6])], "lenient")
    assert answer.short == "Too early to say"
