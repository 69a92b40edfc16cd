"""The feature groups (paper 2, section 4.1): the attributes of each word of some sentences."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from alner_tui.learners.chain import Floats, Ints
from alner_tui.learners.features.keys import Block, Keys, joined, keys_of
from alner_tui.learners.features.tagger import part_of_speech
from alner_tui.learners.features.vectors import (
    LONGEST_WORD,
    Vectors,
    nearest,
    sentence_vectors,
    sequence_vectors,
)
from alner_tui.lexicon import Lexicon
from alner_tui.lexicon.index import Words

_NEIGHBOURS = (-2, -1, 1, 2)
_BAG = 5  # Words either side that count wherever they stand.
_DISTANCES = (2, 4, 8)  # To the nearest term, in bands.
# The nearest of these says what role a phrase has: `treated for`, `caused by`.
_LINKS = frozenset(
    "after as at because before but by despite during following for from in of on to when which"
    " while who with without".split()
)
_REPEATS = re.compile(r"(.)\1+")


def shape(word: str) -> str:
    """`Xx` for `Aspirin`, `0.0` for `12.5`."""
    kinds = (
        "X" if c.isupper() else "x" if c.isalpha() else "0" if c.isdigit() else c for c in word
    )
    return _REPEATS.sub(r"\1", "".join(kinds))


@lru_cache(maxsize=1 << 17)
def _surface(word: str) -> tuple[Keys, Keys]:
    """A word's own attributes, and those that its neighbours see, of which the first is itself."""
    lower = word.lower()
    shown = [f"word {lower}", f"shape {shape(word)}", f"suffix {lower[-3:]}"]
    own = [
        *shown,
        *(f"prefix {lower[:n]}" for n in (2, 3, 4) if n < len(lower)),
        *(f"suffix {lower[-n:]}" for n in (2, 4, 5) if n < len(lower)),
        *(f"gram {lower[at : at + 3]}" for at in range(1, len(lower) - 3)),
    ]
    keys = keys_of(dict.fromkeys(own))
    return keys, keys[: len(shown)]


@lru_cache(maxsize=1 << 17)
def _part_of_speech(word: str) -> int:
    return int(keys_of([part_of_speech(word)])[0])


@dataclass(frozen=True)
class Extractor:
    """What a word's features are computed from: the group letters, a lexicon and word vectors."""

    groups: str
    lexicon: Lexicon
    vectors: Vectors


