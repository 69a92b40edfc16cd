"""Matrix products in 8 bits, which an x86 processor does at twice the rate of its best floats.

Ranges are measured once, after training, so a sentence's result does not depend on its batch.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn

_LARGEST_WEIGHT = 63  # Seven bits: without VNNI, a sum of two larger products can overflow.


class Grid(NamedTuple):
    """What the numbers of a tensor of bytes stand for. oneDNN is fast only on unsigned ones."""

    step: float
    zero: int


class Product:
    """A linear map of bytes, with an activation that costs no further pass over the result."""

    def __init__(self, weight: Tensor, bias: Tensor | None, grid: Grid) -> None:
        self.grid, self.bias = grid, None if bias is None else bias.float()
        self.scales = weight.abs().amax(dim=1).float().clamp(min=1e-12) / _LARGEST_WEIGHT
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        rounded = (weight / self.scales[:, None]).round_().to(torch.int8)
        self.packed = torch.ops.onednn.qlinear_prepack(rounded, None)

    def __call__(self, steps: Tensor, into: torch.dtype | Grid, activation: str = "none") -> Tensor:
        output = (*into, None) if isinstance(into, Grid) else (1.0, 0, into)
        result: Tensor = torch.ops.onednn.qlinear_pointwise(
            steps, *self.grid, self.packed, self.scales, self.zeros, self.bias,
            *output, activation, [], "none",
        )  # fmt: skip
        return result


class Int8Linear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor | None, reach: Tensor) -> None:
        super().__init__()
        # A few input channels are far larger than the rest. Half of that spread moves into the
        # weights (Xiao et al. 2023), so that neither side loses many bits.
        reach = reach.clamp(min=1e-3)
        shift = (reach / weight.abs().amax(dim=0).clamp(min=1e-5)).sqrt()
        self.per_step = (127 / (shift * (reach / shift).max())).to(weight.dtype)
        self.product = Product(weight / self.per_step.float(), bias, Grid(1.0, 128))

    def steps(self, states: Tensor) -> Tensor:
        signed = (states * self.per_step).round_().clamp_(-127, 127).to(torch.int8)
        return signed.view(torch.uint8).bitwise_xor_(128)

    def forward(self, states: Tensor) -> Tensor:
        return self.product(self.steps(states), states.dtype)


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
        if isinstance(module, nn.Linear)
    ]
    try:
        yield reaches
    finally:
        for hook in hooks:
            hook.remove()
