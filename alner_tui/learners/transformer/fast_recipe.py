"""`--recipe fast`: a high rate on the upper layers, swapped mentions, batches of like length."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import nn
from transformers import PretrainedConfig

from alner_tui.learners.base import Training
from alner_tui.learners.swapping import Terms, swap_mentions
from alner_tui.learners.transformer.encoder import layers_of
from alner_tui.learners.transformer.model import TransformerModel
from alner_tui.learners.transformer.objective import Objective
from alner_tui.learners.transformer.optimiser import adamw, clipped_step
from alner_tui.learners.transformer.pieces import batches_by_length, count_pieces

WINDOW = 128
EPOCHS = 6
_FEWEST_STEPS = 60  # A handful of sentences needs more passes than that.
_PIECES_A_BATCH = 384
_HEAD_RATE = 6e-3
_SWAP_SHARE = 0.3


def usual_layers(config: PretrainedConfig) -> int | None:
    """The top two layers of MiniLM-L6 add nothing to F1. By shape, as a folder may hold it."""
    return 4 if (config.num_hidden_layers, config.hidden_size) == (6, 384) else None


def train(model: TransformerModel, training: Training, terms: Terms) -> None:
    tagger = model.tagger
    tagger.set_encoder_dropout(0)
    weights = _unfreeze_upper_layers(tagger.encoder)
    # The optimizer steps float32 masters and the encoder computes on copies in the working
    # precision, which is a fifth faster than converting under autocast.
    masters = [weight.data.to(torch.float32, copy=True) for weight in weights]
    tagger.encoder.to(model.hardware.dtype)
    gradients = [torch.zeros_like(master) for master in masters]
    for master, gradient in zip(masters, gradients, strict=True):
        master.grad = gradient
    head = [*tagger.head.parameters(), *tagger.crf.parameters()]
    # 3e-4 suits MiniLM's width of 384; wider encoders need less.
    rate = model.settings.learning_rate or 3e-4 * min(384 / tagger.head.in_features, 1) ** 1.5
    rates = [rate * (0.3 if training.start else 1), _HEAD_RATE * (0.3 if training.start else 1)]
    optimizer = adamw(masters, head)
    tagger.train()
    for share, objective, rows in _steps(model, training, terms):
        training.progress(share)
        for group, peak in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = peak * min(share / 0.1, (1 - share) / 0.9)
        objective.loss(rows).sum().backward()
        for gradient, weight in zip(gradients, weights, strict=True):
            gradient.zero_() if weight.grad is None else gradient.copy_(weight.grad)
        clipped_step(optimizer)
        tagger.zero_grad()
        for weight, master in zip(weights, masters, strict=True):
            weight.data.copy_(master)


def _unfreeze_upper_layers(encoder: nn.Module) -> list[nn.Parameter]:
    """A few hundred sentences only disturb the embeddings and the lowest third of the layers."""
    layers = layers_of(encoder)
    encoder.requires_grad_(False)
    return list(layers[len(layers) // 3 :].requires_grad_(True).parameters())


def _steps(
    model: TransformerModel, training: Training, terms: Terms
) -> Iterator[tuple[float, Objective, list[int]]]:
    """Each step's place in the schedule, and its sentences."""
    rng, examples = np.random.default_rng(training.seed), training.examples
    pieces = count_pieces(
        model.window_tokenizer.windows([example.sentence.words for example in examples])
    )
    steps_an_epoch = len(batches_by_length(pieces, pieces, _PIECES_A_BATCH))
    usual = 2 if training.start else max(EPOCHS, _FEWEST_STEPS // steps_an_epoch)
    epochs = model.settings.epochs or usual
    for epoch in range(epochs):
        objective = Objective(model, swap_mentions(examples, _SWAP_SHARE, rng, terms))
        # Lengths are blurred, so that batches differ between epochs.
        keys = objective.sizes * rng.uniform(0.9, 1.1, len(examples))
        batches = batches_by_length(objective.sizes, keys, _PIECES_A_BATCH)
        for done, index in enumerate(rng.permutation(len(batches))):
            yield (epoch + (done + 0.5) / len(batches)) / epochs, objective, batches[index]
