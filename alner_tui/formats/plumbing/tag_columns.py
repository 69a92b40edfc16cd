"""Which columns of a CoNLL file hold the words and the tags."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from alner_tui.formats.plumbing.tags import TAG

_CHUNKS = frozenset("NP VP PP ADJP ADVP SBAR PRT INTJ CONJP LST UCP".split())
_MOST_COLUMNS = 30
_INDEX = re.compile(r"\d+(?:[-.:_]\d+)*")


class Columns(NamedTuple):
    """The word's column, and the tags', which count from the end of the line."""

    word: int
    tags: tuple[int, ...]


def cells_of(line: str) -> list[str]:
    return [cell.strip(" ") for cell in line.split("\t")] if "\t" in line else re.split(" +", line)


def find_columns(lines: Iterable[str]) -> Columns:
    """From the lines of tokens.

    Columns before the word hold numbers, or a name that runs on. After such an index each column of
    tags is a level of nesting, as in GermEval; otherwise the last that has entities counts, as in
    CoNLL-2003.
    """
    total, previous, indexes = 0, list[str](), Counter[int]()
    fits, types = Counter[int](), defaultdict[int, set[str]](set)
    for line in lines:
        cells = cells_of(line)
        total += 1
        for place, cell in enumerate(cells[:-2]):
            if not (_INDEX.fullmatch(cell) or cell in previous[place : place + 1] or total == 1):
                break
            indexes[place] += 1
        previous = cells
        for place in range(-1, -min(len(cells), _MOST_COLUMNS), -1):
            if TAG.fullmatch(cells[place]):
                fits[place] += 1
                types[place].add(cells[place][2:])
    word = sum(count > max(0.75 * total, 1) for count in indexes.values())
    tagged = [
        place
        for place in sorted(fits, reverse=True)
        if fits[place] > total / 2 and types[place] - _CHUNKS - {""}
    ]
    chosen = tagged if word else tagged[:1]
    plain = [place for place in sorted(fits, reverse=True) if fits[place] > total / 2]
    return Columns(word, tuple(chosen or plain[:1] or [-1]))


def is_range(index: str) -> bool:
    """CoNLL-U gives a contraction a line `3-4` above its words."""
    first, dash, last = index.partition("-")
    return bool(dash) and first.isdecimal() and last.isdecimal()
