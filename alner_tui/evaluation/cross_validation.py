"""The 5×2 cross-validated paired t-test (Dietterich 1998), as paper 2 compares feature sets."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import copysign, inf, sqrt
from typing import NamedTuple

import numpy as np

from alner_tui.errors import AlnerError
from alner_tui.evaluation.statistics import t_p_value
from alner_tui.text import Example

REPEATS = 5


class TTest(NamedTuple):
    """A t statistic, and its two-sided p-value."""

    t: float
    p_value: float


def folds(
    examples: Sequence[Example], seed: int = 0
) -> Iterator[tuple[list[Example], list[Example]]]:
    """Ten (training, test) pairs: five halvings, each used both ways. No group is cut."""
    sizes = Counter(example.sentence.group for example in examples)
    if len(sizes) < 2:
        remedy = "Import labelled notes of several patients or source documents."
        raise AlnerError("Cross-validation needs at least two groups of documents.", remedy)
    groups, rng = sorted(sizes), np.random.default_rng(seed)
    for _ in range(REPEATS):
        side, totals = {}, [0, 0]
        for index in rng.permutation(len(groups)):
            side[groups[index]] = smaller = int(totals[1] < totals[0])
            totals[smaller] += sizes[groups[index]]
        first, second = ([e for e in examples if side[e.sentence.group] == n] for n in (0, 1))
        yield first, second
        yield second, first


def five_by_two(first: Sequence[float], second: Sequence[float]) -> TTest:
    """From two methods' scores on the ten `folds`. A positive t favours the first."""
    differences = np.subtract(first, second).reshape(REPEATS, 2)
    spread, lead = sqrt(differences.var(axis=1, ddof=1).mean()), float(differences[0, 0])
    t = lead / spread if spread else copysign(inf, lead) if lead else 0.0
    return TTest(t, t_p_value(t, REPEATS))
