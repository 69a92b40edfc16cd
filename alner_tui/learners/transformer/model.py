"""A trained transformer: predicting, saving and loading."""

import json
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from alner_tui.config.settings import TransformerSettings
from alner_tui.learners.base import Progress, silent
from alner_tui.learners.chain import Floats
from alner_tui.learners.predictions import Predictions, count_words
from alner_tui.learners.transformer.context import inputs_of
from alner_tui.learners.transformer.encoder import load_encoder
from alner_tui.learners.transformer.fast.graph import DROPOUT
from alner_tui.learners.transformer.fast.int8 import int8_tagger
from alner_tui.learners.transformer.fast.threads import Map, batch_map
from alner_tui.learners.transformer.hardware import Hardware
from alner_tui.learners.transformer.network import Tagger
from alner_tui.learners.transformer.pieces import (
    Batch,
    WindowTokenizer,
    batches_by_length,
    count_pieces,
    wanted_words,
)
from alner_tui.text import Sentence

_PIECES_A_BATCH = 1_024
_SENTENCES_AT_ONCE = 8_192  # Bounds the memory of pieces and of the CRF's tables.
_SENTENCES_A_SEED = 1_000
# Saved beside the head's weights under these prefixes, which the exported format fixes.
_FISHER, _RANGES = "fisher.", "reaches."

Scorer = Callable[[Batch], tuple[Tensor, Tensor, Tensor]]  # As `Tagger.forward`.


