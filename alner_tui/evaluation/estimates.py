"""F1 with an interval, from a stratified random sample whose strata were sampled unevenly."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alner_tui.evaluation.scores import MATCHES, Counts, F1Estimate, Match, Tally, count_spans
from alner_tui.text import Example, Span

FEWEST_SPANS = 10
_LEAST_COVER = 0.95  # Of the population, by the strata that have an answer.
_DRAWS = 2_000

Array = NDArray[np.float64]


class Observation(NamedTuple):
    """A labelled check, with the spans that a model predicted in it."""

    stratum: str
    example: Example
    predicted: Sequence[Span]


@dataclass(frozen=True)
class StratifiedSample:
    """Labelled checks, weighted so that they stand for all of the held-out sentences."""

    observations: Sequence[Observation]
    sizes: Mapping[str, float]  # The sentences in each stratum of the population.
    types: Sequence[str]

    def counts(self) -> Tally:
        """What the whole population is estimated to hold."""
        return {
            match: {
                label: Counts(*totals.tolist())
                for label in self.types
                if (totals := self._weights(label) @ self._outcomes(label, match)).any()
            }
            for match in MATCHES
        }

    def estimates(self, rng: np.random.Generator) -> dict[str, F1Estimate | None]:
        """Lenient F1 and its 95% interval for each type and `micro`; None: too few to say."""
        strata = np.array([seen.stratum for seen in self.observations])
        shares = rng.exponential(size=(_DRAWS, len(strata)))  # The Bayesian bootstrap.
        for stratum in np.unique(strata):
            if (own := strata == stratum).sum() > 1:
                shares[:, own] /= shares[:, own].mean(axis=1, keepdims=True)
        weights = {label: self._weights(label) for label in self.types}
        outcomes = {label: self._outcomes(label, "lenient") for label in self.types}

        def estimate(labels: Sequence[str]) -> F1Estimate | None:
            labels = [label for label in labels if self._is_covered(label)]
            gold = np.sum([outcomes[label][:, ::2].sum(axis=1) for label in labels], axis=0)
            if gold.sum() < FEWEST_SPANS:
                return None
            weighted = np.sum([weights[t][:, None] * outcomes[t] for t in labels], axis=0)
            together = (gold**2).sum() / gold.sum()  # Spans in the sentence of a typical span.
            heaviest = together * max(weights[label].max() for label in labels)
            return _interval(weighted, shares, heaviest, rng)

        return {label: estimate([label]) for label in self.types} | {"micro": estimate(self.types)}

    def _answered(self, label: str) -> Counter[str]:
        return Counter(seen.stratum for seen in self.observations if seen.example.offers(label))

    def _is_covered(self, label: str) -> bool:
        covered = sum(self.sizes[stratum] for stratum in self._answered(label))
        return covered >= _LEAST_COVER * sum(self.sizes.values())

    def _weights(self, label: str) -> Array:
        """One over each sentence's chance of being among those that were read for the type."""
        answered = self._answered(label)
        return np.array(
            [
                self.sizes[stratum] / answered[stratum] if example.offers(label) else 0.0
                for stratum, example, _ in self.observations
            ]
        )

    def _outcomes(self, label: str, match: Match) -> Array:
        """Sentences by (tp, fp, fn)."""
        table = np.zeros((len(self.observations), 3))
        for row, (_, example, predicted) in enumerate(self.observations):
            sides = ([s for s in side if s.label == label] for side in (example.spans, predicted))
            if example.offers(label) and (found := count_spans(next(sides), next(sides), match)):
                table[row] = found[label].tp, found[label].fp, found[label].fn
        return table


def _f1(counts: Array) -> Array:
    return np.asarray(2 * counts[..., 0] / (counts[..., 0] + counts.sum(axis=-1)))


def _interval(
    weighted: Array, shares: Array, heaviest: float, rng: np.random.Generator
) -> F1Estimate:
    """A bootstrap knows nothing of what the sample missed, which matters most where a sentence
    weighs most. So the lower bound allows for one more sentence of misses there, and the upper
    for one of hits.
    """
    draws = shares @ weighted
    unseen = heaviest * rng.exponential(size=(len(draws), 1))
    low = np.quantile(_f1(draws + unseen * (0, 0, 1)), 0.025)
    high = np.quantile(_f1(draws + unseen * (1, 0, 0)), 0.975)
    return F1Estimate(*(round(float(value), 4) for value in (_f1(weighted.sum(axis=0)), low, high)))
