"""What labels cost, in sentences, tokens, spans and estimated seconds."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil

from alner_tui.config.budget import Budget, Unit
from alner_tui.config.settings import CostSettings
from alner_tui.text import Example, Sentence


@dataclass(frozen=True, slots=True)
class Cost:
    """An amount of labelling, in each unit that a budget can name."""

    sentences: int = 0
    tokens: int = 0
    spans: float = 0
    seconds: float = 0.0

    def __add__(self, other: Cost) -> Cost:
        return Cost(
            self.sentences + other.sentences,
            self.tokens + other.tokens,
            self.spans + other.spans,
            self.seconds + other.seconds,
        )

    @property
    def minutes(self) -> float:
        return self.seconds / 60

    def reaches(self, budget: Budget, pool_size: int) -> bool:
        return self._in(budget.unit, pool_size) >= budget.amount

    def sentences_for(self, budget: Budget, pool_size: int) -> int:
        """How many sentences like these the budget buys."""
        return ceil(self.sentences * budget.amount / (self._in(budget.unit, pool_size) or 1))

    def _in(self, unit: Unit, pool_size: int) -> float:
        spent = {
            Unit.SENTENCES: self.sentences,
            Unit.TOKENS: self.tokens,
            Unit.MINUTES: self.minutes,
            Unit.PERCENT: 100 * self.sentences / max(pool_size, 1),
        }
        return spent[unit]


def price(sentence: Sentence, spans: float, rates: CostSettings) -> Cost:
    tokens = sentence.cost_tokens
    return Cost(1, tokens, spans, rates.seconds_per_token * tokens + rates.seconds_per_span * spans)


def cost_of(examples: Iterable[Example], rates: CostSettings) -> Cost:
    return sum((price(e.sentence, len(e.own_spans), rates) for e in examples), Cost())
