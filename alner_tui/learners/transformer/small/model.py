"""A trained small model: predicting, saving and loading. It needs no `transformers`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer

from alner_tui.learners.base import Progress, silent
from alner_tui.learners.chain import Ints
from alner_tui.learners.predictions import Predictions, count_words
from alner_tui.learners.transformer.context import Input, inputs_of
from alner_tui.learners.transformer.pieces import WordPieces, wanted_words
from alner_tui.learners.transformer.small.network import WIDTH, SmallNetwork, WordBatch
from alner_tui.text import Sentence

OPTIONS = "small.json"
_WORDS_A_BATCH = 6_000


@dataclass
class SmallModel:
    """It marks each word by itself, with no CRF."""

    types: tuple[str, ...]
    network: SmallNetwork
    tokenizer: Tokenizer
    reads_passages: bool
    threshold: float
    learner: str = "transformer"

    @cached_property
    def word_pieces(self) -> WordPieces:
        def split(words: list[str]) -> list[list[int]]:
            found = self.tokenizer.encode_batch_fast(words, add_special_tokens=False)
            return [encoding.ids for encoding in found]

        return WordPieces(split, 0)

    def inputs(self, sentences: Sequence[Sentence]) -> tuple[list[Input], list[Ints]]:
        """With each, the numbers of its wanted words among those of all the sentences."""
        inputs = inputs_of(sentences, [s.words for s in sentences], self.reads_passages)
        bounds = np.r_[0, np.cumsum(count_words(sentences))].tolist()
        return inputs, [
            np.concatenate([np.arange(bounds[row], bounds[row + 1]) for row in own.places])
            for own in inputs
        ]

    def vectors(self, inputs: Sequence[Input]) -> torch.Tensor:
        """Of the wanted words."""
        vectors: torch.Tensor = self.network(
            WordBatch.of([own.words for own in inputs], self.word_pieces)
        )
        return vectors.index_select(0, torch.from_numpy(wanted_words(inputs)))

    @torch.inference_mode()
    def predict(self, sentences: Sequence[Sentence], progress: Progress = silent) -> Predictions:
        (inputs, words), lengths = self.inputs(sentences), count_words(sentences)
        vectors = np.empty((lengths.sum(), WIDTH), np.float32)
        batches = np.cumsum([len(own.words) for own in inputs]) // _WORDS_A_BATCH
        for number in np.unique(batches):
            own = slice(*np.searchsorted(batches, [number, number + 1]))
            vectors[np.concatenate(words[own])] = self.vectors(inputs[own]).numpy()
            progress(own.stop / len(inputs))
        marginals = self.network.head(torch.from_numpy(vectors)).softmax(dim=1).numpy()
        firsts = np.cumsum(lengths) - lengths
        best = np.add.reduceat(np.log(marginals.max(axis=1)), firsts)
        tags = marginals.argmax(axis=1)
        found = Predictions(sentences, self.types, tags, marginals, best, vectors[firsts])
        return found.marked_from(self.threshold)

    def save(self, folder: Path) -> None:
        weights = self.network.state_dict()
        weights["piece_vectors"] = weights["piece_vectors"].half()
        save_file(weights, folder / "small.safetensors")
        self.tokenizer.save(str(folder / "tokenizer.json"))
        options = {"reads_passages": self.reads_passages, "threshold": self.threshold}
        (folder / OPTIONS).write_text(json.dumps(options), "utf-8")


def load(folder: Path, types: tuple[str, ...]) -> SmallModel:
    weights = load_file(folder / "small.safetensors")
    network = SmallNetwork(weights["piece_vectors"].float(), len(weights["head.bias"]))
    network.load_state_dict(weights)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    return SmallModel(
        types, network.eval(), tokenizer, **json.loads((folder / OPTIONS).read_bytes())
    )
