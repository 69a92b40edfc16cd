"""What is settled after training: each type's threshold, and the ranges for 8 bits."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from alner_tui.learners.base import Training
from alner_tui.learners.chain import Floats
from alner_tui.learners.transformer.fast.int8 import measuring_ranges
from alner_tui.learners.transformer.model import TransformerModel
from alner_tui.text import Sentence

_FOR_THRESHOLDS = 1_000  # Sentences; a rare type must occur among them.
_FEWEST = 100
_FOR_RANGES = 96  # Too few for threads, which would race to note their ranges.
_LOWEST_THRESHOLD = 0.15  # A type that the model has no idea of is not guessed at everywhere.


def calibrated(
    model: TransformerModel, training: Training, text: Sequence[Sentence]
) -> TransformerModel:
    """The labelled sentences cannot set thresholds: they were chosen, and then learned by heart."""
    training.progress(1)
    rng, known = np.random.default_rng(training.seed), [e.sentence for e in training.examples]
    if model.hardware.has_int8:
        with measuring_ranges(model.scorer.encoder) as input_ranges:
            model.predict([known[row] for row in rng.permutation(len(known))[:_FOR_RANGES]])
        model = replace(model, input_ranges=input_ranges)
    taken = {sentence.text for sentence in known}
    unseen = [sentence for sentence in text if sentence.text not in taken]
    if len(unseen) >= _FEWEST:
        sample = [unseen[row] for row in rng.permutation(len(unseen))[:_FOR_THRESHOLDS]]
        chances = model.predict(sample, lambda _: training.progress(1)).type_marginals
        bias = model.tagger.head.bias.data
        bias[1:] += bias.new_tensor(threshold_biases(chances).repeat(2))
    return model


def threshold_biases(chances: Floats) -> Floats:
    """For each type, the log-odds to add to its tags. `chances` is words by types.

    F1 is highest when words are marked down to a chance of half that F1 (Lipton et al. 2014). The
    F1 is the one that the model itself expects, so a type that it is unsure of gets a lower bar.
    """
    ranked = -np.sort(-chances.astype(float), axis=0)
    marked = np.arange(1, len(ranked) + 1)[:, None]
    expected_f1 = (2 * ranked.cumsum(axis=0) / (marked + ranked.sum(axis=0))).max(axis=0)
    thresholds = np.maximum(expected_f1 / 2, _LOWEST_THRESHOLD)
    odds: Floats = np.log((1 - thresholds) / thresholds)
    return odds
