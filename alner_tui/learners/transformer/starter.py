"""The starter's weights: changes to MiniLM's layers in 8 bits, and a head for each of its types.

A head gives the log-odds of B and of I against O, and was trained apart from the others. So any
set of heads makes a tagger.
"""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from transformers import PreTrainedModel

from alner_tui.learners.starter import ROLES, TYPES, read_tensors
from alner_tui.learners.transformer.encoder import keep_layers
from alner_tui.learners.transformer.network import Tagger

_SHORTFALL, _HALFWAY = 0.9, 60  # In log-odds; and the labelled spans that bring half of it.


def signature(encoder: PreTrainedModel) -> Tensor:
    """Enough of its weights to know an encoder by, whatever its folder is called."""
    weights: Tensor = encoder.get_input_embeddings().weight  # type: ignore[assignment]
    return weights.detach().flatten()[-64:].float().cpu()


def pack_changes(before: PreTrainedModel, after: PreTrainedModel) -> dict[str, np.ndarray]:
    """What `StarterWeights.apply` reads: each changed tensor as bytes, with a scale a row."""
    packed = {
        "signature": signature(before),
        "layers": torch.tensor([after.config.num_hidden_layers]),
    }
    old = before.state_dict()
    for name, weight in after.state_dict().items():
        if (change := weight.float().cpu() - old[name]).any():
            scale = change.abs().amax(dim=-1, keepdim=True).clamp(min=1e-12) / 127
            packed |= {f"{name}.change": (change / scale).round().char(), f"{name}.scale": scale}
    return {name: tensor.numpy() for name, tensor in packed.items()}


class StarterWeights:
    """A starter's file, read."""

    def __init__(self, path: Path) -> None:
        self._tensors = {name: torch.tensor(array) for name, array in read_tensors(path).items()}
        self.digest = sha256(path.read_bytes()).hexdigest()[:12]

    def fits(self, encoder: PreTrainedModel) -> bool:
        return torch.allclose(signature(encoder), self._tensors["signature"], atol=1e-3)

    @torch.no_grad()
    def apply(self, encoder: PreTrainedModel) -> None:
        keep_layers(encoder, int(self._tensors["layers"]))
        for name, weight in encoder.named_parameters():
            if f"{name}.change" in self._tensors:
                weight.add_(self._tensors[f"{name}.change"] * self._tensors[f"{name}.scale"])

    @torch.no_grad()
    def set_head(self, tagger: Tagger, types: Mapping[str, str]) -> None:
        """`types` gives the starter's name for each of the tagger's types that it knows."""
        heads = dict(zip(TYPES, self._tensors["heads"], strict=True))  # B and I; the bias is last.
        for scores in tagger.crf.parameters():
            scores.zero_()
        weight, bias = tagger.head.weight, tagger.head.bias
        for label, own in types.items():
            head, first = heads[own], tagger.tags.index(f"B-{label}")
            if own in ROLES and "Condition" in types.values():
                head = head + heads["Condition"]  # Its odds are then against other conditions.
            weight[first : first + 2], bias[first : first + 2] = head[:, :-1], head[:, -1]


@torch.no_grad()
def restore_rate(tagger: Tagger, label: str, spans: int) -> None:
    """Hunted labels rank a rare type better, but leave the model expecting too few of it.

    `spans` is how many of the type it was trained on, as the shortfall grows with them.
    """
    first = tagger.tags.index(f"B-{label}")
    tagger.head.bias[first : first + 2] += _SHORTFALL * spans / (spans + _HALFWAY)
