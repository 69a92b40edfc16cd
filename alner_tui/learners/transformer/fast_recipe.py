"""`--recipe fast`: a high rate on the upper layers, swapped mentions, batches of like length."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from torch import nn
from transformers import PretrainedConfig

from alner_tui.learners.base import Training
from alner_tui.learners.swapping import swap_mentions
from alner_tui.learners.transformer.context import alone, are_scattered
from alner_tui.learners.transformer.encoder import layers_of
from alner_tui.learners.transformer.model import TransformerModel
from alner_tui.learners.transformer.objective import Objective
from alner_tui.learners.transformer.optimiser import adamw, clipped_step
from alner_tui.learners.transformer.pieces import batches_by_length
from alner_tui.learners.transformer.soft_labels import Prior, soft_labels, trust_in
from alner_tui.text import Example

WINDOW = 512
EPOCHS = 6
THRESHOLD = 0.3  # A little under half of a good F1, which is the bar that makes F1 highest.
_FEWEST_STEPS = 60  # A handful of sentences needs more passes than that.
_MOST_STEPS = 3_000  # Many thousands of sentences get fewer passes, down to two.
_PIECES_A_BATCH = 384
_DRILLS = 5  # Further passes an epoch over the sentences that hold a type which the starter lacks.
_MOST_DRILLED = 300  # Sentences an epoch. A type that has more needs no repeats.
_HEAD_RATE = 6e-3
_SWAP_SHARE = 0.3
_LEAST_PACE = 0.15  # The share of the rates that is left where the labels agree with the starter.
_IN_CONTEXT = (768, 2)  # Pieces a batch, and epochs, where most of what is read is context.


def usual_layers(config: PretrainedConfig) -> int:
    """The top two layers of MiniLM-L6 add nothing to F1. By shape, as a folder may hold it."""
    return (
        4
        if (config.num_hidden_layers, config.hidden_size) == (6, 384)
        else int(config.num_hidden_layers)
    )


def train(model: TransformerModel, training: Training, prior: Prior) -> None:
    tagger = model.tagger
    trust = trust_in(prior.teacher, training.examples) if prior.teacher else {}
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
    # Labels that agree with the starter should only nudge it.
    pace = max(
        1 if prior.is_student else _LEAST_PACE, *(1 - trust.get(label, 0) for label in model.types)
    )
    rates = [peak * pace * (0.3 if training.start else 1) for peak in (rate, _HEAD_RATE)]
    optimizer = adamw(masters, head)
    tagger.train()
    for share, objective, rows in _steps(model, training, prior, trust):
        training.progress(share)
        for group, peak in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = peak * min(share / 0.1, (1 - share) / 0.9)
        objective.loss(rows).backward()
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
    model: TransformerModel, training: Training, prior: Prior, trust: dict[str, float]
) -> Iterator[tuple[float, Objective, list[int]]]:
    """Each step's place in the schedule, and its inputs."""
    rng, examples = np.random.default_rng(training.seed), training.examples
    if not model.reads_passages:
        examples = [replace(example, sentence=alone(example.sentence)) for example in examples]
        prior = prior._replace(text=[*map(alone, prior.text)])
    plain, has_context = Objective(model, examples), are_scattered(examples)
    budget, usual = _IN_CONTEXT if has_context else (_PIECES_A_BATCH, EPOCHS)
    steps_an_epoch = len(batches_by_length(plain.sizes, plain.sizes, budget))
    usual = min(usual, max(_MOST_STEPS // steps_an_epoch, 2))
    drills: list[Example] = []
    if trust.keys() != {*model.types}:
        usual = max(usual, _FEWEST_STEPS // steps_an_epoch)
        # A new type needs more passes than passages allow, and a sentence alone is cheap.
        bare = [replace(e, sentence=alone(e.sentence)) for e in examples]
        marked = [e for e in bare if any(span.label not in trust for span in e.spans)]
        repeats = min(_DRILLS, _MOST_DRILLED // max(len(marked), 1))
        drills = (bare + marked * repeats) * has_context
    epochs = model.settings.epochs or (2 if training.start else usual)
    # A brief continuation is compared with others like it, by gaps that more text would blur.
    prior = prior._replace(text=()) if training.start else prior
    soft = soft_labels(model.types, examples, prior, trust, epochs, rng)
    for epoch in range(epochs):
        swapped = swap_mentions(examples, _SWAP_SHARE, rng, prior.terms)
        swapped += swap_mentions(drills, _SWAP_SHARE, rng, prior.terms)
        objective = Objective(model, swapped, soft[epoch])
        # Lengths are blurred, so that batches differ between epochs.
        keys = objective.sizes * rng.uniform(0.9, 1.1, len(objective.sizes))
        batches = batches_by_length(objective.sizes, keys, budget)
        for done, index in enumerate(rng.permutation(len(batches))):
            yield (epoch + (done + 0.5) / len(batches)) / epochs, objective, batches[index]
