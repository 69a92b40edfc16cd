"""Words and tags of many sentences, end to end in arrays, with no object for each word."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from alner_tui.text.tokens import tokenize
from alner_tui.text.view import has_invisible

Positions = NDArray[np.integer]


def word_offsets(
    texts: Sequence[str], split: Sequence[Sequence[str]]
) -> tuple[Positions, Positions]:
    """Where each word starts and ends in its text.

    In plain text, every character but white space is in exactly one word, so their lengths give
    their places.
    """
    if any(map(has_invisible, texts)):
        edges = np.array([token for text in texts for token in tokenize(text)], np.intp)
        return edges[:, 0], edges[:, 1]
    sizes = np.fromiter(map(len, chain.from_iterable(split)), np.intp)
    characters = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<U1")
    visible, stops = np.flatnonzero(~np.strings.isspace(characters)), np.cumsum(sizes)
    bases = np.cumsum([0, *map(len, texts)])[:-1].repeat(list(map(len, split)))
    starts = visible[stops - sizes] - bases
    return starts, starts + sizes


def tagged_runs(tags: Positions, firsts: Positions) -> tuple[Positions, Positions, Positions]:
    """The first word, last word and type number of each span that BIO tags describe.

    `firsts` are the sentences' first words. An I that continues nothing opens a span, as in IOB1.
    """
    kinds = (tags + 1) // 2
    continues = (tags % 2 == 0) & (kinds == np.roll(kinds, 1))
    continues[firsts] = False
    opens = np.flatnonzero((tags > 0) & ~continues)
    return opens, np.flatnonzero((tags > 0) & ~np.roll(continues, -1)), kinds[opens] - 1
