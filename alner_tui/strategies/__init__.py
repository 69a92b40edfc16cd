"""Strategies by name. Each is imported on first use, as some bring heavy libraries."""

from collections.abc import Iterator
from importlib import import_module
from typing import NamedTuple

import numpy as np

from alner_tui.errors import AlnerError, unknown
from alner_tui.strategies.candidates import Candidates, Pick, Scores, Strategy

__all__ = ["STRATEGIES", "Candidates", "Pick", "Scores", "Strategy", "find_strategy", "rank"]


class Entry(NamedTuple):
    function: str
    reason: str  # Why it picks a sentence, unless it gives a reason of its own.


STRATEGIES = {
    "random": Entry("uncertainty.random", "drawn at random"),
    "u-ent": Entry("meta_features.entropy", "the model is unsure of its words"),
    "lc": Entry("uncertainty.least_confidence", "the model doubts its best reading"),
    "mnlp": Entry("uncertainty.normalised_log_probability", "much doubt for its length"),
    "m-ade": Entry("heuristics.m_ade", "unsure, with signs of a rare type"),
    "rare-first": Entry("rare_first.rare_first", "likely to help a rare type"),
}


def find_strategy(name: str) -> Strategy:
    if name not in STRATEGIES:
        raise unknown("strategy", name, STRATEGIES)
    module, function = STRATEGIES[name].function.split(".")
    strategy: Strategy = getattr(import_module(f"{__name__}.{module}"), function)
    return strategy


def rank(strategy: Strategy, pool: Candidates) -> Iterator[Pick]:
    """The candidates, best first. Chance breaks ties, so that file order favours none."""
    if not len(pool):
        return
    result = strategy(pool)
    if isinstance(result, Iterator):
        yield from result
        return
    scores = np.asarray(result, float)
    if scores.shape != (len(pool),) or np.isnan(scores).any():
        raise AlnerError("The strategy's scores are unusable.", "Return one number a candidate.")
    for position in np.lexsort((pool.rng.random(len(pool)), -scores)).tolist():
        yield Pick(position, float(scores[position]))
