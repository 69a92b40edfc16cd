"""What a run leaves behind: the engine makes these, and the store keeps them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import groupby
from typing import Any

from alner_tui.config.settings import CostSettings
from alner_tui.evaluation.cost import Cost
from alner_tui.evaluation.scores import F1Estimate, Tally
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


class Hint(StrEnum):
    """Whether more labels still help a type."""

    NOT_LEARNED = "not_learned"
    IMPROVING = "improving"
    LEVEL = "level"

    @property
    def state(self) -> str:
        return _HINT_WORDS[self][0]

    @property
    def advice(self) -> str:
        return ": ".join(_HINT_WORDS[self])


_HINT_WORDS = {
    Hint.NOT_LEARNED: ["Not learned yet"],
    Hint.IMPROVING: ["Still changing", "keep labelling"],
    Hint.LEVEL: ["Levelled off", "more labels now help only slowly"],
}


@dataclass
class Diagnostics:
    """How well a strategy's own model fits, for those that have one."""

    importances: dict[str, float] = field(default_factory=dict)
    held_out_r2: float | None = None


@dataclass(frozen=True)
class SampleReport:
    """Which text a model's estimated scores speak for, and what the checks still lack."""

    checks: int = 0
    sentences: int = 0  # The held-out ones that the checks stand for.
    imports: tuple[int, ...] = ()  # That brought those sentences.
    other_imports: tuple[int, ...] = ()
    needed: dict[str, int] = field(default_factory=dict)  # More checks, by type without a score.
    skipped: int = 0  # The checks that nobody would answer, which no score includes.
    unasked: int = 0  # The checks that are left to ask.
    precisions: dict[str, tuple[float, float, float]] = field(default_factory=dict)  # With ends.
    recalls: dict[str, tuple[float, float, float]] = field(default_factory=dict)

    @property
    def scope(self) -> str:
        if not self.imports:
            return "No import has enough checks for a score yet."
        source = named_imports(self.imports)
        said = f"Scores speak for {self.sentences:,} held-out sentences of {source}"
        others = [named_imports(self.other_imports)] if self.other_imports else []
        others += [f"{self.skipped:,} skipped check{'s' * (self.skipped > 1)}"] * bool(self.skipped)
        return f"{said}, not for {' or '.join(others)}." if others else f"{said}."

    def shortfall(self, label: str) -> str:
        """What it would take for a type, or `micro`, to have a score."""
        if label not in self.needed:
            return ""
        if self.needed[label] > self.unasked:
            return "import more notes"
        return f"about {self.needed[label]:,} more checks"


def named_imports(imports: Sequence[int]) -> str:
    """Such as `imports 1-3, 5`."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(imports), lambda p: p[1] - p[0]))
    ranges = (f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"import{'s' * (len(imports) > 1)} {', '.join(ranges)}"


@dataclass(frozen=True)
class Round:
    """One training, with its scores. Only a labelling project has estimates, hints and rates."""

    number: int
    strategy: str  # The one that chose the next batch.
    learner: str
    cost: Cost  # Of every label consumed so far.
    counts: Tally
    timings: dict[str, float] = field(default_factory=dict)  # Seconds, by phase.
    diagnostics: Diagnostics = field(default_factory=Diagnostics)
    estimates: dict[str, F1Estimate | None] = field(default_factory=dict)  # None: too few to say.
    sample: SampleReport | None = None
    hints: dict[str, Hint] = field(default_factory=dict)
    rates: CostSettings | None = None  # As fitted to the labellers' times.
    memory: Json = field(default_factory=dict)  # What the next round needs in order to go on.


@dataclass(frozen=True)
class Bar:
    """The evidence from which a first pass keeps a passage, and how that did on unseen notes."""

    evidence: float
    read: float  # The share of the words that it kept.
    passages: int  # Those in which the full model found the type.
    kept: int  # Of those.
