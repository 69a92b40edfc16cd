"""Training sentences as tensors, and their loss."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from alner_tui.learners.transformer.model import TransformerModel
from alner_tui.learners.transformer.pieces import count_pieces
from alner_tui.text import Example, bio


class Objective:
    """A set of training sentences, tokenised once, that gives the loss of any batch of them."""

    def __init__(self, model: TransformerModel, examples: Sequence[Example]) -> None:
        self.model = model
        tagged = [bio.tag(example, model.types) for example in examples]
        self.windows = model.window_tokenizer.windows([sentence.words for sentence in tagged])
        self.sizes = count_pieces(self.windows)
        self.allowed = [
            _allowed_tags(sentence.tags, example, model.types)
            for sentence, example in zip(tagged, examples, strict=True)
        ]

    def loss(self, rows: Sequence[int]) -> Tensor:
        """Each of these sentences' negative log-likelihood."""
        model, device = self.model, self.model.hardware.device
        with model.hardware.autocast():
            emissions, _ = model.tagger(
                model.window_tokenizer.batch([self.windows[r] for r in rows], device)
            )
        allowed = [self.allowed[row] for row in rows]
        padded = pad_sequence(allowed).to(device)
        emissions = pad_sequence(list(emissions.split([len(tags) for tags in allowed])))
        return model.tagger.crf.loss(emissions, padded, padded.any(dim=2))


def _allowed_tags(tags: Sequence[int], example: Example, types: Sequence[str]) -> Tensor:
    """Words by tags. A word outside every span may still be of a type that was not on offer."""
    allowed = np.eye(1 + 2 * len(types), dtype=bool)[tags]
    unknown = [False, *(not example.offers(label) for label in types for _ in "BI")]
    allowed[allowed[:, 0]] |= unknown
    return torch.from_numpy(allowed)
