"""F1 with an interval, from a stratified random sample whose strata were sampled unevenly."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alner_tui.evaluation.scores import MATCHES, Counts, F1Estimate, Match, Tally, count_spans
from alner_tui.text import Example, Span

FEWEST_SPANS = 10
LEAST_COVER = 0.95  # Of the population, by the strata that have an answer.
_DRAWS = 2_000

Array = NDArray[np.float64]


class _Measure(NamedTuple):
    """A ratio of sums of (tp, fp, fn), which it takes ten of, and an error that lowers it."""

    above: tuple[int, int, int]
    below: tuple[int, int, int]
    counted: list[int]
    error: tuple[int, int, int] = (0, 1, 0)

    def of(self, counts: Array) -> Array:
        return np.asarray((counts @ self.above) / (counts @ self.below))


_F1 = _Measure((2, 0, 0), (2, 1, 1), [0, 2])
_PRECISION = _Measure((1, 0, 0), (1, 1, 0), [0, 1])
_RECALL = _Measure((1, 0, 0), (1, 0, 1), [0, 2], error=(0, 0, 1))


class Observation(NamedTuple):
    """A labelled check, with the spans that a model predicted in it."""

    stratum: str
    example: Example
    predicted: Sequence[Span]
    family: int | None = None  # Shared by near-copies, which count as one draw.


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
        """Lenient F1 and its 95% interval for each type and `micro`; None: too few to say.

        `micro` has one only if every type has, so that it never hides the rare one.
        """
        shares = self._shares(rng)
        known = [label for label in self.types if not self.shortfall(label)]
        found = {label: self._estimate([label], _F1, shares, rng) for label in known}
        if known and len(known) == len(self.types):
            found["micro"] = self._estimate(known, _F1, shares, rng)
        return {label: found.get(label) for label in (*self.types, "micro")}

    def precisions(self, rng: np.random.Generator) -> dict[str, F1Estimate]:
        """Lenient precision and its interval, for each type that the model found often enough."""
        shares = self._shares(rng)
        return {
            label: self._estimate([label], _PRECISION, shares, rng)
            for label in self.types
            if self._is_covered(label) and self._outcomes(label)[:, :2].sum() >= FEWEST_SPANS
        }

    def recalls(self, rng: np.random.Generator) -> dict[str, F1Estimate]:
        """Lenient recall and its interval, for each type that has an F1."""
        shares, known = self._shares(rng), (t for t in self.types if not self.shortfall(t))
        return {label: self._estimate([label], _RECALL, shares, rng) for label in known}

    def shortfall(self, label: str) -> int:
        """About how many more checks a type needs for its F1, at the rate so far."""
        answered, gold = self._answered(label), self._outcomes(label)[:, ::2].sum()
        for_spans = ceil((FEWEST_SPANS - gold) * (answered.total() + 1) / (gold + 1))
        for_cover = 0 if self._is_covered(label) else len(self.sizes.keys() - answered.keys())
        return max(for_spans, for_cover, 0)

    def _shares(self, rng: np.random.Generator) -> Array:
        """The Bayesian bootstrap: each draw's weight for each observation."""
        strata = np.array([seen.stratum for seen in self.observations])
        first: dict[object, int] = {}
        columns = [
            row if seen.family is None else first.setdefault(seen.family, row)
            for row, seen in enumerate(self.observations)
        ]
        shares = rng.exponential(size=(_DRAWS, len(strata)))[:, columns]
        for stratum in np.unique(strata):
            if (own := strata == stratum).sum() > 1:
                shares[:, own] /= shares[:, own].mean(axis=1, keepdims=True)
        return shares

    def _estimate(
        self, labels: Sequence[str], measure: _Measure, shares: Array, rng: np.random.Generator
    ) -> F1Estimate:
        """A bootstrap knows nothing of what the sample missed, which matters most where a sentence
        weighs most. So the lower bound allows for one more sentence of errors there, and the upper
        for one of hits.
        """
        weights = {label: self._weights(label) for label in labels}
        outcomes = {label: self._outcomes(label) for label in labels}
        spans = np.sum([own[:, measure.counted].sum(axis=1) for own in outcomes.values()], axis=0)
        weighted = np.sum([weights[t][:, None] * outcomes[t] for t in labels], axis=0)
        together = (spans**2).sum() / spans.sum()  # Spans in the sentence of a typical span.
        # Precision rests on the sentences that the model marks, which are sampled far more densely.
        relevant = spans > 0 if measure is _PRECISION else slice(None)
        heaviest = together * max(own[relevant].max() for own in weights.values())
        draws, unseen = shares @ weighted, heaviest * rng.exponential(size=(_DRAWS, 1))
        low = np.quantile(measure.of(draws + unseen * measure.error), 0.025)
        high = np.quantile(measure.of(draws + unseen * (1, 0, 0)), 0.975)
        figures = measure.of(weighted.sum(axis=0)), low, high
        return F1Estimate(*(round(float(figure), 4) for figure in figures))

    def _answered(self, label: str) -> Counter[str]:
        return Counter(seen.stratum for seen in self.observations if seen.example.offers(label))

    def _is_covered(self, label: str) -> bool:
        covered = sum(self.sizes[stratum] for stratum in self._answered(label))
        return covered >= LEAST_COVER * sum(self.sizes.values())

    def _weights(self, label: str) -> Array:
        """One over each sentence's chance of being among those that were read for the type."""
        answered = self._answered(label)
        return np.array(
            [
                self.sizes[stratum] / answered[stratum] if example.offers(label) else 0.0
                for stratum, example, *_ in self.observations
            ]
        )

    def _outcomes(self, label: str, match: Match = "lenient") -> Array:
        """Sentences by (tp, fp, fn)."""
        table = np.zeros((len(self.observations), 3))
        for row, (_, example, predicted, _) in enumerate(self.observations):
            sides = ([s for s in side if s.label == label] for side in (example.spans, predicted))
            if example.offers(label) and (found := count_spans(next(sides), next(sides), match)):
                table[row] = found[label].tp, found[label].fp, found[label].fn
        return table
