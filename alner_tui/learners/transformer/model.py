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
from alner_tui.learners.chain import Floats
from alner_tui.learners.predictions import Predictions, count_words
from alner_tui.learners.transformer.encoder import load_encoder
from alner_tui.learners.transformer.fast.quantising import quantise
from alner_tui.learners.transformer.fast.threads import Map, batch_map
from alner_tui.learners.transformer.hardware import Hardware
from alner_tui.learners.transformer.network import Tagger
from alner_tui.learners.transformer.pieces import (
    Window,
    WindowTokenizer,
    batches_by_length,
    count_pieces,
)
from alner_tui.text import Sentence

_PIECES_A_BATCH = 1_024
_SENTENCES_AT_ONCE = 8_192  # Bounds the memory of pieces and of the CRF's tables.
# Saved beside the head's weights under these prefixes, which the exported format fixes.
_FISHER, _RANGES = "fisher.", "reaches."


@dataclass
class TransformerModel:
    """A trained network with its tokenizer, which predicts spans and can be saved."""

    types: tuple[str, ...]
    tagger: Tagger
    window_tokenizer: WindowTokenizer
    settings: TransformerSettings
    hardware: Hardware
    fisher: dict[str, Tensor] = field(default_factory=dict)  # For the next round's EWC.
    input_ranges: dict[str, Tensor] = field(default_factory=dict)  # For scoring in 8 bits.
    learner: str = "transformer"

    @cached_property
    def scorer(self) -> Tagger:
        """The tagger that predicts: in 8 bits where that works, and otherwise in floats."""
        if self.hardware.has_int8 and self.input_ranges:
            scorer = self._in_working_precision()
            if quantise(scorer.encoder, self.input_ranges):
                return scorer
        return self._in_working_precision()

    def _in_working_precision(self) -> Tagger:
        """A copy, as autocast would convert at each call. It shares the unconverted weights."""
        tagger, dtype = self.tagger, self.hardware.dtype
        ready = (weight for weight in tagger.encoder.parameters() if weight.dtype == dtype)
        shared = (*tagger.head.parameters(), *tagger.crf.parameters(), *ready)
        scorer = deepcopy(tagger, {id(part): part for part in shared})
        scorer.encoder.to(dtype)
        scorer.set_encoder_dropout(0.1)
        return scorer

    def predict(self, sentences: Sequence[Sentence], progress: Progress = silent) -> Predictions:
        self.scorer.eval()
        with batch_map(self.hardware.device, len(sentences)) as each:
            return self._pass(sentences, progress, each)

    def sample(self, sentences: Sequence[Sentence], seed: int) -> Predictions:
        """Batch after batch, as threads would draw from the generator in no fixed order."""
        self.scorer.train()
        torch.manual_seed(seed)
        return self._pass(sentences, silent, map)

    def _pass(self, sentences: Sequence[Sentence], progress: Progress, each: Map) -> Predictions:
        chain, lengths, done = self.scorer.crf.chain(), count_words(sentences), 0
        embeddings = np.empty((len(sentences), self.tagger.head.in_features), np.float32)
        inferred, total = [], lengths.sum()
        for base in range(0, max(len(sentences), 1), _SENTENCES_AT_ONCE):
            part = slice(base, base + _SENTENCES_AT_ONCE)
            windows = self.window_tokenizer.windows(
                [sentence.words for sentence in sentences[part]]
            )
            sizes, bounds = count_pieces(windows), np.r_[0, np.cumsum(lengths[part])]
            emissions = np.empty((bounds[-1], len(self.tagger.tags)), np.float32)
            batches = batches_by_length(sizes, sizes, self.hardware.scale(_PIECES_A_BATCH))
            scored = each(self._score, ([windows[row] for row in rows] for rows in batches))
            for rows, (scores, vectors) in zip(batches, scored, strict=True):
                words = np.concatenate([np.arange(bounds[row], bounds[row + 1]) for row in rows])
                emissions[words], embeddings[part][rows] = scores, vectors
                done += len(words)
                progress(done / total)
            inferred.append(chain.infer(emissions, lengths[part]))
        tags, marginals, log_probability = map(np.concatenate, zip(*inferred, strict=True))
        return Predictions(sentences, self.types, tags, marginals, log_probability, embeddings)

    @torch.inference_mode()
    def _score(self, sentences: Sequence[Sequence[Window]]) -> tuple[Floats, Floats]:
        scores, vectors = self.scorer(self.window_tokenizer.batch(sentences, self.hardware.device))
        return scores.cpu().numpy(), vectors.cpu().numpy()

    def save(self, folder: Path) -> None:
        self.tagger.encoder.save_pretrained(folder / "encoder")
        self.window_tokenizer.tokenizer.save_pretrained(folder / "encoder")
        weights = self.tagger.state_dict()
        own = {name: value for name, value in weights.items() if not name.startswith("encoder.")}
        extras = {
            f"{prefix}{name}": value
            for prefix, tensors in ((_FISHER, self.fisher), (_RANGES, self.input_ranges))
            for name, value in tensors.items()
        }
        save_file(own | extras, folder / "head.safetensors")
        options = self.settings.model_dump(include={"precision", "lowercase"})
        options["window"] = self.window_tokenizer.window
        (folder / "transformer.json").write_text(json.dumps(options), "utf-8")


def load(folder: Path, types: tuple[str, ...]) -> TransformerModel:
    options = json.loads((folder / "transformer.json").read_bytes())
    settings = TransformerSettings(precision=options["precision"], lowercase=options["lowercase"])
    hardware = Hardware.choose(settings)
    encoder, tokenizer = load_encoder(str(folder / "encoder"), settings.lowercase)
    weights = load_file(folder / "head.safetensors", str(hardware.device))
    fisher, input_ranges = (
        {k.removeprefix(prefix): weights.pop(k) for k in list(weights) if k.startswith(prefix)}
        for prefix in (_FISHER, _RANGES)
    )
    tagger = Tagger(encoder, types)
    tagger.load_state_dict(tagger.state_dict() | weights)
    window_tokenizer = WindowTokenizer(tokenizer, options["window"])
    tagger.to(hardware.device)
    return TransformerModel(
        types, tagger, window_tokenizer, settings, hardware, fisher, input_ranges
    )
