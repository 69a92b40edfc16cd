"""Dropout from random bytes. On a processor, torch's own takes longer than the whole encoder."""

import torch
from torch import Tensor, nn


def drop(states: Tensor, share: float) -> Tensor:
    """`share` is rounded to 256ths."""
    if not (lost := round(256 * share)):
        return states
    draws = torch.empty(states.numel() // 8 + 1, dtype=torch.long, device=states.device)
    noise = draws.random_(-(2**63), None).view(torch.uint8)[: states.numel()]
    kept = noise.ge_(lost).view(states.shape).to(states.dtype)
    return (states * kept).mul_(256 / (256 - lost))


class Dropout(nn.Dropout):
    def forward(self, states: Tensor) -> Tensor:
        return drop(states, self.p * self.training)
