"""Word, lexical and sequence vectors, and their clusters (paper 2, section 3.1)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from alner_tui.learners.chain import Floats, Ints
from alner_tui.learners.features.keys import Keys, digest, keys_of
from alner_tui.lexicon.index import HashSet

LEXICAL_SIZE = 30
LONGEST_WORD = 40  # Characters that count; a longer word is an identifier or a blob.
_DIGIT = re.compile(r"\d")


def preprocess(word: str) -> str:
    """Lower case, every digit a 0, and nothing for punctuation."""
    return _DIGIT.sub("0", word[:LONGEST_WORD].lower()) if word[:1].isalnum() else ""


def unit(rows: Floats) -> Floats:
    """Each row at length 1; a row of zeros stays."""
    scaled: Floats = rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12)
    return scaled


def character_grams(word: str) -> list[str]:
    """The 1- to 4-grams, and the pairs with one character skipped."""
    grams = [word[at : at + n] for n in range(1, 5) for at in range(len(word) - n + 1)]
    return grams + [f"{a} {b}" for a, b in zip(word, word[2:], strict=False)]


@lru_cache(maxsize=1 << 17)
def _lexical_sum(word: str) -> Floats:
    """A gram's hash is its random vector, so there is no table to keep."""
    noise = b"".join([digest(gram, LEXICAL_SIZE) for gram in character_grams(word)])
    grams = np.frombuffer(noise, np.uint8).reshape(-1, LEXICAL_SIZE)
    total: Floats = (grams - np.float32(127.5)).sum(axis=0)
    return total


@lru_cache(maxsize=1 << 17)
def _entry(word: str) -> tuple[int, Floats]:
    plain = preprocess(word)
    return int(keys_of([plain])[0]), _lexical_sum(plain)


def sequence_vectors(sums: Floats) -> Floats:
    """From the summed `Vectors.of_words` rows of each bigram or sentence."""
    return unit(np.hstack([unit(sums[:, :-LEXICAL_SIZE]), unit(sums[:, -LEXICAL_SIZE:])]))


def sentence_vectors(word_vectors: Floats, words: Ints, lengths: Ints) -> Floats:
    """`words` are rows of `word_vectors`, sentence after sentence."""
    counts = csr_array(
        (np.ones(len(words), np.float32), words, np.r_[0, np.cumsum(lengths)]),
        (len(lengths), len(word_vectors)),
    )
    return sequence_vectors(counts @ word_vectors)


def nearest(centres: Floats, rows: Floats) -> Ints:
    """Each row's K-means cluster; -1 if there are no clusters."""
    if not len(centres):
        return np.full(len(rows), -1)
    clusters: Ints = (rows @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
    return clusters


@dataclass(frozen=True)
class Vectors:
    """Word vectors, and clusters of words and sequences, learnt from unlabelled text."""

    vocabulary: Keys  # Sorted.
    # A row for each word of the vocabulary, and a last one for all other words.
    skip_gram: Floats  # However they were made; saved models hold them under this name.
    word_clusters: Ints  # Coarse and fine.
    centres: dict[str, Floats] = field(default_factory=dict)  # Of bigram and sentence clusters.

    def of_words(self, words: Sequence[str]) -> tuple[Floats, Ints]:
        """Each word's own vector and its lexical one side by side, and its clusters."""
        entries = [_entry(word) for word in words]
        rows = HashSet(self.vocabulary).locate(np.array([key for key, _ in entries], np.uint64))
        lexical = np.array([total for _, total in entries], np.float32).reshape(-1, LEXICAL_SIZE)
        return np.hstack([self.skip_gram[rows], unit(lexical)]), self.word_clusters[rows]

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {**vars(self), **self.centres}
        del arrays["centres"]
        with path.open("wb") as file:
            np.savez(file, **arrays)

    @classmethod
    def load(cls, path: Path) -> Vectors:
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
        words = [arrays.pop(name) for name in ("vocabulary", "skip_gram", "word_clusters")]
        return cls(words[0], words[1], words[2], arrays)
