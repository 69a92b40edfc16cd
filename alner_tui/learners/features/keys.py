"""Attributes as 64-bit keys: arrays of them match quickly, and no file of a model quotes a note."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from alner_tui.learners.chain import Ints
from alner_tui.lexicon.index import HashSet

Keys = NDArray[np.uint64]

_SCATTER = np.uint64(0x9E3779B97F4A7C15)


def digest(text: str, size: int) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=size).digest()


def keys_of(names: Iterable[str]) -> Keys:
    return np.frombuffer(b"".join([digest(name, 8) for name in names]), "<u8")


def joined(first: Keys, second: Keys | Ints) -> Keys:
    """The keys of pairs; the order matters."""
    keys: Keys = first * _SCATTER + second.astype(np.uint64)
    return keys


class Block(NamedTuple):
    """One kind of feature for every word, as hashed keys.

    Words that share an item, such as a spelling, share one list of keys.
    """

    keys: Keys  # Of each item, end to end.
    sizes: Ints  # Of each item.
    items: Ints  # The item that each word has.

    @classmethod
    def of(cls, keys_by_item: Sequence[Keys], items: Ints) -> Block:
        sizes = np.fromiter(map(len, keys_by_item), np.intp, len(keys_by_item))
        return cls(np.concatenate([keys_of([]), *keys_by_item]), sizes, items)

    @classmethod
    def of_values(cls, name: str, values: Keys | Ints, items: Ints) -> Block:
        """One attribute an item."""
        return cls(joined(keys_of([name]), values), np.ones(len(values), np.intp), items)

    def matrix(self, attributes: HashSet) -> csr_array:
        """Items by attributes; other keys are dropped."""
        columns = attributes.locate(self.keys)
        bounds = np.r_[0, np.cumsum(columns >= 0)][np.r_[0, np.cumsum(self.sizes)]]
        columns = columns[columns >= 0]
        shape = (len(self.sizes), len(attributes.hashes))
        return csr_array((np.ones(len(columns), np.float32), columns, bounds), shape)
