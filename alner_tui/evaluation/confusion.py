"""What each gold span was taken for. The diagonal is the scorer's true positives."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from alner_tui.evaluation.scores import Match, matches
from alner_tui.text import Example, Span

TypePair = tuple[str | None, str | None]  # The gold type and the predicted one; None is no span.
Reading = tuple[Example, Sequence[Span]]  # A sentence with its gold, and the spans predicted in it.


class Outcome(NamedTuple):
    """Offsets count from the sentence's start."""

    sentence: int
    gold: Span | None
    predicted: Span | None


def confusion(readings: Iterable[Reading], match: Match) -> dict[TypePair, list[Outcome]]:
    """Each gold span is in one cell, as is each prediction that the scorer does not drop."""
    documents: dict[object, list[Reading]] = defaultdict(list)
    for example, spans in readings:
        offered = sorted(span for span in spans if example.offers(span.label))
        documents[example.sentence.document or example.sentence.id].append((example, offered))
    cells: dict[TypePair, list[Outcome]] = defaultdict(list)
    for document in documents.values():
        for outcome in _outcomes(sorted(document, key=lambda r: r[0].sentence.start), match):
            gold, predicted = outcome.gold, outcome.predicted
            cells[gold.label if gold else None, predicted.label if predicted else None].append(
                outcome
            )
    return dict(cells)


def _outcomes(document: Sequence[Reading], match: Match) -> Iterator[Outcome]:
    """A gold span may cross sentences, so these two are kept in the document's offsets."""
    marked: set[Span] = set()
    found: Counter[Span] = Counter()
    unmatched: dict[int, list[Span]] = defaultdict(list)
    for example, spans in document:
        sentence, gold = example.sentence, sorted(example.spans)
        for span in spans:
            hits = [g for g in gold if g.label == span.label and matches(g, span, match)]
            placed = [hit.shifted(sentence.start) for hit in hits]
            if not hits:
                unmatched[sentence.id].append(span)
            elif marked.isdisjoint(placed):
                found[placed[0]] += 1
                yield Outcome(sentence.id, hits[0], span)
            marked.update(placed)
    for example, _ in document:
        sentence = example.sentence
        wrong = unmatched[sentence.id]
        for span in sorted(span for span in example.own_spans if example.offers(span.label)):
            if found[span.shifted(sentence.start)]:
                found[span.shifted(sentence.start)] -= 1
                continue
            taken_for = next((other for other in wrong if matches(span, other, match)), None)
            if taken_for:
                wrong.remove(taken_for)
            yield Outcome(sentence.id, span, taken_for)
        yield from (Outcome(sentence.id, None, span) for span in wrong)
