"""Attributes as 64-bit keys: arrays of them match quickly, and no file of a model quotes a note."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from alner_tui.learners.chain import Ints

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


def locate(known: Keys, keys: Keys) -> Ints:
    """Where each key is in the sorted `known`, or -1."""
    if not len(known):
        return np.full(len(keys), -1)
    at = np.searchsorted(known, keys)
    return np.where(known.take(at, mode="clip") == keys, at, -1)


class Block(NamedTuple):
    """Attributes that many words share, such as those of one spelling, are listed once."""

    keys: Keys  # Of each item, end to end.
    sizes: Ints  # Of each item.
    items: Ints  # The item that each word has.

    @classmethod
    def of(cls, keys_by_item: Sequence[Keys], items: Ints) -> "Block":
        sizes = np.fromiter(map(len, keys_by_item), np.intp, len(keys_by_item))
        return cls(np.concatenate([keys_of([]), *keys_by_item]), sizes, items)

    @classmethod
    def of_values(cls, name: str, values: Keys | Ints) -> "Block":
        """One attribute a word."""
        distinct, items = np.unique(values, return_inverse=True)
        return cls(joined(keys_of([name]), distinct), np.ones(len(distinct), np.intp), items)

    def matrix(self, attributes: Keys) -> csr_array:
        """Items by the sorted `attributes`; other keys are dropped."""
        columns = locate(attributes, self.keys)
        bounds = np.r_[0, np.cumsum(columns >= 0)][np.r_[0, np.cumsum(self.sizes)]]
        columns = columns[columns >= 0]
        shape = (len(self.sizes), len(attributes))
        return csr_array((np.ones(len(columns), np.float32), columns, bounds), shape)
