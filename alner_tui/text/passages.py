"""Passages: the stretches of a note that a model reads at once.

A sentence's passage follows from its offset and its note alone. So it is the same in training,
ranking and prediction, and the sentences that share a passage cost one pass of the model.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from alner_tui.text.documents import Sentence
from alner_tui.text.view import readable

NEIGHBOURS = 32  # Sentences to draw together, so that most of each passage is put to use.

_LENGTH = 1_000  # Characters. The sentences that start within one such length share a passage.
_BEFORE, _AFTER = 400, 50  # Those that start this near to it are read as its context.
_SCALES = (16, 8, 4, 2)  # Offsets count markup too, so a passage that is mostly markup is longer.

Between = Callable[[int, int], Sequence[Sentence]]  # The sentences that start within two offsets.


def passage_bounds(start: int, scale: int = 1) -> tuple[int, int]:
    """The passage of the sentence at this offset holds those that start within these bounds."""
    first = start - start % (_LENGTH * scale)
    return first - _BEFORE * scale, first + (_LENGTH + _AFTER) * scale


def passage_id(sentence: Sentence) -> tuple[int, int]:
    """What the stored sentences of one passage share."""
    first, *others = sentence.passage or [sentence]
    return first.id, len(others)


def in_passages(sentences: Iterable[Sentence], document: Sequence[Sentence]) -> list[Sentence]:
    """Some of a document's sentences, each with its passage. `document` is in order."""
    starts = [sentence.start for sentence in document]
    find = passage_finder(lambda a, b: document[bisect_left(starts, a) : bisect_left(starts, b)])
    return [  # `replace` would take as long as finding the sentences did.
        Sentence(s.id, s.text, s.document, s.start, s.section, s.group, find(s.start))
        for s in sentences
    ]


def passage_finder(between: Between) -> Callable[[int], tuple[Sentence, ...]]:
    """For one document, the passage at an offset. Equal passages are one object."""
    fetched = cache(lambda bounds: tuple(between(*bounds)))

    @cache
    def passage(first: int) -> tuple[Sentence, ...]:
        near = fetched(passage_bounds(first))
        if len(near) == 1 and near[0].start:  # Too little to tell how much of it is markup.
            near = fetched(passage_bounds(first, _SCALES[0]))
        return fetched(passage_bounds(first, _scale(near)))

    return lambda start: passage(start - start % _LENGTH)


def _scale(near: Sequence[Sentence]) -> int:
    extent = near[-1].start - near[0].start if near else 0
    read = sum(len(readable(sentence.text)) + 1 for sentence in near[:-1]) or 1
    return next((scale for scale in _SCALES if scale * read <= extent), 1)
