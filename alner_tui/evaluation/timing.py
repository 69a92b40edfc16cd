"""Refitting the cost model from the time that a project's own labels took."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import nnls

from alner_tui.config.settings import CostSettings
from alner_tui.evaluation.cost import Cost

FEWEST_TIMED = 30


def refit(timed: Sequence[Cost], start: CostSettings) -> CostSettings:
    """Non-negative least squares of seconds on tokens and spans; `start` while there are few."""
    if len(timed) < FEWEST_TIMED:
        return start
    sizes = np.array([(cost.tokens, cost.spans) for cost in timed], float)
    (per_token, per_span), _ = nnls(sizes, np.array([cost.seconds for cost in timed]))
    return CostSettings(seconds_per_token=float(per_token), seconds_per_span=float(per_span))
