"""Span counts as the n2c2 2018 Track 2 scorer makes them, and the scores that follow."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal, NamedTuple

from alner_tui.text import Example, Span

Match = Literal["strict", "lenient"]
MATCHES: tuple[Match, ...] = ("strict", "lenient")
Level = Match | Literal["note"]  # A note is right if both sides have the type anywhere in it.
AVERAGES = ("micro", "macro", "rare")


class Score(NamedTuple):
    """Precision, recall and F1. `support` is the number of gold spans."""

    precision: float
    recall: float
    f1: float
    support: float


class F1Estimate(NamedTuple):
    """F1 as estimated from a sample, and the ends of its 95% interval."""

    f1: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Counts:
    """True positives, false positives and false negatives."""

    tp: int = 0
    fp: int = 0
    fn: int = 0

    def __add__(self, other: Counts) -> Counts:
        return Counts(self.tp + other.tp, self.fp + other.fp, self.fn + other.fn)

    @property
    def score(self) -> Score:
        found, gold = self.tp + self.fp, self.tp + self.fn
        if not self.tp:
            return Score(0.0, 0.0, 0.0, gold)
        return Score(self.tp / found, self.tp / gold, 2 * self.tp / (found + gold), gold)


Tally = dict[Level, dict[str, Counts]]


def count_spans(gold: Iterable[Span], predicted: Iterable[Span], match: Match) -> dict[str, Counts]:
    """Counts for each type in one text."""
    by_type: dict[str, tuple[list[Span], list[Span]]] = defaultdict(lambda: ([], []))
    for side, spans in enumerate((gold, predicted)):
        for span in sorted(spans):
            by_type[span.label][side].append(span)
    return {label: _count_type(*sides, match) for label, sides in by_type.items()}


def _count_type(gold: Sequence[Span], predicted: Sequence[Span], match: Match) -> Counts:
    """A prediction marks every gold span that it matches; one that finds a mark is dropped."""
    marked: set[int] = set()
    near: list[int] = []  # Both sides are in order, so only these can still match.
    tp = fp = reached = 0
    for span in predicted:
        while reached < len(gold) and gold[reached].start < span.end:
            near.append(reached)
            reached += 1
        near = [index for index in near if gold[index].end > span.start]
        hits = {index for index in near if matches(gold[index], span, match)}
        fp += not hits
        tp += bool(hits) and marked.isdisjoint(hits)
        marked |= hits
    return Counts(tp, fp, len(gold) - tp)


def matches(gold: Span, span: Span, match: Match) -> bool:
    if match == "lenient":
        return gold.overlaps(span)
    return (gold.start, gold.end) == (span.start, span.end)


def tally(texts: Iterable[tuple[Collection[Span], Collection[Span]]]) -> Tally:
    """Sum the counts over (gold, predicted) pairs, one a text."""
    totals: Tally = {match: defaultdict(Counts) for match in MATCHES}
    for gold, predicted in texts:
        for match in MATCHES if gold or predicted else ():
            for label, counts in count_spans(gold, predicted, match).items():
                totals[match][label] += counts
    return {match: dict(sorted(totals[match].items())) for match in MATCHES}


def tally_examples(examples: Sequence[Example], predicted: Sequence[Sequence[Span]]) -> Tally:
    """Count document by document, as spans can cross sentences; only types that were on offer."""
    documents: dict[object, tuple[list[Span], list[Span]]] = defaultdict(lambda: ([], []))
    for example, spans in zip(examples, predicted, strict=True):
        sentence = example.sentence
        sides = documents[sentence.document or sentence.id]
        for side, found in zip(sides, (example.own_spans, spans), strict=True):
            side += [s.shifted(sentence.start) for s in found if example.offers(s.label)]
    return tally(documents.values()) | {"note": count_notes(documents.values())}


def count_notes(notes: Iterable[tuple[Iterable[Span], Iterable[Span]]]) -> dict[str, Counts]:
    """For each type, the notes that have it in the gold, in the predictions, or in both."""
    totals: dict[str, Counts] = defaultdict(Counts)
    for note in notes:
        gold, predicted = ({span.label for span in side} for side in note)
        for label in gold | predicted:
            is_hit = label in gold and label in predicted
            totals[label] += Counts(
                int(is_hit), int(label not in gold), int(label not in predicted)
            )
    return dict(sorted(totals.items()))


def score_table(counts: Mapping[str, Counts], rare: Collection[str] = ()) -> dict[str, Score]:
    """Each type's score, then micro, macro and rare. Both means take the types with gold spans."""
    table = {label: count.score for label, count in counts.items()}
    present = {label: score for label, score in table.items() if score.support}
    table["micro"] = sum(counts.values(), Counts()).score
    table["macro"] = _mean(list(present.values()))
    table["rare"] = _mean([score for label, score in present.items() if label in rare])
    return table


def _mean(scores: Sequence[Score]) -> Score:
    if not scores:
        return Counts().score
    precision, recall, f1, support = zip(*scores, strict=True)
    return Score(fmean(precision), fmean(recall), fmean(f1), sum(support))


def count_types(examples: Iterable[Example]) -> Counter[str]:
    return Counter(span.label for example in examples for span in example.own_spans)


def find_rare_types(examples: Iterable[Example], types: Sequence[str]) -> tuple[str, ...]:
    """The types with under half of an even share of the spans; failing that, the scarcest."""
    counts = count_types(examples)
    rare = tuple(label for label in types if 2 * len(types) * counts[label] < counts.total())
    fewest = min((counts[label] for label in types), default=0)
    return rare or tuple(label for label in types if counts[label] == fewest)
