"""Strategies by name. Each is imported on first use, as some bring heavy libraries."""

from collections.abc import Iterator
from importlib import import_module
from typing import NamedTuple

import numpy as np

from alner_tui.active.strategies.candidates import Candidates, Pick, Scores, Strategy, best_first
from alner_tui.active.strategies.uncertainty import no_dropout
from alner_tui.config import Settings
from alner_tui.errors import AlnerError, unknown
from alner_tui.learners.registry import LEARNERS

__all__ = [
    "NEED_NO_MODEL",
    "STRATEGIES",
    "Candidates",
    "Pick",
    "Scores",
    "Strategy",
    "find_strategy",
    "rank",
]


class RegisteredStrategy(NamedTuple):
    """Where a built-in strategy's function is, and the reason that it shows."""

    function: str
    reason: str  # Why it picks a sentence, unless it gives a reason of its own.


STRATEGIES = {
    "random": RegisteredStrategy("uncertainty.random", "drawn at random"),
    "u-ent": RegisteredStrategy("meta_features.entropy", "the model is unsure of its words"),
    "lc": RegisteredStrategy("uncertainty.least_confidence", "the model doubts its best reading"),
    "mnlp": RegisteredStrategy(
        "uncertainty.normalised_log_probability", "much doubt for its length"
    ),
    "u-mcd": RegisteredStrategy("uncertainty.dropout_disagreement", "passes with dropout disagree"),
    "d-cos": RegisteredStrategy("diversity.cosine_distance", "unlike what is labelled"),
    "r-cos": RegisteredStrategy("diversity.k_centre", "far from all that is labelled or picked"),
    "density": RegisteredStrategy("heuristics.density", "many spans of rare types are predicted"),
    "m-ade": RegisteredStrategy("heuristics.m_ade", "unsure, with signs of a rare type"),
    "m-focusade": RegisteredStrategy("heuristics.m_focus_ade", "sure, with a rare type predicted"),
    "m-optimal": RegisteredStrategy("meta_model.m_optimal", "sentences like it raised the score"),
    "idiv": RegisteredStrategy(
        "diversity.information_diversity", "unsure, and unlike what is labelled"
    ),
    "idd": RegisteredStrategy(
        "diversity.information_density_and_diversity", "unsure, new and typical"
    ),
    "dki": RegisteredStrategy(
        "knowledge.domain_knowledge_informativeness", "unsure, and rich in terms"
    ),
    "rare-first": RegisteredStrategy("rare_first.rare_first", "likely to help a rare type"),
}
NEED_NO_MODEL = ("random", "rare-first")  # Until there is a model, the rest use the cold start.


def find_strategy(name: str, settings: Settings | None = None) -> Strategy:
    """Given the settings, a strategy that cannot work with them says so before any training."""
    if name not in STRATEGIES:
        raise unknown("strategy", name, STRATEGIES)
    if settings and name == "u-mcd" and not LEARNERS[settings.learner].has_dropout:
        raise no_dropout()
    if settings and name == "m-optimal":
        import_module(f"{__name__}.meta_model").make_regressor(settings.meta_model.regressor)
    module, function = STRATEGIES[name].function.split(".")
    strategy: Strategy = getattr(import_module(f"{__name__}.{module}"), function)
    return strategy


def rank(strategy: Strategy, pool: Candidates) -> Iterator[Pick]:
    """The candidates, best first."""
    if not len(pool):
        return
    result = strategy(pool)
    if isinstance(result, Iterator):
        yield from result
        return
    scores = np.asarray(result, float)
    if scores.shape != (len(pool),) or np.isnan(scores).any():
        raise AlnerError("The strategy's scores are unusable.", "Return one number a candidate.")
    yield from best_first(scores, pool.rng)
