"""What the engine adds to its queue: sentences on which an imported file and the model disagree,
and labelled ones that may hold a type which was added since."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from alner_tui.active.strategies.cold_start import premark
from alner_tui.evaluation.scores import Counts, count_types
from alner_tui.labelling.sources import score_sources
from alner_tui.learners import TrainedModel
from alner_tui.learners.base import Progress
from alner_tui.lexicon import Lexicon
from alner_tui.store.ledger import Ledger
from alner_tui.store.pool import unanswered
from alner_tui.store.queue import SECOND_LOOK, QueuedSentence
from alner_tui.store.sources import Source, suggested_by, suggested_sentences
from alner_tui.store.suggestions import read_suggestions
from alner_tui.store.training import TrainingData
from alner_tui.text import Example, Sentence, Span

DISAGREEMENT = "disagreement"  # The origin of a sentence that was asked for one.

_MOST_COMPARED = 150  # Sentences a round, besides those of the queue.
_MOST_RANKED = 500
_MOST_SHARE = 0.5  # Of the queue, for a source that is always right.


def steered(
    ledger: Ledger,
    labelled: Sequence[Example],
    queue: Sequence[QueuedSentence],
    suggest: Callable[[Sequence[Sentence]], Iterable[Sequence[Span]]],
) -> list[QueuedSentence]:
    """The queue with disagreements mixed in: the more often a source is right, the more.

    A source is judged on the training labels alone, and `suggest` gives the model's spans.
    """
    if not (scores := score_sources(ledger, {example.sentence.id for example in labelled})):
        return list(queue)
    db, data, spans = ledger.project.db, TrainingData(ledger.project), count_types(labelled)
    ids = suggested_sentences(db)
    random.Random(ledger.read_to).shuffle(ids)
    drawn = data.with_passages(islice(unanswered(db, data.among(ids)), _MOST_COMPARED))
    guesses = {
        s.id: tuple(own) for s, own in zip(drawn, suggest(drawn) if drawn else (), strict=True)
    }
    guesses |= {item.sentence: item.spans for item in queue}
    worth, reasons = dict.fromkeys(guesses, 0.0), dict[int, str]()
    for score in scores:
        for sentence, given in suggested_by(db, ledger.types, score.source, guesses).items():
            for label, reason in _differences(score.source, given, guesses[sentence]):
                # A scarce type's disagreements are worth more, as there are fewer to learn from.
                gain = _trust(score.counts.get(label, Counts())) / (1 + spans[label]) ** 0.5
                if gain > worth[sentence]:
                    worth[sentence], reasons[sentence] = gain, reason
    picks = [
        QueuedSentence(sentence, DISAGREEMENT, reasons[sentence], guesses[sentence])
        for sentence in sorted(reasons, key=lambda sentence: -worth[sentence])
    ]
    share = _MOST_SHARE * max(_trust(sum(score.counts.values(), Counts())) for score in scores)
    return _mixed(picks, queue, share)


def _trust(counts: Counts) -> float:
    """Its precision, which starts at two in three."""
    return (counts.tp + 2) / (counts.tp + counts.fp + 3)


def _differences(
    source: Source, given: Sequence[Span], guessed: Sequence[Span]
) -> Iterator[tuple[str, str]]:
    """The type of each span that only one side has, and that in words."""
    sides = (given, guessed, source.name, "the model"), (guessed, given, "the model", source.name)
    for own, others, one, other in sides:
        for span in own:
            is_shared = any(span.label == s.label and span.overlaps(s) for s in others)
            if span.label in source.types and not is_shared:
                yield span.label, f"{one} sees {span.label} here, and {other} does not"


def _mixed(
    picks: Sequence[QueuedSentence], queue: Sequence[QueuedSentence], share: float
) -> list[QueuedSentence]:
    placed = [(rank / share, item) for rank, item in enumerate(picks)]
    placed += [(rank / (1 - share), item) for rank, item in enumerate(queue)]
    mixed = dict[int, QueuedSentence]()
    for _, item in sorted(placed, key=lambda pair: pair[0]):
        mixed.setdefault(item.sentence, item)
    return list(mixed.values())


def second_look(
    ledger: Ledger,
    model: TrainedModel,
    lexicon: Lexicon,
    labelled: Sequence[Example],
    progress: Progress,
) -> list[QueuedSentence]:
    """The sentences that were not read for some type, likeliest to hold it first.

    A lexicon's match, a phrase that has been labelled so, or a file's suggestion counts as an even
    chance, and the model's own chance is added.
    """
    if not (older := [example for example in labelled if example.types is not None]):
        return []
    sentences = [example.sentence for example in older]
    given = read_suggestions(ledger.project.db, ledger.types, (s.id for s in sentences))
    hints = {
        example.sentence.id: _unread(
            example, [*terms, *(s.span for s in given.get(sentence.id, ()))]
        )
        for example, sentence, terms in zip(older, sentences, lexicon.match(sentences), strict=True)
    }
    older = sorted(older, key=lambda e: (not hints[e.sentence.id], -e.sentence.id))[:_MOST_RANKED]
    predictions, ranked = model.predict([example.sentence for example in older], progress), []
    for row, example in enumerate(older):
        columns = [n for n, label in enumerate(model.types) if not example.offers(label)]
        chance = predictions.type_marginals[predictions.words_of(row), columns].max(initial=0)
        own = hints[example.sentence.id]
        spans = premark(own, _unread(example, predictions.spans[row]))
        item = QueuedSentence(example.sentence.id, SECOND_LOOK, "", spans)
        ranked.append((float(chance) + 0.5 * bool(own), item))
    return [item for _, item in sorted(ranked, key=lambda pair: -pair[0])]


def _unread(example: Example, spans: Sequence[Span]) -> list[Span]:
    return [span for span in spans if not example.offers(span.label)]
