"""Measuring, after training, the ranges that scoring in 8 bits needs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from alner_tui.learners.transformer.model import TransformerModel
from alner_tui.text import Sentence

_FOR_RANGES = 96  # Sentences. Too few for threads, which would race to note their ranges.
_IN_PASSAGES = 32  # As many words, or more.


def with_ranges(model: TransformerModel, sentences: Sequence[Sentence]) -> TransformerModel:
    """On an accelerator too, as the model may be exported to machines that have none."""
    if model.settings.precision != "auto" or not sentences:
        return model
    count = _IN_PASSAGES if sentences[0].passage else _FOR_RANGES
    rows = np.random.default_rng(0).permutation(len(sentences))[:count].tolist()
    floats = replace(model, input_ranges={})
    with measuring_ranges(floats.float_scorer.encoder) as input_ranges:
        floats.predict([sentences[row] for row in rows])
    return replace(model, input_ranges=input_ranges)


@contextmanager
def measuring_ranges(encoder: nn.Module) -> Iterator[dict[str, Tensor]]:
    """For each linear layer, the largest magnitude of each input channel within the block."""
    input_ranges: dict[str, Tensor] = {}

    def note(name: str, _: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        input_range = inputs[0].flatten(0, -2).abs().amax(dim=0).float()
        input_ranges[name] = torch.maximum(input_ranges.get(name, input_range), input_range)

    hooks = [
        module.register_forward_pre_hook(partial(note, name))
        for name, module in encoder.named_modules()
        if isinstance(module, nn.Linear)
    ]
    try:
        yield input_ranges
    finally:
        for hook in hooks:
            hook.remove()
