"""Dropout from random bytes. On a processor, torch's own takes longer than the whole encoder."""

import torch
from torch import Tensor, nn


def drop(states: Tensor, share: float) -> Tensor:
    """On a processor, `share` is rounded to 256ths."""
    if not (lost := round(256 * share)):
        return states
    if states.device.type != "cpu":  # MPS cannot draw all 64 bits, and torch's own is quick there.
        return nn.functional.dropout(states, share)
    draws = torch.empty(states.numel() // 8 + 1, dtype=torch.long)
    noise = draws.random_(-(2**63), None).view(torch.uint8)[: states.numel()]
    kept = noise.ge_(lost).view(states.shape).to(states.dtype)
    return (states * kept).mul_(256 / (256 - lost))


class Dropout(nn.Dropout):
    """A stand-in for `nn.Dropout` that is quicker on a processor."""

    def forward(self, states: Tensor) -> Tensor:
        return drop(states, self.p * self.training)
