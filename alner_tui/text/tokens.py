"""Words for models and screens, and the coarser tokens in which cost is counted."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from unicodedata import category

from alner_tui.text.view import View, has_invisible, readable

Offsets = tuple[int, int]

_LETTER = r"[^\W\d_\u3040-\u30ff\u3400-\u9fff]"  # Kana and ideographs stand alone: no spaces.
# Letters part from digits, so that `metformin500mg` and `q6h` can hold several spans.
_ASCII_WORD = re.compile(r"[A-Za-z]+|[0-9]+(?:\.[0-9]+)?|\S")
_PUNCTUATION = bytes(code for code in range(128) if re.match(r"[^\w\s]", chr(code)))
_AS_SPACES = bytes(code if re.match(r"\w", chr(code)) else 32 for code in range(256))


@cache
def _marks() -> str:
    """Accents and vowel signs, which `re` takes for no part of a word."""
    return "".join(c for c in map(chr, range(0x300, 0x10000)) if category(c)[0] == "M")


@cache
def _any_word() -> re.Pattern[str]:
    mark = f"[{_marks()}\U0001f3fb-\U0001f3ff]"
    word = rf"(?:{_LETTER}++(?:{mark}|[\u200c\u200d])*+)++"
    return re.compile(rf"{word}|\d+(?:\.\d+)?|\S(?:{mark}|\u200d\S)*")


@cache
def _any_cost_token() -> re.Pattern[str]:
    return re.compile(rf"\w[\w{_marks()}]*|\S")


def tokenize_untouched(text: str) -> list[Offsets]:
    """Tokens that hold every character but white space, for files that must rebuild the text."""
    pattern = _ASCII_WORD if text.isascii() else _any_word()
    return [match.span() for match in pattern.finditer(text)]


def tokenize(text: str) -> list[Offsets]:
    """Where the words of the readable view lie in the text."""
    if has_invisible(text) and (view := View(text)).text.strip():
        return [view.back(*token) for token in tokenize_untouched(view.text)]
    return tokenize_untouched(text)


def split_words(text: str) -> list[str]:
    """The words at `tokenize`'s offsets, as they read."""
    if text.isascii():
        return _ASCII_WORD.findall(text)
    # A project from release 0.1 can hold a sentence with nothing to read. It keeps its tokens.
    return _any_word().findall(readable(text)) or _any_word().findall(text)


def count_cost_tokens(text: str) -> int:
    if text.isascii():  # The same count as below, in a third of the time.
        raw = text.encode()
        marks = len(raw) - len(raw.translate(None, _PUNCTUATION))
        return len(raw.translate(_AS_SPACES).split()) + marks
    return len(_any_cost_token().findall(readable(text)))


def cut_at(tokens: Sequence[Offsets], edges: Iterable[int]) -> list[Offsets]:
    """Split each token that an edge falls inside."""
    cuts = sorted(set(edges))
    return [
        piece
        for start, end in tokens
        for piece in pairwise([start, *(cut for cut in cuts if start < cut < end), end])
    ]
