"""The network: an encoder, a linear layer over each word's first piece, and the CRF."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from alner_tui.learners.transformer.crf import BioCrf
from alner_tui.learners.transformer.fast.dropout import Dropout
from alner_tui.learners.transformer.pieces import Batch
from alner_tui.text.bio import tag_names

_UNTRAINED_LOG_ODDS = -4.0


class Tagger(nn.Module):
    """The torch module: an encoder, a linear layer that scores each word's tags, and a CRF."""

    def __init__(self, encoder: PreTrainedModel, types: Sequence[str]) -> None:
        super().__init__()
        self.encoder, self.tags = encoder, tag_names(types)
        self.dropout = nn.Dropout(0.1)
        self.head = nn.Linear(encoder.config.hidden_size, len(self.tags))
        self.crf = BioCrf(len(self.tags))

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """Each word's emissions and vector, and each input's [CLS] vector, in float32."""
        states = self.encoder(input_ids=batch.pieces, attention_mask=batch.attention)[0]
        words = states.flatten(0, 1)[batch.heads].float()
        with torch.autocast(words.device.type, enabled=False):
            return self.head(self.dropout(words)), words, states[batch.openers, 0].float()

    def set_encoder_dropout(self, share: float) -> None:
        """By module, as encoders name their dropout settings differently."""
        for name, module in list(self.encoder.named_modules()):
            if isinstance(module, nn.Dropout):
                self.encoder.set_submodule(name, Dropout(share).train(module.training))

    @torch.no_grad()
    def expect_few_spans(self) -> None:
        """Otherwise the first steps bend the whole encoder towards marking nothing."""
        self.head.weight[0], self.head.bias[0], self.head.bias[1:] = 0, 0, _UNTRAINED_LOG_ODDS

    @torch.no_grad()
    def inherit(self, older: Tagger) -> None:
        """Take over what another head and CRF learned of the tags that both have."""
        mine = torch.tensor([n for n, tag in enumerate(self.tags) if tag in older.tags])
        theirs = torch.tensor([older.tags.index(self.tags[n]) for n in mine])
        for part, other in ((self.head, older.head), (self.crf, older.crf)):
            for (name, new), old in zip(part.named_parameters(), other.parameters(), strict=True):
                if name.endswith(".transitions.original"):
                    new[mine[:, None], mine] = old[theirs[:, None], theirs]
                else:
                    new[mine] = old[theirs]
