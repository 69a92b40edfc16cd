"""Passages: the stretches of a note that a model reads at once.

A sentence's passage follows from its offset alone. So it is the same in training, ranking and
prediction, and the sentences that share a passage cost one pass of the model between them.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace

from alner_tui.text.documents import Sentence

NEIGHBOURS = 32  # Sentences to draw together, so that most of each passage is put to use.

_LENGTH = 1_000  # Characters. The sentences that start within one such length share a passage.
_BEFORE, _AFTER = 400, 50  # Those that start this near to it are read as its context.


def passage_bounds(start: int) -> tuple[int, int]:
    """The passage of the sentence at this offset holds those that start within these bounds."""
    first = start - start % _LENGTH
    return first - _BEFORE, first + _LENGTH + _AFTER


def in_passages(sentences: Iterable[Sentence], document: Sequence[Sentence]) -> list[Sentence]:
    """Some of a document's sentences, each with its passage. `document` is in order."""
    starts, passages, placed = [sentence.start for sentence in document], {}, []
    for sentence in sentences:
        if (bounds := passage_bounds(sentence.start)) not in passages:
            first, stop = (bisect_left(starts, bound) for bound in bounds)
            passages[bounds] = tuple(document[first:stop])
        placed.append(replace(sentence, passage=passages[bounds]))
    return placed
