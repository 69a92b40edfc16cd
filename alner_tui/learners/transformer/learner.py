"""The transformer learner: a fresh network for each fit, trained by a recipe."""

from copy import deepcopy
from functools import cached_property

import torch

from alner_tui.learners.base import Resources, Training
from alner_tui.learners.swapping import Terms, terms_in
from alner_tui.learners.transformer import fast_recipe, paper_recipe
from alner_tui.learners.transformer.calibration import calibrated
from alner_tui.learners.transformer.encoder import keep_layers, load_encoder
from alner_tui.learners.transformer.hardware import Hardware
from alner_tui.learners.transformer.model import TransformerModel
from alner_tui.learners.transformer.network import Tagger
from alner_tui.learners.transformer.pieces import WindowTokenizer
from alner_tui.text import bio


class TransformerLearner:
    """Fine-tunes a pretrained encoder, with a CRF on top, on labelled sentences."""

    def __init__(self, resources: Resources) -> None:
        self.resources, self.settings = resources, resources.settings.transformer
        self.hardware = Hardware.choose(self.settings)
        self.device = str(self.hardware)
        self.continues = self.settings.recipe == "paper"
        self.encoder, tokenizer = load_encoder(self.settings.encoder, self.settings.lowercase)
        usual = None if self.continues else fast_recipe.usual_layers(self.encoder.config)
        if layers := self.settings.layers or usual:
            keep_layers(self.encoder, layers)
        # RoBERTa keeps two positions for itself.
        positions = getattr(self.encoder.config, "max_position_embeddings", 512) - 2
        window = (paper_recipe if self.continues else fast_recipe).WINDOW
        self.window_tokenizer = WindowTokenizer(tokenizer, min(window, positions))

    def fit(self, training: Training) -> TransformerModel:
        torch.manual_seed(training.seed)
        start = training.start if isinstance(training.start, TransformerModel) else None
        types = tuple(sorted({*bio.types_in(training.examples), *(start.types if start else ())}))
        tagger = Tagger(deepcopy(start.tagger.encoder if start else self.encoder), types)
        tagger.to(self.hardware.device)
        if start:
            tagger.inherit(start.tagger)
        model = TransformerModel(types, tagger, self.window_tokenizer, self.settings, self.hardware)
        if not types:
            return model
        if self.continues:
            paper_recipe.train(model, training)
            return model
        fast_recipe.train(model, training, self._terms)
        # A brief continuation is compared with others like it, by gaps that calibrating would blur.
        return model if start else calibrated(model, training, self.resources.text)

    @cached_property
    def _terms(self) -> Terms:
        return terms_in(self.resources.text, self.resources.lexicon)
