"""Whether more labels still help each type. It never sees a held-out or test label.

Its evidence is how much the model's answers on a fixed probe of the pool changed while the type's
labels grew, and how many of those labels the model found before it had been trained on them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from alner_tui.evaluation.records import Hint
from alner_tui.evaluation.scores import Counts, count_spans
from alner_tui.text import Sentence, Span

PROBE = 600  # Sentences.

_GROWTH, _FEWEST_NEW = 1.25, 15  # A step lasts until the type's labels have grown by both.
_FEWEST_PREDICTED = 5
_STABLE = 0.92  # Lenient F1 between the answers before and after a step.
_STEPS = 2
_LEAST_RECALL = 0.5
# A lexicon keeps early answers steady while much is still to learn. So until a type has this many
# labels, the model must find nearly all of the new ones.
_MANY, _EARLY_RECALL = 300, 0.95


@dataclass
class Trend:
    """The evidence on one type, since the start of its current step."""

    labelled: int = 0
    answers: list[tuple[int, int]] = field(default_factory=list)
    found: float = 0
    missed: float = 0
    stable_steps: int = 0


def as_one_text(sentences: Sequence[Sentence], spans: Sequence[Sequence[Span]]) -> list[Span]:
    """Each sentence's spans, with offsets as if the sentences were joined."""
    starts = accumulate((len(sentence.text) for sentence in sentences), initial=0)
    return [span.shifted(start) for own, start in zip(spans, starts, strict=False) for span in own]


def stopping_hints(
    memory: dict[str, Trend],
    labelled: Mapping[str, int],
    probe: Sequence[Span],
    unseen: Mapping[str, Counts],
) -> dict[str, Hint]:
    """A hint for each type in `labelled`, which counts its spans. `memory` is updated.

    `probe` is the new model's spans on the probe, read as one text, and `unseen` the last model's
    counts on the sentences labelled since.
    """
    hints = {}
    for label, count in labelled.items():
        trend, spans = memory.get(label, Trend()), [s for s in probe if s.label == label]
        batch = unseen.get(label, Counts())
        trend.found, trend.missed = trend.found + batch.tp, trend.missed + batch.fn
        if count >= max(_GROWTH * trend.labelled, trend.labelled + _FEWEST_NEW):
            steps = trend.stable_steps + 1 if _is_stable(trend, spans, label, count) else 0
            trend = Trend(count, [(s.start, s.end) for s in spans], stable_steps=steps)
        memory[label] = trend
        if len(spans) < _FEWEST_PREDICTED or count < _FEWEST_NEW:
            hints[label] = Hint.NOT_LEARNED
        else:
            hints[label] = Hint.LEVEL if trend.stable_steps >= _STEPS else Hint.IMPROVING
    return hints


def _is_stable(trend: Trend, spans: Sequence[Span], label: str, count: int) -> bool:
    """Answers that stay the same because the model keeps missing the type are not stable."""
    before = [Span(start, end, label) for start, end in trend.answers]
    same = count_spans(before, spans, "lenient").get(label, Counts()).score.f1
    recall = _LEAST_RECALL if count >= _MANY else _EARLY_RECALL
    return same >= _STABLE and trend.found > recall * (trend.found + trend.missed)
