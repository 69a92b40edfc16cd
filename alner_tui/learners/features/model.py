"""A trained feature CRF: predicting, saving and loading.

CRFsuite only trains. Its weights are read out, and whole pools are scored as arrays.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from alner_tui.errors import AlnerError
from alner_tui.learners.base import Progress, silent
from alner_tui.learners.chain import Chain, Floats, Ints
from alner_tui.learners.features.attributes import Extractor, Text
from alner_tui.learners.features.keys import Keys
from alner_tui.learners.features.vectors import Vectors
from alner_tui.learners.predictions import Predictions
from alner_tui.lexicon import Lexicon
from alner_tui.lexicon.index import HashSet
from alner_tui.text import Sentence

_SENTENCES_AT_ONCE = 4_096  # Bounds the memory of attributes and of the CRF's tables.


@dataclass
class FeatureModel:
    """A trained CRF with its feature extractor, which predicts spans and can be saved."""

    types: tuple[str, ...]
    extractor: Extractor
    attributes: Keys  # Sorted.
    weights: Floats  # Attributes by tags.
    chain: Chain
    learner: str = "features"
    reads_passages = False

    def predict(self, sentences: Sequence[Sentence], progress: Progress = silent) -> Predictions:
        parts = []
        for base in range(0, max(len(sentences), 1), _SENTENCES_AT_ONCE):
            some = sentences[base : base + _SENTENCES_AT_ONCE]
            text = Text([sentence.words for sentence in some], self.extractor)
            parts.append((*self.chain.infer(self.emissions(text), text.lengths), text.embeddings))
            progress((base + len(some)) / max(len(sentences), 1))
        return Predictions(sentences, self.types, *map(np.concatenate, zip(*parts, strict=True)))

    def emissions(self, text: Text) -> Floats:
        """Blocks whose words have the same items are summed before they are spread over words."""
        attributes, tables = HashSet(self.attributes), dict[int, tuple[Ints, Floats]]()
        for block in text.blocks():
            table = block.matrix(attributes) @ self.weights
            if (earlier := tables.get(id(block.items))) is None:
                tables[id(block.items)] = block.items, table
            else:
                earlier[1][: len(table)] += table[: len(earlier[1])]
        scores = np.zeros((len(text.words), self.weights.shape[1]), np.float32)
        for items, table in tables.values():
            scores += table.take(items, axis=0)
        return scores

    def save(self, folder: Path) -> None:
        np.savez_compressed(
            folder / "crf.npz", attributes=self.attributes, weights=self.weights, **vars(self.chain)
        )
        self.extractor.lexicon.save(folder / "lexicon.npz")
        self.extractor.vectors.save(folder / "vectors.npz")
        options = {"groups": self.extractor.groups}
        (folder / "features.json").write_text(json.dumps(options), "utf-8")


def load(folder: Path, types: tuple[str, ...]) -> FeatureModel:
    try:
        extractor = Extractor(
            json.loads((folder / "features.json").read_bytes())["groups"],
            Lexicon.load(folder / "lexicon.npz"),
            Vectors.load(folder / "vectors.npz"),
        )
        with np.load(folder / "crf.npz", allow_pickle=False) as arrays:
            chain = Chain(arrays["start"], arrays["transitions"], arrays["end"])
            return FeatureModel(types, extractor, arrays["attributes"], arrays["weights"], chain)
    except OSError, ValueError, KeyError, EOFError, BadZipFile:
        remedy = "Copy the whole folder again, or repeat `alner export model`."
        raise AlnerError("A file of this model is missing or damaged.", remedy, folder) from None
