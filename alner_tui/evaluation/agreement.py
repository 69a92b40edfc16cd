"""How far annotators agree: span F1 between pairs, which needs no count of true negatives."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

from alner_tui.evaluation.scores import MATCHES, Counts, Tally, count_spans
from alner_tui.text import Span

Annotation = tuple[
    Sequence[Span], frozenset[str] | None
]  # Spans, and the types on offer (None: all).


def agreement(sentences: Iterable[Sequence[Annotation]]) -> Tally:
    """Counts over each pair of answers to a sentence, for the types that both were offered."""
    totals: Tally = {match: defaultdict(Counts) for match in MATCHES}
    for answers in sentences:
        for (first, offered), (second, also_offered) in combinations(answers, 2):
            for match in MATCHES:
                for label, counts in count_spans(first, second, match).items():
                    if all(types is None or label in types for types in (offered, also_offered)):
                        totals[match][label] += counts
    return {match: dict(totals[match]) for match in MATCHES}
