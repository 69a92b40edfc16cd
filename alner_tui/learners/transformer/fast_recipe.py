"""`--recipe fast`: a high rate, frozen embeddings and batches of like length."""

import numpy as np
import torch

from alner_tui.learners.base import Training
from alner_tui.learners.transformer.model import TransformerModel
from alner_tui.learners.transformer.objective import Objective
from alner_tui.learners.transformer.pieces import batches_by_length

WINDOW = 128
_EPOCHS = 8
_FEWEST_STEPS = 60  # A handful of sentences needs more passes than that.
_PIECES_A_BATCH = 448
_HEAD_RATE = 6e-3


def train(model: TransformerModel, training: Training) -> None:
    tagger, settings = model.tagger, model.settings
    tagger.set_encoder_dropout(0)
    tagger.encoder.get_input_embeddings().requires_grad_(False)
    objective = Objective(model, training.examples)
    steps = _plan(objective.sizes, settings.epochs, training)
    # 3e-4 suits MiniLM's width of 384; wider encoders need less.
    rate = settings.learning_rate or 3e-4 * min(384 / tagger.head.in_features, 1) ** 1.5
    groups = [
        {"params": [p for p in tagger.encoder.parameters() if p.requires_grad], "lr": rate},
        {"params": [*tagger.head.parameters(), *tagger.crf.parameters()], "lr": _HEAD_RATE},
    ]
    optimizer = torch.optim.AdamW(groups, fused=True)
    warm_up, height = 0.1 * len(steps) + 1, 0.3 if training.start else 1
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: height * min((step + 1) / warm_up, (1 - step / len(steps)) / 0.9)
    )
    tagger.train()
    for step, rows in enumerate(steps):
        training.progress(step / len(steps))
        objective.loss(rows).sum().backward()
        torch.nn.utils.clip_grad_norm_(tagger.parameters(), 1.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad(set_to_none=False)  # Freed, they would be paged in again each step.
        schedule.step()


def _plan(sizes: np.ndarray, epochs: int | None, training: Training) -> list[list[int]]:
    """Every step's sentences. Lengths are blurred, so that batches differ between epochs."""
    rng, steps, done = np.random.default_rng(training.seed), list[list[int]](), 0
    least = 0 if epochs or training.start else _FEWEST_STEPS
    while done < (epochs or (2 if training.start else _EPOCHS)) or len(steps) < least:
        keys = sizes * rng.uniform(0.9, 1.1, len(sizes))
        batches = batches_by_length(sizes, keys, _PIECES_A_BATCH)
        steps += [batches[index] for index in rng.permutation(len(batches))]
        done += 1
    return steps
