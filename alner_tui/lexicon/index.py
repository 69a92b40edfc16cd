"""Terms as sorted 64-bit hashes, matched against many sentences at once.

Arrays load in an instant at any size and need no pickle. Words are compared without regard to
case, accents, plurals or possessives, but an acronym matches only capitals. Saved models hold these
hashes, so a change to them is a change of format.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import blake2b
from itertools import chain
from unicodedata import combining, normalize

import numpy as np
from numpy.typing import NDArray

from alner_tui.text.arrays import Positions
from alner_tui.text.tokens import split_words

Hashes = NDArray[np.uint64]

WINDOW = 7  # MWOM: three tokens either side of one token.
_LONGEST_TERM = 24  # Words; longer entries are definitions, not mentions.
_TERMS_AT_ONCE = 50_000  # Bounds the memory of their words.
_BASE = np.uint64(0x9E3779B97F4A7C15)
FUNCTION_WORDS = frozenset("a an and as at by for from in of on or the to with s".split())
_LOOK_ALIKES = str.maketrans("’‘‐‑–", "''---")
_APOSTROPHES = frozenset("'’‘´`")
_ACRONYM = re.compile(r"([^\W\d_]{1,5}?)s?")
# Acronyms that are also everyday words, as they are in a note that was typed in capitals.
_EVERYDAY = frozenset(
    """A ALL AM AN AND ARE AS AT BE BUT BY CAN DID DO FOR GO HAD HAS HE HER HIS HIT I IF IN IS IT
    MAY ME MEN NO NOT OF OFF ON ONE OR OUT PER SHE SO TEN THE TO TWO UP US WAS WE WHO""".split()
)


def stem(word: str) -> str:
    """What a word shares with its plural and its other spellings. It need not be a word itself."""
    if not word.isascii():
        letters = (c for c in normalize("NFKD", word.translate(_LOOK_ALIKES)) if not combining(c))
        word = "".join(letters) or word
    word = word.casefold()
    if len(word) > 3 and word.endswith("sis"):
        return word[:-2] + "e"  # thrombosis, thromboses
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us")):
        word = word[:-1]
    if len(word) > 3 and word.endswith("ie"):
        return word[:-2] + "y"
    takes_es = len(word) > 3 and word.endswith(("sse", "use", "she", "che", "xe"))
    return word[:-1] if takes_es else word


def acronym_in(word: str) -> str:
    """The letters of a short word in capitals, less the s of a plural; otherwise nothing."""
    match = _ACRONYM.fullmatch(word.removesuffix("S") if len(word) > 4 else word)
    return match[1] if match and match[1].isupper() else ""


def unshouted(term: str) -> str:
    """A term from text that is all in capitals. Only the shortest are then taken for acronyms."""
    return term.lower() if len(term) > 3 and acronym_in(term) else term


def _possessive(words: Sequence[str], at: int, stop: int) -> int:
    """How many of the words after this one only make it possessive: `Crohn's`, `Graves'`."""
    if at + 1 >= stop or words[at + 1] not in _APOSTROPHES:
        return 0
    return 2 if at + 2 < stop and words[at + 2] in ("s", "S") else int(words[at][-1] in "sS")


def without_possessives(words: list[str]) -> list[str]:
    if _APOSTROPHES.isdisjoint(words):
        return words
    kept, at = [], 0
    while at < len(words):
        kept.append(words[at])
        at += 1 + _possessive(words, at, len(words))
    return kept


def _digest(key: str) -> int:
    return int.from_bytes(blake2b(key.encode(errors="surrogatepass"), digest_size=8).digest())


@lru_cache(maxsize=1 << 16)
def _hash_acronym(word: str) -> int:
    """0 for another word."""
    letters = acronym_in(word)
    return _digest(f"{letters} ") if letters else 0


@lru_cache(maxsize=1 << 18)
def _hash_word(word: str) -> int:
    """The lowest bit says whether it is a content word."""
    word = stem(word)
    return _digest(word) & ~1 | (word[0].isalnum() and word not in FUNCTION_WORDS)


class Words:
    """The hashed words of many texts, end to end, with the text that each belongs to."""

    def __init__(self, texts: Sequence[Sequence[str]]) -> None:
        self.lengths = np.fromiter(map(len, texts), np.intp, len(texts))
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.spellings = list(chain.from_iterable(texts))
        self.hashes: Hashes = np.fromiter(map(_hash_word, self.spellings), np.uint64)
        self.text_of = np.repeat(np.arange(len(texts)), self.lengths)
        self.stop = (self.starts + self.lengths)[self.text_of]
        self.is_content = (self.hashes & np.uint64(1)).astype(bool)

    @cached_property
    def acronyms(self) -> tuple[Positions, Hashes]:
        """Where the short words in capitals are, and their hashes as acronyms."""
        words = self.spellings
        others = np.flatnonzero(~np.fromiter(map(str.islower, words), bool, len(words))).tolist()
        found = [at for at in others if _hash_acronym(words[at]) and not self._is_shouted(at)]
        hashes = np.fromiter((_hash_acronym(words[at]) for at in found), np.uint64, len(found))
        return np.array(found, np.intp), hashes

    def _is_shouted(self, at: int) -> bool:
        """As `ALL` is in `TAKES ALL HER PILLS`."""
        has_next = self.spellings[at] in _EVERYDAY and at + 1 < self.stop[at]
        return bool(has_next and self.spellings[at + 1].isupper())

    @cached_property
    def possessives(self) -> Positions:
        """For each word, the number of words after it that make it possessive."""
        counts = np.zeros(len(self.hashes), np.intp)
        marks = np.isin(self.hashes[1:], np.fromiter(map(_hash_word, _APOSTROPHES), np.uint64))
        for at in np.flatnonzero(marks).tolist():
            counts[at] = _possessive(self.spellings, at, self.stop.item(at))
        return counts


class HashSet:
    """A set of 64-bit hashes in a sorted array, which looks up many at once."""

    def __init__(self, hashes: Hashes) -> None:
        """`hashes` are sorted and distinct."""
        self.hashes = hashes

    @classmethod
    def of(cls, *parts: Hashes) -> HashSet:
        hashes = np.sort(np.concatenate([np.empty(0, np.uint64), *parts]))
        return cls(hashes[np.r_[True, hashes[1:] != hashes[:-1]][: len(hashes)]])

    @cached_property
    def _directory(self) -> tuple[Positions, np.uint64]:
        """By leading bits, the place of a hash that has them. It settles most queries."""
        bits = len(self.hashes).bit_length() + 3
        directory, shift = np.full(1 << bits, -1, np.int32), np.uint64(64 - bits)
        directory[self.hashes >> shift] = np.arange(len(self.hashes))
        return directory, shift

    def locate(self, queries: Hashes) -> Positions:
        """Where each is among the hashes, or -1."""
        directory, shift = self._directory
        places: Positions = directory.take((queries >> shift).view(np.int64))
        listed = np.flatnonzero(places >= 0)
        unsure = listed[self.hashes[places[listed]] != queries[listed]]
        at = np.searchsorted(self.hashes, queries[unsure])
        places[unsure] = np.where(self.hashes.take(at, mode="clip") == queries[unsure], at, -1)
        return places

    def contains(self, queries: Hashes) -> NDArray[np.bool_]:
        return self.locate(queries) >= 0


@dataclass(frozen=True)
class TermIndex:
    """The terms of one entity type, as sets of hashes that text is matched against."""

    phrases: HashSet  # Whole terms, in word order.
    prefixes: HashSet  # Their proper prefixes.
    bags: HashSet  # The content words of multi-word terms, in any order.
    bag_words: HashSet

    @classmethod
    def build(cls, terms: Sequence[str]) -> TermIndex:
        firsts = range(0, len(terms) or 1, _TERMS_AT_ONCE)
        return cls.union([cls._of(terms[first : first + _TERMS_AT_ONCE]) for first in firsts])

    @classmethod
    def union(cls, indexes: Sequence[TermIndex]) -> TermIndex:
        kinds = zip(*(index.sets for index in indexes), strict=True)
        return cls(*(HashSet.of(*(part.hashes for part in parts)) for parts in kinds))

    @classmethod
    def _of(cls, terms: Iterable[str]) -> TermIndex:
        spellings, acronyms = [], []
        for split in map(split_words, terms):
            if len(split) == 1 and (acronym := _hash_acronym(split[0])):
                acronyms.append(acronym)
            elif 0 < len(split) <= _LONGEST_TERM:
                spellings.append(split)
                bare = without_possessives(split)
                if bare != split and (len(bare) > 1 or len(bare[0]) > 4):  # `Down's` is not `down`.
                    spellings.append(bare)
        words = Words(spellings)
        phrases, prefixes = [np.array(acronyms, np.uint64)], []
        at, rolled = words.starts, words.hashes[words.starts]
        while len(at):
            more = at + 1 < words.stop[at]
            phrases.append(rolled[~more])
            prefixes.append(rolled[more])
            at = at[more] + 1
            rolled = rolled[more] * _BASE + words.hashes[at]
        owners, content = words.text_of[words.is_content], words.hashes[words.is_content]
        bags = np.zeros(len(words.starts), np.uint64)
        np.add.at(bags, owners, content)
        sizes = np.bincount(owners, minlength=len(bags))
        is_bag = (sizes > 1) & (sizes <= WINDOW)
        return cls(
            HashSet.of(*phrases),
            HashSet.of(*prefixes),
            HashSet.of(bags[is_bag]),
            HashSet.of(content[is_bag[owners]]),
        )

    @property
    def sets(self) -> tuple[HashSet, ...]:
        return self.phrases, self.prefixes, self.bags, self.bag_words

    def __or__(self, other: TermIndex) -> TermIndex:
        return TermIndex.union([self, other])

    def longest_phrases(self, words: Words) -> Positions:
        """For each word, the length of the longest term that starts there, or 0."""
        longest = np.zeros(len(words.hashes), np.intp)
        places, acronyms = words.acronyms
        longest[places[self.phrases.contains(acronyms)]] = 1
        first = last = np.arange(len(longest))
        rolled = words.hashes
        while len(first):
            whole = self.phrases.contains(rolled)
            np.maximum.at(longest, first[whole], last[whole] - first[whole] + 1)
            more = self.prefixes.contains(rolled)
            first, last, rolled = first[more], last[more], rolled[more]
            # A term goes on at the next word, and also past a possessive.
            skips = words.possessives[last]
            ways = np.r_[np.arange(len(last)), np.flatnonzero(skips)]
            last = np.r_[last, (last + skips)[skips > 0]] + 1
            within = last < words.stop[first[ways]]
            ways, last = ways[within], last[within]
            first, rolled = first[ways], rolled[ways] * _BASE + words.hashes[last]
        return longest

    def leftmost_phrases(self, words: Words) -> tuple[Positions, Positions]:
        """The first and last words of the longest terms, read from the left without overlap."""
        longest = self.longest_phrases(words)
        found, kept, free = np.flatnonzero(longest), [], 0
        for first, length in zip(found.tolist(), longest[found].tolist(), strict=True):
            if first >= free:
                kept.append(first)
                free = first + length
        firsts = np.array(kept, np.intp)
        return firsts, firsts + longest[firsts] - 1

    def loose_phrases(self, words: Words) -> tuple[Positions, Positions]:
        """MWOM matches: each one's first word, and a bit for each of its words from there on."""
        usable = words.is_content & self.bag_words.contains(words.hashes)
        first = np.flatnonzero(usable)
        members, sums = np.ones_like(first), words.hashes[first]
        for distance in range(1, WINDOW):
            at = first + distance
            grows = (at < words.stop[first]) & usable.take(at, mode="clip")
            first = np.concatenate([first, first[grows]])
            members = np.concatenate([members, members[grows] | 1 << distance])
            sums = np.concatenate([sums, sums[grows] + words.hashes[at[grows]]])
        found = self.bags.contains(sums)
        return first[found], members[found]
