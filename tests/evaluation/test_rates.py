from alner_tui.evaluation.cost import Cost
from alner_tui.evaluation.rates import annotation_rates
from alner_tui.evaluation.records import Round
from alner_tui.evaluation.scores import Counts

POOL = Cost(100, 1000, 50)
ROUNDS = [
    Round(
        n,
        "random",
        "features",
        Cost(10 * (n + 1), 200 * (n + 1), 15 * (n + 1)),
        {"strict": {"A": Counts(tp, 10 - tp, 10 - tp)}, "lenient": {"A": Counts(10)}},
    )
    for n, tp in enumerate((4, 8, 9))
]


def test_rates_are_read_at_the_first_round_to_reach_the_strict_target():
    assert annotation_rates(ROUNDS, POOL, 0.8) == (0.2, 0.4, 0.6)


def test_a_target_that_is_never_reached_has_no_rates():
    assert annotation_rates(ROUNDS, POOL, 0.95) is None
