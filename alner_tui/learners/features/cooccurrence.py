"""Word vectors from counts of neighbours, in the place of paper 2's skip-gram.

Skip-gram implicitly factorises a matrix of pointwise mutual information (Levy and Goldberg 2014).
This factorises that matrix directly.
"""

from collections import Counter
from itertools import chain

import numpy as np
from scipy.sparse import coo_array

from alner_tui.learners.chain import Floats


def cooccurrence_vectors(texts: list[list[str]], size: int) -> tuple[list[str], Floats]:
    """The words that occur twice or more, and a row for each, from two words either side."""
    words = [word for word, count in Counter(chain(*texts)).most_common() if count > 1]
    numbers = {word: number for number, word in enumerate(words)}
    rows = ([numbers[word] for word in text if word in numbers] for text in texts)
    pairs = [pair for row in rows for gap in (1, 2) for pair in zip(row, row[gap:], strict=False)]
    if not pairs:
        return [], np.zeros((0, size), np.float32)
    from sklearn.utils.extmath import randomized_svd

    counts = coo_array((np.ones(len(pairs)), tuple(np.array(pairs).T)), (len(words), len(words)))
    table = (counts + counts.T).tocoo()
    totals = table.sum(axis=1)
    smoothed = totals**0.75  # As skip-gram draws its negatives; rare neighbours then count less.
    expected = totals[table.row] * smoothed[table.col] / smoothed.sum()
    table.data = np.maximum(np.log(table.data / expected), 0)
    left, strengths, _ = randomized_svd(table.tocsr(), size, random_state=0)
    vectors = (left * np.sqrt(strengths)).astype(np.float32)
    return words, np.pad(vectors, ((0, 0), (0, size - vectors.shape[1])))
