"""Training sentences as tensors, and their loss."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from alner_tui.learners.transformer.context import inputs_of
from alner_tui.learners.transformer.model import TransformerModel
from alner_tui.learners.transformer.pieces import count_pieces
from alner_tui.learners.transformer.soft_labels import SoftLabel
from alner_tui.text import Example, bio


class Objective:
    """Training sentences, tokenised once. Its rows are the encoder's inputs that hold them."""

    def __init__(
        self, model: TransformerModel, examples: Sequence[Example], soft: Sequence[SoftLabel] = ()
    ) -> None:
        self.model, self.soft = model, dict(enumerate(soft, len(examples)))
        tagged = [bio.tag(example, model.types) for example in examples]
        sentences = [*(example.sentence for example in examples), *(s.sentence for s in soft)]
        words = [*(sentence.words for sentence in tagged), *(s.sentence.words for s in soft)]
        self.inputs = inputs_of(sentences, words, model.reads_passages)
        self.windows = model.window_tokenizer.windows([own.words for own in self.inputs])
        self.sizes = count_pieces(self.windows)
        self.allowed = [
            _allowed_tags(sentence, example, model.types)
            for sentence, example in zip(tagged, examples, strict=True)
        ]

    def loss(self, rows: Sequence[int]) -> Tensor:
        """The negative log-likelihood of the labels in these inputs, summed."""
        model, device = self.model, self.model.hardware.device
        with model.hardware.autocast():
            batch = model.window_tokenizer.batch([self.windows[row] for row in rows], device)
            emissions, *_ = model.tagger(batch)
        inputs = [self.inputs[row] for row in rows]
        hard, soft = dict[int, Tensor](), dict[int, Tensor]()
        for own, scores in zip(
            inputs, emissions.split([len(i.words) for i in inputs]), strict=True
        ):
            for number, place in own.places.items():
                (soft if number in self.soft else hard)[number] = scores[place]
        loss: Tensor = emissions.new_zeros(())
        if hard:
            allowed = pad_sequence([self.allowed[number] for number in hard]).to(device)
            scores = pad_sequence(list(hard.values()))
            loss = loss + model.tagger.crf.loss(scores, allowed, allowed.any(dim=2)).sum()
        if soft:
            targets = np.concatenate([self.soft[number].targets for number in soft])
            chances = torch.cat(list(soft.values())).softmax(dim=1)[:, 1:].unflatten(1, (-1, 2))
            chances = torch.cat([1 - chances.sum(dim=2, keepdim=True), chances], dim=2)
            loss = loss - (emissions.new_tensor(targets) * chances.clamp(min=1e-7).log()).sum()
        return loss


def _allowed_tags(tagged: bio.Tagged, example: Example, types: Sequence[str]) -> Tensor:
    """Words by tags. A word outside every span may still be of a type that was not on offer."""
    allowed = np.eye(1 + 2 * len(types), dtype=bool)[tagged.tags]
    unknown = [False, *(not example.offers(label) for label in types for _ in "BI")]
    allowed[allowed[:, 0]] |= unknown
    for span in (span for span in example.rejected if span.label in types):
        begin = 1 + 2 * types.index(span.label)
        words = np.flatnonzero(bio.encode(tagged.tokens, [span], types))
        allowed[words[allowed[words, 0]], begin : begin + 2] = False
    return torch.from_numpy(allowed)
