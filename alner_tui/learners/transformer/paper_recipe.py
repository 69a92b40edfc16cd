"""`--recipe paper`: section 4.5 of paper 1, with early stopping and EWC."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from alner_tui.evaluation.scores import score_table, tally_examples
from alner_tui.learners.base import Training
from alner_tui.learners.transformer.model import TransformerModel
from alner_tui.learners.transformer.objective import Objective
from alner_tui.learners.transformer.optimiser import adamw, clipped_step
from alner_tui.text import Example
from alner_tui.text.documents import stable_hash

WINDOW = 105
_EPOCHS = 15
_PATIENCE = 5
_BATCH = 16
_FISHER_SAMPLE = 64


def train(model: TransformerModel, training: Training) -> None:
    tagger, settings, rng = model.tagger, model.settings, np.random.default_rng(training.seed)
    examples, validation = _with_validation(training)
    is_trial = training.start and not training.is_round  # One of a rehearsal's many.
    objective, epochs = Objective(model, examples), settings.epochs or (2 if is_trial else _EPOCHS)
    tagger.set_encoder_dropout(0.1)
    rate = settings.learning_rate or 2e-5
    optimizer = adamw(tagger.parameters(), rate=rate)
    schedule = torch.optim.lr_scheduler.CosineAnnealingWarmRestarts(optimizer, 5, 1, 1e-6)
    best_f1, best_epoch, best_weights = -1.0, 0, tagger.state_dict()
    for epoch in range(epochs):
        tagger.train()
        order = rng.permutation(len(examples)).tolist()
        for first in range(0, len(order), _BATCH):
            training.progress((epoch + first / len(order)) / epochs)
            rows = order[first : first + _BATCH]
            (objective.loss(rows) / len(rows)).backward()
            if isinstance(training.start, TransformerModel):
                consolidate(model, training.start)
            clipped_step(optimizer)
            optimizer.zero_grad()
        schedule.step()
        # A model that finds nothing yet has not stopped improving; it has not begun.
        if (f1 := _validation_f1(model, validation)) > best_f1 or best_f1 == 0:
            best_f1, best_epoch, best_weights = f1, epoch, deepcopy(tagger.state_dict())
        elif epoch - best_epoch >= _PATIENCE:
            break
    tagger.load_state_dict(best_weights)
    if training.is_round:
        sample = rng.permutation(len(examples))[:_FISHER_SAMPLE]
        model.fisher = diagonal_fisher(objective, sample.tolist())


def _with_validation(training: Training) -> tuple[Sequence[Example], Sequence[Example]]:
    """Without a validation set, a fifth of the labelled groups: the same ones each round."""
    if training.validation:
        return training.examples, training.validation
    kept, apart = list[Example](), list[Example]()
    for example in training.examples:
        group = example.sentence.group or str(example.sentence.id)
        (kept if stable_hash(group) % 5 else apart).append(example)
    return (kept, apart) if kept and apart else (training.examples, training.examples)


def _validation_f1(model: TransformerModel, validation: Sequence[Example]) -> float:
    # A fresh copy, as a model keeps the weights that it first predicted with.
    spans = replace(model).predict([example.sentence for example in validation]).spans
    return score_table(tally_examples(validation, spans)["lenient"])["micro"].f1


@torch.no_grad()
def consolidate(model: TransformerModel, last: TransformerModel) -> None:
    """Add the gradient of EWC's penalty, strength / 2 * sum(F * (weight - last weight) ** 2)."""
    anchors = dict(last.tagger.named_parameters())
    for name, weight in model.tagger.named_parameters():
        is_kept = name.startswith("encoder.") or model.types == last.types
        if weight.grad is not None and name in last.fisher and is_kept:
            drift = weight - anchors[name]
            weight.grad.addcmul_(last.fisher[name], drift, value=model.settings.ewc_strength)


def diagonal_fisher(objective: Objective, rows: Sequence[int]) -> dict[str, Tensor]:
    """The mean squared gradient of single sentences' log-likelihoods."""
    tagger, fisher = objective.model.tagger.eval(), dict[str, Tensor]()
    for row in rows:
        objective.loss([row]).backward()
        for name, weight in tagger.named_parameters():
            if weight.grad is not None:
                if name not in fisher:
                    fisher[name] = torch.zeros_like(weight.grad)
                fisher[name].addcmul_(weight.grad, weight.grad, value=1 / len(rows))
        tagger.zero_grad()
    return fisher
