"""Words for models and screens, and the coarser tokens in which cost is counted."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

Offsets = tuple[int, int]

_LETTER = r"[^\W\d_\u3040-\u30ff\u3400-\u9fff]"  # Kana and ideographs stand alone: no spaces.
_MARK = r"[\u0300-\u036f\ufe0f\U0001f3fb-\U0001f3ff]"
# Letters part from digits, so that `metformin500mg` and `q6h` can hold several spans.
_WORD = re.compile(rf"(?:{_LETTER}+{_MARK}*)+|\d+(?:\.\d+)?|\S(?:{_MARK}|\u200d\S)*")
_COST_TOKEN = re.compile(r"\w+|[^\w\s]")


def tokenize(text: str) -> list[Offsets]:
    return [match.span() for match in _WORD.finditer(text)]


def split_words(text: str) -> list[str]:
    """The strings at `tokenize`'s offsets."""
    return _WORD.findall(text)


def count_cost_tokens(text: str) -> int:
    return len(_COST_TOKEN.findall(text))


def cut_at(tokens: Sequence[Offsets], edges: Iterable[int]) -> list[Offsets]:
    """Split each token that an edge falls inside."""
    cuts = sorted(set(edges))
    return [
        piece
        for start, end in tokens
        for piece in pairwise([start, *(cut for cut in cuts if start < cut < end), end])
    ]
