"""Every random choice has a seed of its own, so that a resumed run makes the same ones."""

from zlib import crc32

import numpy as np


def generator(seed: int, number: int, purpose: str) -> np.random.Generator:
    return np.random.default_rng([seed, number, crc32(purpose.encode())])


def derive(seed: int, number: int, purpose: str) -> int:
    return int(generator(seed, number, purpose).integers(2**31))
