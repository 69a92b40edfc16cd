"""A trained transformer: predicting, saving and loading."""

import json
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from alner_tui.config.settings import TransformerSettings
from alner_tui.learners.base import Progress, silent
from alner_tui.learners.predictions import Predictions, count_words
from alner_tui.learners.transformer.encoder import load_encoder
from alner_tui.learners.transformer.hardware import Hardware
from alner_tui.learners.transformer.int8 import quantise
from alner_tui.learners.transformer.network import Tagger
from alner_tui.learners.transformer.pieces import Piecer, batches_by_length, count_pieces
from alner_tui.text import Sentence

_PIECES_A_BATCH = 1_536
_SENTENCES_AT_ONCE = 8_192  # Bounds the memory of pieces and of the CRF's tables.
_EXTRAS = ("fisher", "reaches")  # Saved beside the head's weights, under these prefixes.


@dataclass
class TransformerModel:
    types: tuple[str, ...]
    tagger: Tagger
    piecer: Piecer
    settings: TransformerSettings
    hardware: Hardware
    fisher: dict[str, Tensor] = field(default_factory=dict)  # For the next round's EWC.
    reaches: dict[str, Tensor] = field(default_factory=dict)  # For scoring in 8 bits.
    learner: str = "transformer"

    @cached_property
    def _scorer(self) -> Tagger:
        """With the encoder in the working precision; autocast would convert at each call."""
        reaches = self.reaches if self.hardware.has_int8 else {}
        is_ready = self.tagger.encoder.dtype == self.hardware.dtype and not reaches
        scorer = self.tagger if is_ready else deepcopy(self.tagger)
        scorer.encoder.to(self.hardware.dtype)
        scorer.set_encoder_dropout(0.1)
        quantise(scorer.encoder, reaches)
        return scorer

    def predict(self, sentences: Sequence[Sentence], progress: Progress = silent) -> Predictions:
        return self._pass(self._scorer.eval(), sentences, progress)

    def sample(self, sentences: Sequence[Sentence], seed: int) -> Predictions:
        torch.manual_seed(seed)
        return self._pass(self._scorer.train(), sentences, silent)

    @torch.inference_mode()
    def _pass(
        self, tagger: Tagger, sentences: Sequence[Sentence], progress: Progress
    ) -> Predictions:
        chain, lengths, done = tagger.crf.chain(), count_words(sentences), 0
        embeddings = np.empty((len(sentences), tagger.head.in_features), np.float32)
        inferred, total = [], lengths.sum()
        for base in range(0, max(len(sentences), 1), _SENTENCES_AT_ONCE):
            part = slice(base, base + _SENTENCES_AT_ONCE)
            windows = self.piecer.windows([sentence.words for sentence in sentences[part]])
            sizes, bounds = count_pieces(windows), np.r_[0, np.cumsum(lengths[part])]
            emissions = np.empty((bounds[-1], len(tagger.tags)), np.float32)
            for rows in batches_by_length(sizes, sizes, self.hardware.scale(_PIECES_A_BATCH)):
                batch = self.piecer.batch([windows[row] for row in rows], self.hardware.device)
                words = np.concatenate([np.arange(bounds[row], bounds[row + 1]) for row in rows])
                scores, vectors = tagger(batch)
                emissions[words], embeddings[part][rows] = scores.cpu(), vectors.cpu()
                done += len(words)
                progress(done / total)
            inferred.append(chain.infer(emissions, lengths[part]))
        tags, marginals, log_probability = map(np.concatenate, zip(*inferred, strict=True))
        return Predictions(sentences, self.types, tags, marginals, log_probability, embeddings)

    def save(self, folder: Path) -> None:
        self.tagger.encoder.save_pretrained(folder / "encoder")
        self.piecer.tokenizer.save_pretrained(folder / "encoder")
        weights = self.tagger.state_dict()
        own = {name: value for name, value in weights.items() if not name.startswith("encoder.")}
        extras = {f"{kind}.{k}": v for kind in _EXTRAS for k, v in getattr(self, kind).items()}
        save_file(own | extras, folder / "head.safetensors")
        options = self.settings.model_dump(include={"precision", "lowercase"})
        options["window"] = self.piecer.window
        (folder / "transformer.json").write_text(json.dumps(options), "utf-8")


def load(folder: Path, types: tuple[str, ...]) -> TransformerModel:
    options = json.loads((folder / "transformer.json").read_bytes())
    settings = TransformerSettings(precision=options["precision"], lowercase=options["lowercase"])
    hardware = Hardware.choose(settings)
    encoder, tokenizer = load_encoder(str(folder / "encoder"), settings.lowercase)
    weights = load_file(folder / "head.safetensors", str(hardware.device))
    fisher, reaches = (
        {k.partition(".")[2]: weights.pop(k) for k in list(weights) if k.startswith(kind)}
        for kind in _EXTRAS
    )
    tagger = Tagger(encoder, types)
    tagger.load_state_dict(tagger.state_dict() | weights)
    piecer = Piecer(tokenizer, options["window"])
    tagger.to(hardware.device)
    return TransformerModel(types, tagger, piecer, settings, hardware, fisher, reaches)
