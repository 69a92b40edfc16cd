"""Paper 2's annotation rates (section 4.4): how much of the pool it took to reach a target."""

from collections.abc import Iterable
from typing import NamedTuple

from alner_tui.evaluation.cost import Cost
from alner_tui.evaluation.records import Round
from alner_tui.evaluation.scores import score_table


class Rates(NamedTuple):
    """Shares, from 0 to 1, of the pool's sentences, tokens and concepts."""

    sar: float
    tar: float
    car: float


def annotation_rates(rounds: Iterable[Round], pool: Cost, target: float) -> Rates | None:
    """At the first round whose strict micro-F1 reaches the target. None: it was not reached."""
    for result in rounds:
        if score_table(result.counts["strict"])["micro"].f1 >= target:
            spent = result.cost
            return Rates(
                spent.sentences / pool.sentences,
                spent.tokens / pool.tokens,
                spent.spans / (pool.spans or 1),
            )
    return None
