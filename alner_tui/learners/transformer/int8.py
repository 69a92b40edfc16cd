"""Scoring with 8-bit matrix products, which a processor with VNNI does at twice bfloat16's rate.

Ranges are measured once, after training, so a sentence's result does not depend on its batch.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial

import torch
from torch import Tensor, nn


class Int8Linear(nn.Module):
    def __init__(self, linear: nn.Linear, reach: Tensor) -> None:
        super().__init__()
        weight, reach = linear.weight.detach().float(), reach.clamp(min=1e-3)
        # A few input channels are far larger than the rest. Half of that spread moves into the
        # weights (Xiao et al. 2023), so that neither side loses many bits.
        shift = (reach / weight.abs().amax(dim=0).clamp(min=1e-5)).sqrt()
        steps = shift * (reach / shift).max() / 127
        self.per_step = (1 / steps).to(linear.weight.dtype)
        weight = weight / self.per_step.float()
        self.scales = weight.abs().amax(dim=1).clamp(min=1e-12) / 127
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        self.offset = None if linear.bias is None else linear.bias.detach().float()
        rounded = (weight / self.scales[:, None]).round().to(torch.int8)
        self.packed = torch.ops.onednn.qlinear_prepack(rounded, None)

    def forward(self, states: Tensor) -> Tensor:
        signed = (states * self.per_step).round_().clamp_(-127, 127).to(torch.int8)
        steps = signed.view(torch.uint8).bitwise_xor_(128)  # oneDNN is fast only on unsigned input.
        result: Tensor = torch.ops.onednn.qlinear_pointwise(
            steps, 1.0, 128, self.packed, self.scales, self.zeros, self.offset,
            1.0, 0, states.dtype, "none", [], "",
        )  # fmt: skip
        return result


@contextmanager
def measuring_reaches(encoder: nn.Module) -> Iterator[dict[str, Tensor]]:
    """For each linear layer, the largest magnitude of each input channel within the block."""
    reaches: dict[str, Tensor] = {}

    def note(name: str, _: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        reach = inputs[0].flatten(0, -2).abs().amax(dim=0).float()
        reaches[name] = torch.maximum(reaches.get(name, reach), reach)

    hooks = [
        module.register_forward_pre_hook(partial(note, name))
        for name, module in encoder.named_modules()
        # A narrowing layer reads activations too spiky for 8 bits: it costs 0.15 of rare-type F1.
        if isinstance(module, nn.Linear) and module.in_features <= module.out_features
    ]
    try:
        yield reaches
    finally:
        for hook in hooks:
            hook.remove()


def quantise(encoder: nn.Module, reaches: Mapping[str, Tensor]) -> None:
    for name, reach in reaches.items():
        if isinstance(linear := encoder.get_submodule(name), nn.Linear):
            encoder.set_submodule(name, Int8Linear(linear, reach))
