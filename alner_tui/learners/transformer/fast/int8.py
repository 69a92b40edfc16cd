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
    """The scale and zero point of a tensor quantised to unsigned bytes, oneDNN's fast type."""

    step: float
    zero: int


class Product:
    """A matrix product on quantised input, with an optional activation fused into it."""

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
    """A linear layer that takes and gives floats, but multiplies in 8 bits."""

    def __init__(self, weight: Tensor, bias: Tensor | None, input_range: Tensor) -> None:
        super().__init__()
        # A few input channels are far larger than the rest. Half of that spread moves into the
        # weights (Xiao et al. 2023), so that neither side loses many bits.
        input_range = input_range.clamp(min=1e-3)
        shift = (input_range / weight.abs().amax(dim=0).clamp(min=1e-5)).sqrt()
        self.per_step = (127 / (shift * (input_range / shift).max())).to(weight.dtype)
        self.product = Product(weight / self.per_step.float(), bias, Grid(1.0, 128))

    def steps(self, states: Tensor) -> Tensor:
        signed = (states * self.per_step).round_().clamp_(-127, 127).to(torch.int8)
        return signed.view(torch.uint8).bitwise_xor_(128)

    def forward(self, states: Tensor) -> Tensor:
        return self.product(self.steps(states), states.dtype)


@torch.no_grad()
def int8_works() -> bool:
    """Whether the private kernels give the right product. It raises if torch has changed them."""
    states = torch.ones(2, 16)
    layer = Int8Linear(torch.eye(16), torch.zeros(16), states[0])
    return torch.allclose(layer(states), states, atol=0.05)


@contextmanager
def measuring_ranges(encoder: nn.Module) -> Iterator[dict[str, Tensor]]:
    """For each linear layer, the largest magnitude of each input channel within the block."""
    input_ranges: dict[str, Tensor] = {}

    def note(name: str, _: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        input_range = inputs[0].flatten(0, -2).abs().amax(dim=0).float()
        input_ranges[name] = torch.maximum(input_ranges.get(name, input_range), input_range)

    hooks = [
        module.register_forward_pre_hook(partial(note, name))
        for name, module in encoder.named_modules()
        if isinstance(module, nn.Linear)
    ]
    try:
        yield input_ranges
    finally:
        for hook in hooks:
            hook.remove()
