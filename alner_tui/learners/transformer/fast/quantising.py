"""Putting 8-bit parts into an encoder, for scoring."""

from collections.abc import Mapping
from math import ceil
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, linear
from transformers import PreTrainedModel

from alner_tui.learners.transformer.encoder import layers_of
from alner_tui.learners.transformer.fast.attention import attend
from alner_tui.learners.transformer.fast.int8 import Grid, Int8Linear, Product

_BUILT_LIKE_BERT = ("bert", "electra", "roberta", "xlm-roberta")
_GELU_DIP = 0.17  # How far below zero it goes.
_ONE_SPIKY_IN = 48


@torch.no_grad()
def quantise(encoder: PreTrainedModel, input_ranges: Mapping[str, Tensor]) -> bool:
    """Whether it worked. If not, the encoder is half changed, and must be thrown away."""
    try:
        _replace_layers(encoder, input_ranges)
        encoder.eval()(input_ids=torch.ones(1, 2, dtype=torch.long))
    except Exception:  # This rests on private kernels, and on how transformers lays out a layer.
        return False
    return True


def _replace_layers(encoder: PreTrainedModel, input_ranges: Mapping[str, Tensor]) -> None:
    """Linear layers with no measured range stay in floats."""
    range_of = {
        encoder.get_submodule(name): input_range for name, input_range in input_ranges.items()
    }
    if encoder.config.model_type in _BUILT_LIKE_BERT and encoder.config.hidden_act == "gelu":
        layer: Any
        for layer in layers_of(encoder):
            if layer.output.dense in range_of:
                layer.attention.self = _SelfAttention(layer.attention.self, range_of)
                layer.intermediate = _FeedForward(
                    layer.intermediate.dense, layer.output.dense, range_of
                )
                layer.output.dense = nn.Identity()
    for name, own in list(encoder.named_modules()):
        # A layer that narrows reads spikes; see `_FeedForward`.
        if isinstance(own, nn.Linear) and own in range_of and own.in_features <= own.out_features:
            encoder.set_submodule(name, Int8Linear(own.weight, own.bias, range_of[own]))


class _SelfAttention(nn.Module):
    """Queries, keys and values from one product."""

    def __init__(self, old: Any, range_of: Mapping[nn.Module, Tensor]) -> None:
        super().__init__()
        parts = (old.query, old.key, old.value)
        weight, bias = torch.cat([p.weight for p in parts]), torch.cat([p.bias for p in parts])
        self.project = Int8Linear(weight, bias, range_of[old.query])
        self.heads, self.dropout = old.num_attention_heads, old.dropout

    def forward(
        self, states: Tensor, attention_mask: Tensor | None = None, **_: object
    ) -> tuple[Tensor, None]:
        parts = self.project(states).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        query, key, value = parts
        mixed = attend(self, query, key, value, attention_mask, dropout=self.dropout.p)[0]
        return mixed.flatten(2), None


class _FeedForward(nn.Module):
    """Widen, GELU and narrow, with bytes in between.

    A few neurons spike to many times the rest, and on a grid that held them the rest would be
    noise. The block is a sum over its neurons, so those few go by themselves, in floats.
    """

    def __init__(
        self, widen: nn.Linear, narrow: nn.Linear, range_of: Mapping[nn.Module, Tensor]
    ) -> None:
        super().__init__()
        input_range, order = range_of[narrow].sort(descending=True)
        spiky, tame = order.tensor_split([len(order) // _ONE_SPIKY_IN])
        step = (float(input_range[len(spiky)]) + _GELU_DIP) / 254
        self.widen = Int8Linear(widen.weight[tame], widen.bias[tame], range_of[widen])
        grid = Grid(step, ceil(_GELU_DIP / step))
        self.narrow = Product(narrow.weight[:, tame], narrow.bias, grid)
        self.into_spiky = (widen.weight[spiky], widen.bias[spiky])
        self.from_spiky = narrow.weight.T[spiky]

    def forward(self, states: Tensor) -> Tensor:
        rows = states.flatten(0, 1)
        tame = self.widen.product(self.widen.steps(rows), self.narrow.grid, "gelu")
        spiky = gelu(linear(rows, *self.into_spiky))
        return self.narrow(tame, rows.dtype).addmm_(spiky, self.from_spiky).view_as(states)
