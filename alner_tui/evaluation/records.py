"""What a run leaves behind: the engine makes these, and the store keeps them."""

from dataclasses import dataclass, field
from typing import Any

from alner_tui.evaluation.cost import Cost
from alner_tui.evaluation.scores import Tally
from alner_tui.text import Span

Json = dict[str, Any]


@dataclass(frozen=True)
class Selection:
    """A chosen sentence, and what was known of it then. Offsets count from its start."""

    sentence: int
    score: float | None = None
    reason: str = ""
    features: dict[str, float] = field(default_factory=dict)
    percentiles: dict[str, float] = field(default_factory=dict)  # 0 to 1, within the pool.
    predicted: tuple[Span, ...] = ()
    terms: tuple[Span, ...] = ()
    mwom: tuple[Span, ...] = ()
    uncertainty: tuple[float, ...] = ()  # Each word's entropy.


@dataclass(frozen=True)
class Round:
    number: int
    cost: Cost  # Of every label consumed so far.
    counts: Tally
    timings: dict[str, float] = field(default_factory=dict)  # Seconds, by phase.
    notes: Json = field(default_factory=dict)  # The strategy's diagnostics of the next batch.
    memory: Json = field(default_factory=dict)  # What the strategy carries to the next round.