@dataclass
class TransformerModel:
    """A trained network with its tokenizer, which predicts spans and can be saved."""

    types: tuple[str, ...]
    tagger: Tagger
    window_tokenizer: WindowTokenizer
    settings: TransformerSettings
    hardware: Hardware
    reads_passages: bool = False
    threshold: float | None = None  # The chance from which a word is marked. None: the best path.
    fisher: dict[str, Tensor] = field(default_factory=dict)  # For the next round's EWC.
    input_ranges: dict[str, Tensor] = field(default_factory=dict)  # For scoring in 8 bits.
    learner: str = "transformer"

    @cached_property
    def scorer(self) -> Scorer:
        """The tagger that predicts: in 8 bits where it can be, and otherwise in floats."""
        return self._in_8_bits() or self.float_scorer

    def _in_8_bits(self, dropout_seed: int | None = None) -> Scorer | None:
        if not (self.hardware.has_int8 and self.input_ranges):
            return None
        return int8_tagger(self._copy_in(torch.float32), self.input_ranges, dropout_seed)

    @cached_property
    def float_scorer(self) -> Tagger:
        return self._copy_in(self.hardware.dtype).eval()

    def _copy_in(self, dtype: torch.dtype) -> Tagger:
        """A copy, as autocast would convert at each call. It shares the unconverted weights."""
        tagger = self.tagger
        ready = (weight for weight in tagger.encoder.parameters() if weight.dtype == dtype)
        shared = (*tagger.head.parameters(), *tagger.crf.parameters(), *ready)
        copy = deepcopy(tagger, {id(part): part for part in shared})
        copy.encoder.to(dtype)
        return copy

    def predict(self, sentences: Sequence[Sentence], progress: Progress = silent) -> Predictions:
        with batch_map(self.hardware.device, len(sentences)) as each:
            return self._pass(self.scorer, sentences, progress, each)

    def sample(self, sentences: Sequence[Sentence], seed: int) -> Predictions:
        """Threads must not share a generator, as they would draw from it in no fixed order."""
        if isinstance(self.scorer, Tagger) or not sentences:
            scorer = self._copy_in(self.hardware.dtype).train()
            scorer.set_encoder_dropout(DROPOUT)
            torch.manual_seed(seed)
            return self._pass(scorer, sentences, silent, map)

        def sampled(first: int) -> tuple[Floats, Floats]:
            some = sentences[first : first + _SENTENCES_A_SEED]
            return self._encode(self._in_8_bits(seed + first) or self.scorer, some, silent, map)

        with batch_map(self.hardware.device, len(sentences)) as each:
            parts = list(each(sampled, range(0, len(sentences), _SENTENCES_A_SEED)))
        emissions, embeddings = map(np.concatenate, zip(*parts, strict=True))
        inferred = self.tagger.crf.chain().infer(emissions, count_words(sentences))
        return Predictions(sentences, self.types, *inferred, embeddings)

    def emissions(self, sentences: Sequence[Sentence], progress: Progress = silent) -> Floats:
        """Words by tags, before the CRF."""
        with batch_map(self.hardware.device, len(sentences)) as each:
            return self._encode(self.scorer, sentences, progress, each)[0]

    def word_vectors(self, sentences: Sequence[Sentence]) -> Floats:
        """Words by dimensions, as the head reads them."""
        scorer, width = self.scorer, self.tagger.head.in_features

        def without_head(batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
            _, words, openers = scorer(batch)
            return words, words, openers

        with batch_map(self.hardware.device, len(sentences)) as each:
            return self._encode(without_head, sentences, silent, each, width)[0]

    def _pass(
        self, scorer: Scorer, sentences: Sequence[Sentence], progress: Progress, each: Map
    ) -> Predictions:
        chain, parts = self.tagger.crf.chain(), []
        for base in range(0, max(len(sentences), 1), _SENTENCES_AT_ONCE):
            some = sentences[base : base + _SENTENCES_AT_ONCE]

            def report(share: float, base: int = base, count: int = len(some)) -> None:
                progress((base + share * count) / len(sentences))

            emissions, embeddings = self._encode(scorer, some, report, each)
            parts.append((*chain.infer(emissions, count_words(some)), embeddings))
        found = Predictions(sentences, self.types, *map(np.concatenate, zip(*parts, strict=True)))
        return found.marked_from(self.threshold) if self.threshold and self.types else found

    def _encode(
        self,
        scorer: Scorer,
        sentences: Sequence[Sentence],
        progress: Progress,
        each: Map,
        columns: int = 0,
    ) -> tuple[Floats, Floats]:
        """Each word's emissions, or as many `columns` of scores, and each sentence's vector."""
        if not self.types:  # It would take a whole pass to find nothing.
            words, width = count_words(sentences).sum(), self.tagger.head.in_features
            return np.zeros((words, 1), np.float32), np.zeros((len(sentences), width), np.float32)
        inputs = inputs_of(sentences, [s.words for s in sentences], self.reads_passages)
        windows = self.window_tokenizer.windows([own.words for own in inputs])
        sizes, bounds = count_pieces(windows), np.r_[0, np.cumsum(count_words(sentences))].tolist()
        emissions = np.empty((bounds[-1], columns or len(self.tagger.tags)), np.float32)
        embeddings = np.empty((len(sentences), self.tagger.head.in_features), np.float32)

        @torch.inference_mode()
        def encode(numbers: list[int]) -> int:
            batch = self.window_tokenizer.batch([windows[n] for n in numbers], self.hardware.device)
            batch = batch._replace(heads=batch.heads[wanted_words([inputs[n] for n in numbers])])
            (scores, words, openers), done = (own.cpu().numpy() for own in scorer(batch)), 0
            for number, opener in zip(numbers, openers, strict=True):
                for row in inputs[number].places:
                    own = slice(done, done := done + bounds[row + 1] - bounds[row])
                    emissions[bounds[row] : bounds[row + 1]] = scores[own]
                    # The sentences of a passage share one [CLS] vector, so it cannot stand for one.
                    embeddings[row] = words[own].mean(axis=0) if self.reads_passages else opener
            return int(sizes[numbers].sum())

        batches = batches_by_length(sizes, sizes, self.hardware.scale(_PIECES_A_BATCH))
        for done in accumulate(each(encode, batches)):
            progress(done / sizes.sum())
        return emissions, embeddings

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
        options |= {"reads_passages": self.reads_passages, "threshold": self.threshold}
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
        types,
        tagger,
        window_tokenizer,
        settings,
        hardware,
        options.get("reads_passages", False),
        options.get("threshold"),
        fisher,
        input_ranges,
    )
