"""The transformer learner: a fresh network for each fit, trained by a recipe."""

from copy import deepcopy

import torch

from alner_tui.learners.base import Resources, Training
from alner_tui.learners.transformer import fast_recipe, paper_recipe
from alner_tui.learners.transformer.encoder import load_encoder
from alner_tui.learners.transformer.hardware import Hardware
from alner_tui.learners.transformer.model import TransformerModel
from alner_tui.learners.transformer.network import Tagger
from alner_tui.learners.transformer.pieces import Piecer
from alner_tui.text import bio


class TransformerLearner:
    def __init__(self, resources: Resources) -> None:
        self.settings = resources.settings.transformer
        self.hardware = Hardware.choose(self.settings)
        self.device = str(self.hardware)
        self.continues = self.settings.recipe == "paper"
        self.recipe = paper_recipe if self.continues else fast_recipe
        self.encoder, tokenizer = load_encoder(self.settings.encoder, self.settings.lowercase)
        # RoBERTa keeps two positions for itself.
        positions = getattr(self.encoder.config, "max_position_embeddings", 512) - 2
        self.piecer = Piecer(tokenizer, min(self.recipe.WINDOW, positions))

    def fit(self, training: Training) -> TransformerModel:
        torch.manual_seed(training.seed)
        start = training.start if isinstance(training.start, TransformerModel) else None
        types = tuple(sorted({*bio.types_in(training.examples), *(start.types if start else ())}))
        tagger = Tagger(deepcopy(start.tagger.encoder if start else self.encoder), types)
        tagger.to(self.hardware.device)
        if start:
            tagger.inherit(start.tagger)
        model = TransformerModel(types, tagger, self.piecer, self.settings, self.hardware)
        if not types:
            return model
        self.recipe.train(model, training)
        # The paper's recipe is kept as published. A brief continuation is compared with others
        # like it, by differences that 8 bits would blur.
        is_exact = self.continues or start
        return model if is_exact else model.calibrated([e.sentence for e in training.examples])
