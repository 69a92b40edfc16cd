"""The transformer learner: a fresh network for each fit, trained by a recipe."""

from collections import Counter
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import replace
from functools import cached_property

import torch

from alner_tui.learners.base import Resources, Training
from alner_tui.learners.starter import RARE_TYPE, ROLES
from alner_tui.learners.swapping import terms_in
from alner_tui.learners.transformer import fast_recipe, paper_recipe
from alner_tui.learners.transformer.calibration import with_ranges
from alner_tui.learners.transformer.context import are_scattered
from alner_tui.learners.transformer.encoder import fingerprint, keep_layers, load_encoder
from alner_tui.learners.transformer.ensemble import Ensemble, lesson
from alner_tui.learners.transformer.hardware import Hardware
from alner_tui.learners.transformer.model import TransformerModel
from alner_tui.learners.transformer.network import Tagger
from alner_tui.learners.transformer.pieces import WindowTokenizer
from alner_tui.learners.transformer.soft_labels import Prior
from alner_tui.learners.transformer.starter import StarterWeights, restore_rate
from alner_tui.text import bio


class TransformerLearner:
    """Fine-tunes a pretrained encoder, with a CRF on top, on labelled sentences."""

    def __init__(self, resources: Resources) -> None:
        self.resources, self.settings = resources, resources.settings.transformer
        self.hardware = Hardware.choose(self.settings)
        self.device = str(self.hardware)
        self.continues = self.settings.recipe == "paper"
        self.encoder, tokenizer = load_encoder(self.settings.encoder, self.settings.lowercase)
        self.device += f", encoder {fingerprint(self.encoder)}"
        self.starter_types: Mapping[str, str] = {}
        self._starter_weights = None
        if resources.starter and (weights := StarterWeights(resources.starter.weights)).fits(
            self.encoder
        ):
            weights.apply(self.encoder)
            self._starter_weights, self.starter_types = weights, resources.starter.types
            self.device += f", starter {weights.digest}"
        elif not self.continues and not self.settings.layers:
            keep_layers(self.encoder, fast_recipe.usual_layers(self.encoder.config))
        if self.settings.layers:
            keep_layers(self.encoder, self.settings.layers)
        # RoBERTa keeps two positions for itself.
        positions = getattr(self.encoder.config, "max_position_embeddings", 512) - 2
        window = (paper_recipe if self.continues else fast_recipe).WINDOW
        self.window_tokenizer = WindowTokenizer(tokenizer, min(window, positions))

    def fit(self, training: Training) -> TransformerModel | Ensemble:
        is_final = not (training.is_round or training.start or self.continues)
        if not is_final or self.settings.effort == "normal":
            return self._fit(training)
        student = self._student()  # First, as its encoder may be missing.
        usual = self._fit(replace(training, progress=lambda share: training.progress(0)))
        if not (usual.types and training.examples):
            return usual
        large = student._untrained(usual.types)
        large.reads_passages = usual.reads_passages
        text = lesson(usual, self.resources.text)
        fast_recipe.train(large, training, Prior(text, self._prior.terms, usual, is_student=True))
        large = with_ranges(large, [example.sentence for example in training.examples])
        return Ensemble(usual, large, usual.types)

    def _student(self) -> TransformerLearner:
        own = {"encoder": self.settings.large_encoder, "layers": None, "lowercase": None}
        settings = self.resources.settings.model_copy(
            update={"transformer": self.settings.model_copy(update=own)}
        )
        return TransformerLearner(replace(self.resources, settings=settings, starter=None))

    def _fit(self, training: Training) -> TransformerModel:
        torch.manual_seed(training.seed)
        training = replace(training, examples=[*training.examples, *training.verdicts])
        start = training.start if isinstance(training.start, TransformerModel) else None
        known = start.types if start else self.starter_types
        model = self._untrained({*bio.types_in(training.examples), *known}, start)
        if not model.types:
            return model
        if self.continues:
            paper_recipe.train(model, training)
            return model
        if not training.examples and self._prior.teacher:
            return self._prior.teacher
        if start:
            model.reads_passages = start.reads_passages
        elif not model.reads_passages:
            # Context must be learned from somewhere. A few scattered labels do better without it.
            model.reads_passages = not are_scattered(training.examples)
        torch.manual_seed(training.seed)  # The first fit has just made the starter.
        fast_recipe.train(model, training, self._prior)
        if not start and are_scattered(training.examples):
            spans = Counter(span.label for example in training.examples for span in example.spans)
            for label in (t for t, own in self.starter_types.items() if own == RARE_TYPE):
                restore_rate(model.tagger, label, spans[label])
        training.progress(1)
        return model if start else with_ranges(model, [e.sentence for e in training.examples])

    def _untrained(
        self, labels: Iterable[str], start: TransformerModel | None = None
    ) -> TransformerModel:
        types = tuple(sorted(labels))
        tagger = Tagger(deepcopy(start.tagger.encoder if start else self.encoder), types)
        if not self.continues:
            tagger.expect_few_spans()
        if self._starter_weights:
            self._starter_weights.set_head(tagger, self.starter_types)
        tagger.to(self.hardware.device)
        if start:
            tagger.inherit(start.tagger)
        model = TransformerModel(types, tagger, self.window_tokenizer, self.settings, self.hardware)
        if not self.continues:
            model.reads_passages = any(own in ROLES for own in self.starter_types.values())
            model.threshold = fast_recipe.THRESHOLD
        return model

    @cached_property
    def _prior(self) -> Prior:
        text, starter = self.resources.text, None
        if self.starter_types:
            starter = with_ranges(self._untrained(self.starter_types), text)
        # The starter knows more mentions of its types than a lexicon does.
        swappable = [t for t in self.resources.lexicon.indexes if t not in self.starter_types]
        return Prior(text, terms_in(text, self.resources.lexicon.only(swappable)), starter)
