"""Words as a search compares them: without case, accents, punctuation or line breaks."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import normalize

from alner_tui.text.documents import Sentence
from alner_tui.text.tokens import Offsets, split_words

_ACCENTS = re.compile("[\u0300-\u036f]")
_ASCII_WORD = re.compile(r"[a-z]+|[0-9]+(?:\.[0-9]+)?")


def search_words(text: str) -> list[str]:
    if text.isascii():  # The same words, in a third of the time.
        return _ASCII_WORD.findall(text.lower())
    words = (_ACCENTS.sub("", normalize("NFD", w.casefold())) for w in split_words(text))
    return [word for word in words if word[:1].isalnum()]


class Term(NamedTuple):
    """Whole words in a row. The last may be only the start of a word."""

    words: tuple[str, ...]
    is_prefix: bool = False

    @classmethod
    def exactly(cls, text: str) -> Term:
        return cls(tuple(search_words(text)))

    @classmethod
    def of(cls, text: str) -> Term:
        """As it is typed, with a `*` after a prefix."""
        return cls(tuple(search_words(text)), text.endswith("*"))

    def is_at(self, words: Sequence[str], first: int) -> bool:
        there = list(words[first : first + len(self.words)])
        if there and self.is_prefix:
            there[-1] = there[-1][: len(self.words[-1])]
        return tuple(there) == self.words


class Wording:
    """A text's words and their places, for finding terms in it."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence, pairs = sentence, zip(sentence.words, sentence.tokens, strict=True)
        placed = [(folded, token) for word, token in pairs for folded in search_words(word)]
        self._words, self._tokens = [word for word, _ in placed], [token for _, token in placed]
        self._firsts = defaultdict[str, list[int]](list)
        for at, word in enumerate(self._words):
            self._firsts[word].append(at)

    def find(self, term: Term) -> list[Offsets]:
        if not term.words:
            return []
        firsts = range(len(self._words)) if term.is_prefix else self._firsts[term.words[0]]
        return [
            (self._tokens[at][0], self._tokens[at + len(term.words) - 1][1])
            for at in firsts
            if term.is_at(self._words, at)
        ]
