"""Which columns of a CoNLL file hold the words and the tags."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from alner_tui.formats.plumbing.tags import TAG

_CHUNKS = frozenset("NP VP PP ADJP ADVP SBAR PRT INTJ CONJP LST UCP".split())
_MOST_COLUMNS = 30


class Columns(NamedTuple):
    """The word's column, and the tags', which count from the end of the line."""

    word: int
    tags: tuple[int, ...]


def cells_of(line: str) -> list[str]:
    return [cell.strip(" ") for cell in line.split("\t")] if "\t" in line else re.split(" +", line)


def find_columns(lines: Iterable[str]) -> Columns:
    """From the lines of tokens.

    The first column is an index if it counts the tokens. Then each column of tags is a level of
    nesting, as in GermEval; otherwise the last that has entities counts, as in CoNLL-2003.
    """
    total = counting = 0
    previous, fits, types = None, Counter[int](), defaultdict[int, set[str]](set)
    for line in lines:
        cells = cells_of(line)
        total += 1
        number = int(cells[0]) if cells[0].isdecimal() and len(cells[0]) < 12 else None
        counting += len(cells) > 2 and number is not None and number in (0, 1, (previous or 0) + 1)
        counting += len(cells) > 2 and is_range(cells[0])
        previous = number if number is not None else previous
        for place in range(-1, -min(len(cells), _MOST_COLUMNS), -1):
            if TAG.fullmatch(cells[place]):
                fits[place] += 1
                types[place].add(cells[place][2:])
    is_indexed = total > 1 and counting >= max(0.9 * total - 1, 2)
    tagged = [
        place
        for place in sorted(fits, reverse=True)
        if fits[place] > total / 2 and types[place] - _CHUNKS - {""}
    ]
    chosen = tagged if is_indexed else tagged[:1]
    plain = [place for place in sorted(fits, reverse=True) if fits[place] > total / 2]
    return Columns(int(is_indexed), tuple(chosen or plain[:1] or [-1]))


def is_range(index: str) -> bool:
    """CoNLL-U gives a contraction a line `3-4` above its words."""
    first, dash, last = index.partition("-")
    return bool(dash) and first.isdecimal() and last.isdecimal()
