"""From words to windows of word pieces, and from those to padded batches."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from torch import Tensor

from alner_tui.learners.transformer.context import Input

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

_MOST_PIECES_A_WORD = 12  # Only the first is tagged; a hash or a URL must not fill a window.
_MOST_WORDS_CACHED = 200_000
_SPLITTING = Lock()  # A tokenizer refuses a second thread.


class Window(NamedTuple):
    """A run of one sentence's word pieces that is short enough for the encoder."""

    pieces: list[int]
    heads: list[int]  # The position of the first piece of each word that this window tags.


class Batch(NamedTuple):
    """The windows of several sentences, as padded tensors."""

    pieces: Tensor  # Windows by positions.
    attention: Tensor
    heads: Tensor  # Each word's index among all positions, sentence after sentence.
    openers: Tensor  # The row of each sentence's first window.


class WordPieces:
    """Words are tokenised one by one, so each is done once and none can shift its neighbours."""

    def __init__(self, split: Callable[[list[str]], list[list[int]]], stand_in: int) -> None:
        self._split, self._stand_in, self._known = split, [stand_in], dict[str, list[int]]()

    def of(self, words: Iterable[str]) -> Mapping[str, list[int]]:
        """The pieces of at least these words."""
        if len(known := self._known) > _MOST_WORDS_CACHED:
            known = self._known = {}
        if new := list(set(words).difference(known)):
            # The space tells a RoBERTa-style tokenizer that a word starts here.
            with _SPLITTING:
                split = self._split([f" {word}" for word in new])
            for word, pieces in zip(new, split, strict=True):
                known[word] = pieces[:_MOST_PIECES_A_WORD] or self._stand_in
        return known


class WindowTokenizer:
    """Turns sentences of words into windows of word pieces, and those into batches."""

    def __init__(self, tokenizer: PreTrainedTokenizerBase, window: int) -> None:
        self.tokenizer, self.window = tokenizer, window
        self._pieces = WordPieces(self._split, tokenizer.unk_token_id or 0)
        bare, framed = (
            tokenizer("a", add_special_tokens=add)["input_ids"] for add in (False, True)
        )
        at = framed.index(bare[0])
        self._opening, self._closing = framed[:at], framed[at + len(bare) :]

    def _split(self, words: list[str]) -> list[list[int]]:
        return list(self.tokenizer(words, add_special_tokens=False)["input_ids"])

    def windows(self, sentences: Sequence[Sequence[str]]) -> list[list[Window]]:
        known = self._pieces.of(chain.from_iterable(sentences))
        return [list(self._cut([known[word] for word in words])) for words in sentences]

    def _cut(self, words: list[list[int]]) -> Iterator[Window]:
        """Long text goes in overlapping windows, each word tagged with context on both sides."""
        starts = list(accumulate(map(len, words), initial=0))
        pieces, room = (
            list(chain.from_iterable(words)),
            self.window - len(self._opening + self._closing),
        )
        margin, done = room // 8, 0
        while done < len(words):
            left = max(starts[done] - margin, 0)
            limit = len(pieces) if left + room >= len(pieces) else left + room - margin
            stop = done + 1
            while stop < len(words) and starts[stop + 1] <= limit:
                stop += 1
            yield Window(
                self._opening + pieces[left : left + room] + self._closing,
                [start - left + len(self._opening) for start in starts[done:stop]],
            )
            done = stop

    def batch(self, sentences: Sequence[Sequence[Window]], device: torch.device) -> Batch:
        windows = list(chain.from_iterable(sentences))
        lengths = np.array([len(window.pieces) for window in windows])
        attention = np.arange(width := lengths.max()) < lengths[:, None]
        pieces = np.full(attention.shape, self.tokenizer.pad_token_id or 0)
        pieces[attention] = list(chain.from_iterable(window.pieces for window in windows))
        heads = [row * width + head for row, window in enumerate(windows) for head in window.heads]
        openers = list(accumulate(map(len, sentences[:-1]), initial=0))
        arrays = (pieces, attention, heads, openers)
        return Batch(*(torch.as_tensor(array, device=device) for array in arrays))


def wanted_words(inputs: Sequence[Input]) -> np.ndarray:
    """Among the words of these inputs, end to end, those that are not only context."""
    bases = accumulate((len(own.words) for own in inputs), initial=0)
    return np.concatenate(
        [
            np.arange(base + place.start, base + place.stop)
            for own, base in zip(inputs, bases, strict=False)
            for place in own.places.values()
        ]
    )


def count_pieces(sentences: Sequence[Sequence[Window]]) -> np.ndarray:
    return np.array([sum(len(window.pieces) for window in windows) for windows in sentences])


def batches_by_length(sizes: np.ndarray, keys: np.ndarray, budget: int) -> list[list[int]]:
    """Group sentences in the order of their keys, so that no padded batch passes the budget."""
    batches: list[list[int]] = []
    widest = budget + 1
    for index in np.argsort(keys, kind="stable").tolist():
        widest = max(widest, sizes[index])
        if not batches or widest * (len(batches[-1]) + 1) > budget:
            batches.append([])
            widest = sizes[index]
        batches[-1].append(index)
    return batches
