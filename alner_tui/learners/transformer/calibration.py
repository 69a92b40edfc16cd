"""Measuring, after training, the ranges that scoring in 8 bits needs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from alner_tui.learners.transformer.fast.int8 import measuring_ranges
from alner_tui.learners.transformer.model import TransformerModel
from alner_tui.text import Sentence

_FOR_RANGES = 96  # Sentences. Too few for threads, which would race to note their ranges.
_IN_PASSAGES = 32  # As many words, or more.


def with_ranges(model: TransformerModel, sentences: Sequence[Sentence]) -> TransformerModel:
    if not model.hardware.has_int8 or not sentences:
        return model
    count = _IN_PASSAGES if sentences[0].passage else _FOR_RANGES
    rows = np.random.default_rng(0).permutation(len(sentences))[:count].tolist()
    with measuring_ranges(model.scorer.encoder) as input_ranges:
        model.predict([sentences[row] for row in rows])
    return replace(model, input_ranges=input_ranges)
