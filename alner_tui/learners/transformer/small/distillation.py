"""Training a small model on what a transformer says of unlabelled text (Hinton et al. 2015).

A rare type's chances alone teach too little. So the small model also learns the transformer's
vector of every word, which holds what that knows of drugs, conditions and their links.
"""

from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from alner_tui.learners.base import Progress, TrainedModel
from alner_tui.learners.predictions import count_words
from alner_tui.learners.transformer.ensemble import Ensemble
from alner_tui.learners.transformer.model import TransformerModel
from alner_tui.learners.transformer.small.model import SmallModel
from alner_tui.learners.transformer.small.network import WIDTH, SmallNetwork
from alner_tui.text import Sentence

_COMPONENTS = 48  # The principal ones of the transformer's vectors.
_SENTENCES_AT_ONCE = 2_048
_WORDS_A_STEP = 1_200
_FEWEST_STEPS, _MOST_STEPS, _EPOCHS = 1_300, 3_000, 10
_RATE, _DECAY = 4e-3, 0.05
_VECTOR_WEIGHT, _LOG_WEIGHT = 2.0, 0.02
_READING = 0.6  # The share of the time that goes to the transformer.


class Lesson(NamedTuple):
    """What the transformer says of each word."""

    marginals: Tensor
    components: Tensor


def distil(
    model: TrainedModel, text: Sequence[Sentence], seed: int, progress: Progress
) -> SmallModel | None:
    """None if the tokenizer is one that only `transformers` can run."""
    teacher = model.usual if isinstance(model, Ensemble) else model  # The quicker of the two.
    assert isinstance(teacher, TransformerModel)
    if not teacher.window_tokenizer.tokenizer.is_fast:
        return None
    torch.manual_seed(seed)
    small = _untrained(teacher)
    lesson = _lesson(teacher, text, lambda share: progress(_READING * share))
    _train(small, text, lesson, seed, lambda share: progress(_READING + (1 - _READING) * share))
    return small


@torch.no_grad()
def _untrained(teacher: TransformerModel) -> SmallModel:
    tokenizer = deepcopy(teacher.window_tokenizer.tokenizer.backend_tokenizer)
    tokenizer.no_padding()
    table = teacher.tagger.encoder.get_input_embeddings().get_parameter("weight").float().cpu()
    table = nn.functional.layer_norm(table, table.shape[1:]).half().float()  # As it is saved.
    network = SmallNetwork(table, len(teacher.tagger.tags))
    network.head.bias[1:] = -4
    threshold = teacher.threshold or 0.5
    return SmallModel(teacher.types, network, tokenizer, teacher.reads_passages, threshold)


@torch.no_grad()
def _lesson(teacher: TransformerModel, text: Sequence[Sentence], progress: Progress) -> Lesson:
    head, chain = deepcopy(teacher.tagger.head).cpu(), teacher.tagger.crf.chain()
    marginals, components = [], []
    for first in range(0, len(text), _SENTENCES_AT_ONCE):
        progress(first / len(text))
        some = text[first : first + _SENTENCES_AT_ONCE]
        vectors = torch.from_numpy(teacher.word_vectors(some))
        marginals.append(chain.infer(head(vectors).numpy(), count_words(some)).marginals)
        if not first:
            mean, axes = vectors.mean(dim=0), torch.linalg.eigh(vectors.T.cov())[1]
        components.append((vectors - mean) @ axes[:, -_COMPONENTS:])
    every = torch.cat(components)
    return Lesson(torch.from_numpy(np.concatenate(marginals)), every / every.square().mean().sqrt())


def _train(
    small: SmallModel, text: Sequence[Sentence], lesson: Lesson, seed: int, progress: Progress
) -> None:
    (inputs, words), rng = small.inputs(text), np.random.default_rng(seed)
    # Half of the draws go by chance, and half are shared equally among the types.
    chances = _by_type(lesson.marginals).numpy()
    held = np.array([chances[own].max(axis=0) for own in words], np.float64) + 1e-9
    odds = (1 / len(held) + (held / held.sum(axis=0)).mean(axis=1)) / 2
    count = max(round(_WORDS_A_STEP / (odds @ [len(own.words) for own in inputs])), 1)
    steps = int(np.clip(_EPOCHS * len(chances) / _WORDS_A_STEP, _FEWEST_STEPS, _MOST_STEPS))
    mimic = nn.Linear(WIDTH, lesson.components.shape[1])
    weights = [*small.network.parameters(), *mimic.parameters()]
    optimizer = torch.optim.AdamW(weights, _RATE, weight_decay=_DECAY, fused=True)
    for step, rows in enumerate(rng.choice(len(inputs), (steps, count), p=odds).tolist()):
        progress(step / steps)
        optimizer.param_groups[0]["lr"] = _RATE * min(20 * (step + 1) / steps, 1 - step / steps)
        vectors = small.vectors([inputs[row] for row in rows])
        marginals, components = (own[np.concatenate([words[r] for r in rows])] for own in lesson)
        said = small.network.head(vectors).log_softmax(dim=1)
        # The logarithms tell the unlikely from the impossible, which a first pass rests on.
        gaps = (_by_type(said.exp()) + 1e-3).log() - (_by_type(marginals) + 1e-3).log()
        loss = -(marginals * said).sum() + _LOG_WEIGHT * gaps.square().sum()
        loss += _VECTOR_WEIGHT * (mimic(vectors) - components).square().mean(dim=1).sum()
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(weights, 1)
        optimizer.step()
    small.network.eval()


def _by_type(marginals: Tensor) -> Tensor:
    return marginals[:, 1::2] + marginals[:, 2::2]
