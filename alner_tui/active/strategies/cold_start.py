"""Choosing and pre-marking sentences before there is a model: by lexicon matches and diversity."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from heapq import heapify, heappop, heappush

from alner_tui.active.strategies.candidates import Candidates, Pick
from alner_tui.learners.starter import ROLES, known_as
from alner_tui.lexicon import Lexicon
from alner_tui.text import Example, Sentence, Span
from alner_tui.text.fitting import fit_between
from alner_tui.text.view import searchable

_NEW_WORD = 0.03  # Beside 1 for the first term of a type.
_OVERHEAD = 12  # What any sentence costs, in words, so that fragments do not win.


def cold_start(
    sentences: Sequence[Sentence], lexicon: Lexicon, labelled: Iterable[Example] = ()
) -> Iterator[Pick]:
    """Greedily, the most that is new for a sentence's length.

    New are the terms and words not met so far; a term counts for less, the more often its type
    has been met. Ties go to the earlier sentence, so shuffle them first.
    """
    terms = [
        {(span.label, searchable(sentence.text[span.start : span.end])) for span in spans}
        for sentence, spans in zip(sentences, lexicon.match(sentences), strict=True)
    ]
    words = [_vocabulary(sentence) for sentence in sentences]
    met_types: Counter[str] = Counter()
    met_terms: set[tuple[str, str]] = set()
    met_words: set[str] = set()
    for example in labelled:
        met_types.update(span.label for span in example.spans)
        met_words |= _vocabulary(example.sentence)

    def gain(row: int) -> float:
        new_types = Counter(label for label, _ in terms[row] - met_terms)
        worth = sum((count / (1 + met_types[label])) ** 0.5 for label, count in new_types.items())
        worth += _NEW_WORD * len(words[row] - met_words)
        return float(worth / (len(sentences[row].tokens) + _OVERHEAD))

    heap = [(-gain(row), row) for row in range(len(sentences))]
    heapify(heap)
    while heap:
        bound, row = heappop(heap)
        if (score := gain(row)) < -bound:  # Gains only fall, so only the best needs a second look.
            heappush(heap, (-score, row))
            continue
        labels = sorted({label for label, _ in terms[row]}, key=lambda t: (met_types[t], t))
        reason = f"has words on the list for {', '.join(labels[:3])}" if labels else "has new words"
        yield Pick(row, score, reason)
        met_types.update(label for label, _ in terms[row])
        met_terms |= terms[row]
        met_words |= words[row]


def cold_ranking(pool: Candidates) -> Iterator[Pick]:
    order = pool.rng.permutation(len(pool)).tolist()
    picks = cold_start([pool.sentences[row] for row in order], pool.lexicon, pool.labelled)
    return (pick._replace(position=order[pick.position]) for pick in picks)


def _vocabulary(sentence: Sentence) -> set[str]:
    return {word.casefold() for word in sentence.words if word.isalpha()}


def premark(terms: Iterable[Span], marked: Iterable[Span] = ()) -> tuple[Span, ...]:
    """The marked spans, and the lexicon matches that fit between them, longest first.

    A lexicon's symptom is not marked as an adverse event or a reason: most of its mentions are not.
    """
    return fit_between((term for term in terms if known_as(term.label) not in ROLES), marked)
