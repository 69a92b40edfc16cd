"""AdamW and gradient clipping, in the form that each device supports."""

from collections.abc import Iterable

import torch
from torch import Tensor


def adamw(*groups: Iterable[Tensor], rate: float = 1e-3) -> torch.optim.AdamW:
    """The fused kernel is taken only on devices that have it in every supported release."""
    weights = [list(group) for group in groups]
    is_fused = all(weight.device.type in ("cpu", "cuda") for own in weights for weight in own)
    return torch.optim.AdamW([{"params": own} for own in weights], rate, fused=is_fused)


def clipped_step(optimizer: torch.optim.Optimizer) -> None:
    """Step on gradients of norm 1 at most. Torch picks the way of clipping that the device has."""
    weights = [weight for group in optimizer.param_groups for weight in group["params"]]
    torch.nn.utils.clip_grad_norm_(weights, 1.0)
    optimizer.step()
