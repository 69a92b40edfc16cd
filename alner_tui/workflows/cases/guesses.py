"""The spans that a model suspects, including those that it is too unsure of to mark.

A chain of tags makes each further word of a doubtful span less likely, so a threshold on the words
would keep only the `macular` of `macular hole`. A span is grown from its likeliest word instead, by
the chance of each neighbour given that there is a span.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from alner_tui.learners import Predictions
from alner_tui.learners.chain import Floats
from alner_tui.learners.reuse import Marked
from alner_tui.text import Span

_LEAST = 0.01  # A reviewer wants even faint suspicions, at the end of the queue.
_LEAST_SHARE = 0.15  # Of the chance of the sentence's likeliest word.
_JOINS = 0.25  # A neighbour joins from this share of the span's own chance.
_BREAKS = frozenset(", ; : ( but no which who without".split())
_LINKING = frozenset(
    "a an and as at by for from her his in including of on or the to was were with".split()
)


def guesses(found: Predictions, label: str) -> Iterator[Marked]:
    """For each sentence, likeliest first."""
    column, (starts, ends) = found.types.index(label), found.offsets
    for row, peak in enumerate(found.sentence_chances[:, column].tolist()):
        place, words = found.words_of(row), found.sentences[row].words
        begins, insides = found.marginals[place, 1 + 2 * column : 3 + 2 * column].T
        yield [
            (Span(starts[place].item(first), ends[place].item(last), label), chance)
            for first, last, chance in (_runs(words, begins, insides) if peak >= _LEAST else ())
        ]


def _runs(
    words: Sequence[str], begins: Floats, insides: Floats
) -> Iterator[tuple[int, int, float]]:
    """The first word, the last word and the chance of each."""
    chances = np.minimum(begins + insides, 1)
    free = {place for place, word in enumerate(words) if word.lower() not in _BREAKS}
    least = max(_LEAST, _LEAST_SHARE * float(chances.max()))
    seeds = np.flatnonzero(chances >= least).tolist()
    for seed in sorted(seeds, key=lambda place: -chances[place]):
        if seed not in free or not _can_bound(words[seed]):
            continue
        first = last = seed
        while first - 1 in free and insides[first] > _JOINS * chances[first]:
            first -= 1
        while last + 1 in free and insides[last + 1] > chances[last] * max(
            _JOINS * chances[seed], begins[last + 1]
        ):
            last += 1
        free -= {*range(first, last + 1)}
        bounds = [place for place in range(first, last + 1) if _can_bound(words[place])]
        yield bounds[0], bounds[-1], float(chances[seed])


def _can_bound(word: str) -> bool:
    return word[0].isalnum() and word.lower() not in _LINKING