class Text:
    """The words of several sentences, end to end, from which their features are computed."""

    def __init__(self, sentences: Sequence[Sequence[str]], extractor: Extractor) -> None:
        self.sentences, self.extractor = sentences, extractor
        self.lengths = np.fromiter(map(len, sentences), np.intp, len(sentences))
        words = list(chain.from_iterable(sentences))
        numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
        self.spellings = [word[:LONGEST_WORD] for word in numbers]
        self.words = np.fromiter(map(numbers.__getitem__, words), np.intp, len(words))
        self.sentence_of = np.repeat(np.arange(len(sentences)), self.lengths)
        self._spellings_at = {0: self.words}
        self.word_vectors, self.word_clusters = extractor.vectors.of_words(self.spellings)

    @cached_property
    def embeddings(self) -> Floats:
        return sentence_vectors(self.word_vectors, self.words, self.lengths)

    def blocks(self) -> Iterator[Block]:
        groups = self.extractor.groups
        yield Block.of([keys_of(["bias"])], np.zeros_like(self.words))
        if "A" in groups:
            yield from self._surface()
        if "B" in groups:
            tags = np.array([_part_of_speech(word) for word in self.spellings], np.uint64)
            yield from self._shifted(Block.of_values("tag", tags, self.words), (0, -1, 1))
        if "C" in groups:
            yield from self._semantic()
        yield from self._word_clusters()
        yield from self._sequence_clusters()

    @cached_property
    def _room(self) -> tuple[Ints, Ints]:
        """How many words of its sentence lie before each word, and after it."""
        stops = np.cumsum(self.lengths)[self.sentence_of]
        after = stops - 1 - np.arange(len(stops))
        return self.lengths[self.sentence_of] - 1 - after, after

    def _at(self, values: np.ndarray, offset: int | Ints, edge: int) -> np.ndarray:
        """For each word, the value of the one `offset` further on, or `edge` past the sentence."""
        before, after = self._room
        there = values.take(np.arange(len(values)) + offset, mode="clip")
        return np.where((-offset <= before) & (offset <= after), there, edge)

    def _spelling_at(self, offset: int) -> Ints:
        """Past the sentence, one more than the last. Blocks that share these are scored as one."""
        if offset not in self._spellings_at:
            self._spellings_at[offset] = self._at(self.words, offset, len(self.spellings))
        return self._spellings_at[offset]

    def _pairs(self, offset: int) -> tuple[Ints, Ints, Ints]:
        """Both spellings of each distinct pair of a word and that neighbour; each word's pair."""
        width = len(self.spellings) + 1
        codes = self.words * width + self._spelling_at(offset)
        pairs, items = np.unique(codes, return_inverse=True)
        return pairs // width, pairs % width, items

    def _nearest(self, marked: np.ndarray, side: int) -> Ints:
        """The offset of the nearest marked word on that side, which may lie past the sentence."""
        marks = np.flatnonzero(marked)
        gaps = np.diff(marks + (side < 0), prepend=0, append=len(marked))
        targets = np.r_[-1, marks] if side < 0 else np.r_[marks, len(marked)]
        offsets: Ints = targets.repeat(gaps) - np.arange(len(marked))
        return offsets

    def _shifted(self, block: Block, offsets: Sequence[int]) -> Iterator[Block]:
        """The block as each neighbour has it; past the sentence lies an item with no attributes."""
        for offset in offsets:
            keys = joined(block.keys, keys_of([f"at {offset}"]))
            if block.items is self.words:
                items = self._spelling_at(offset)
            else:
                items = self._at(block.items, offset, len(block.sizes))
            yield Block(keys, np.r_[block.sizes, 0], items)

    def _surface(self) -> Iterator[Block]:
        found = [_surface(word) for word in self.spellings]
        yield Block.of([own for own, _ in found], self.words)
        shown = Block.of([keys for _, keys in found], self.words)
        yield from self._shifted(shown, _NEIGHBOURS)
        lower = np.pad(shown.keys[np.cumsum(shown.sizes) - shown.sizes], (0, 1))
        for side in (-1, 1):
            yield from self._context(lower, side)
        before, after = self._room
        yield Block.of_values("edge", np.arange(4), (before > 0) + 2 * (after > 0))

    def _context(self, lower: Keys, side: int) -> Iterator[Block]:
        """What lies beyond the neighbours tells a drug's harm from its reason.

        `lower` has a key for each spelling, and a last one, 0, for what is past the sentence.
        """
        own, others, items = self._pairs(side)
        pairs = joined(lower[own], lower[others])
        yield Block.of_values(f"pair {side}", pairs, items)
        bag = Block.of_values("bag", lower[:-1], self.words)
        keys, sizes = joined(bag.keys, keys_of([f"side {side}"])), np.r_[bag.sizes, 0]
        for offset in range(side, side * (_BAG + 1), side):
            yield Block(keys, sizes, self._spelling_at(offset))
        is_link = np.array([word.lower() in _LINKS for word in self.spellings], bool)
        offsets = self._nearest(is_link[self.words], side)
        yield Block.of_values(f"link {side}", lower, self._at(self.words, offsets, len(is_link)))
        if side < 0:
            phrases = np.pad(pairs, (0, 1))
            yield Block.of_values("link phrase", phrases, self._at(items, offsets, len(pairs)))

    def _semantic(self) -> Iterator[Block]:
        """For each type: 0 outside its terms, 1 on a term's first word, 2 on a later one."""
        indexes = self.extractor.lexicon.indexes
        words, places = Words(self.sentences if indexes else []), np.arange(len(self.words))
        for label, index in indexes.items():
            reach = np.maximum.accumulate(places + index.longest_phrases(words))
            states = np.where(np.r_[0, reach][:-1] > places, 2, reach > places)
            keys = [keys_of([]), keys_of([f"opens {label}"]), keys_of([f"continues {label}"])]
            yield from self._shifted(Block.of(keys, states), (0, -1, 1))
            for side in (-1, 1):
                offsets = self._nearest(states > 0, side)
                bands = 1 + np.searchsorted(_DISTANCES, abs(offsets))
                keys = [keys_of([f"{label} {side} {band}"]) for band in range(len(_DISTANCES) + 1)]
                yield Block.of([keys_of([]), *keys], bands * (self._at(states, offsets, 0) > 0))

    def _word_clusters(self) -> Iterator[Block]:
        coarse, fine = self.word_clusters.T
        for letter, clusters, offsets in (
            ("D", coarse, (0, *_NEIGHBOURS)),
            ("G", fine, (0,)),
            ("H", fine, (-1, 1)),
        ):
            if letter in self.extractor.groups:
                yield from self._shifted(Block.of_values(letter, clusters, self.words), offsets)

    def _sequence_clusters(self) -> Iterator[Block]:
        groups, centres = self.extractor.groups, self.extractor.vectors.centres
        if "J" in groups or "K" in groups:
            rows = np.pad(self.word_vectors, ((0, 1), (0, 0)))  # The last word pairs with zeros.
            own, following, items = self._pairs(1)
            clusters = nearest(centres["bigrams"], sequence_vectors(rows[own] + rows[following]))
            offsets = [offset for letter, offset in (("J", -1), ("K", 0)) if letter in groups]
            yield from self._shifted(Block.of_values("bigram", clusters, items), offsets)
        for letter, kind in (("L", "sentences"), ("M", "fine_sentences")):
            if letter in groups:
                clusters = nearest(centres[kind], self.embeddings)
                yield Block.of_values(letter, clusters, self.sentence_of)
