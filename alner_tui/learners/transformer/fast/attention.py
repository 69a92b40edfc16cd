"""Attention for sentence-length inputs on a processor.

The fused kernel's backward pass is slow on short sequences, and a bfloat16 softmax is several
times slower than a float32 one unless the length is a multiple of the vector width.
"""

from contextlib import suppress

from torch import Tensor, nn
from transformers import PreTrainedModel

from alner_tui.learners.transformer.fast.dropout import drop

_NAME = "alner_short"
_FAMILIES = ("bert", "distilbert", "electra", "roberta", "xlm-roberta")


def attend(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    scaling: float | None = None,
    dropout: float = 0.0,
    **_: object,
) -> tuple[Tensor, None]:
    scores = (query @ key.transpose(2, 3)).float().mul_(scaling or query.size(-1) ** -0.5)
    if attention_mask is not None and attention_mask.is_floating_point():
        scores += attention_mask.float()
    elif attention_mask is not None:  # The library's own attention takes a mask of booleans.
        scores.masked_fill_(~attention_mask, -1e30)
    weights = drop(scores.softmax(dim=-1).to(value.dtype), dropout * module.training)
    return (weights @ value).transpose(1, 2).contiguous(), None


def use_short_attention(encoder: PreTrainedModel) -> None:
    """Other families keep their own attention, as all do if transformers moves these hooks."""
    if encoder.config.model_type not in _FAMILIES:
        return
    with suppress(ImportError, AttributeError, TypeError, ValueError):
        from transformers import AttentionInterface, AttentionMaskInterface
        from transformers.masking_utils import eager_mask

        AttentionInterface.register(_NAME, attend)
        AttentionMaskInterface.register(_NAME, eager_mask)
        encoder.set_attn_implementation(_NAME)
