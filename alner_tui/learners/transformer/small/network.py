"""The small model's network, and its batches."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, embedding_bag, pad

from alner_tui.learners.transformer.fast.dropout import drop
from alner_tui.learners.transformer.pieces import WordPieces

WIDTH = 96
_REACHES = (1, 2, 4, 1)  # Each convolution reads a word and the two that are this far from it.
_POOLED_BEFORE, _POOLED_WIDTH = 2, 32  # The convolution before which sentences are pooled.
_GAP = [""] * max(_REACHES)  # Between two inputs, so that neither reaches the other.
_SHAPES = 4
_DROPOUT = 0.1


class WordBatch(NamedTuple):
    """Inputs end to end, each followed by a gap. Spelling 0 is the gap's."""

    pieces: Tensor  # Of each spelling, end to end.
    sizes: Tensor  # The pieces in each spelling.
    shapes: Tensor
    spellings: Tensor  # Of each word.
    sentences: Tensor  # Of each word, by full stops.
    inputs: Tensor  # Of each of those sentences.

    @classmethod
    def of(cls, inputs: Sequence[Sequence[str]], word_pieces: WordPieces) -> WordBatch:
        words = [*chain.from_iterable((*own, *_GAP) for own in inputs)]
        numbers = {word: number for number, word in enumerate(dict.fromkeys(["", ".", *words]))}
        spellings = np.fromiter(map(numbers.__getitem__, words), np.int64, len(words))
        pieces = list(map(word_pieces.of([*numbers]).__getitem__, numbers))
        sizes = np.fromiter(map(len, pieces), np.int64)
        cases = [(word[:1].isupper(), word.isupper(), word[:1].isdigit()) for word in numbers]
        shapes = 3 * np.column_stack([cases, np.log(sizes)]).astype(np.float32)
        sentences = np.cumsum(np.roll(spellings <= 1, 1))
        owners = np.zeros(sentences[-1] + 1, np.int64)
        owners[sentences] = np.arange(len(inputs)).repeat([len(own) + len(_GAP) for own in inputs])
        flat = np.fromiter(chain.from_iterable(pieces), np.int64)
        return cls(*map(torch.from_numpy, (flat, sizes, shapes, spellings, sentences, owners)))


class SmallNetwork(nn.Module):
    """It keeps the encoder's vectors of word pieces, so it knows words that it never trained on."""

    piece_vectors: Tensor

    def __init__(self, piece_vectors: Tensor, tag_count: int) -> None:
        super().__init__()
        self.register_buffer("piece_vectors", piece_vectors)
        self.word = nn.Sequential(
            nn.Linear(2 * piece_vectors.shape[1] + _SHAPES, 2 * WIDTH),
            nn.GELU(),
            nn.Linear(2 * WIDTH, WIDTH),
        )
        self.convolutions = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in _REACHES)
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(len(_REACHES) + 1))
        self.signals = nn.Linear(WIDTH, _POOLED_WIDTH)
        self.context = nn.Linear(3 * _POOLED_WIDTH, WIDTH)
        self.head = nn.Linear(WIDTH, tag_count)

    def forward(self, batch: WordBatch) -> Tensor:
        """Each word's vector, for `head`. The gaps are left out."""
        is_word = batch.spellings > 0
        states = self._dropped(embedding(batch.spellings, self.word(self._described(batch))))
        for number, reach in enumerate(_REACHES):
            if number == _POOLED_BEFORE:
                states = states + self._context(states, batch, is_word)
            own = pad(self.norms[number](states) * is_word[:, None], (0, 0, reach, reach))
            around = torch.cat([own[: -2 * reach], own[reach:-reach], own[2 * reach :]], dim=1)
            states = states + self.convolutions[number](around).relu()
        vectors: Tensor = self.norms[-1](states.index_select(0, is_word.nonzero()[:, 0]))
        return vectors

    def _described(self, batch: WordBatch) -> Tensor:
        """Each spelling by all of its pieces, by its last (often a suffix) and by its shape."""
        ends, sizes = batch.sizes.cumsum(0), batch.sizes[:, None]
        whole = embedding_bag(batch.pieces, self.piece_vectors, ends - batch.sizes, mode="sum")
        last = embedding(batch.pieces[ends - 1], self.piece_vectors) * (sizes > 1)
        return self._dropped(torch.cat([whole * sizes.rsqrt(), last, batch.shapes], dim=1))

    def _context(self, states: Tensor, batch: WordBatch, is_word: Tensor) -> Tensor:
        """What stands out in a word's sentence, in the one before, and in its whole input."""
        own = _largest(self.signals(states).relu() * is_word[:, None], batch.sentences)
        whole = embedding(batch.inputs, _largest(own, batch.inputs))
        return embedding(batch.sentences, self.context(torch.cat([own, own.roll(1, 0), whole], 1)))

    def _dropped(self, states: Tensor) -> Tensor:
        return drop(states, _DROPOUT * self.training)


def _largest(values: Tensor, groups: Tensor) -> Tensor:
    largest = values.new_zeros(int(groups[-1]) + 1, values.shape[1])
    return largest.scatter_reduce(0, groups[:, None].expand_as(values), values, "amax")
