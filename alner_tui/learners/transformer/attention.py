"""Attention for sentence-length inputs on a processor.

The fused kernel's backward pass is slow on short sequences, and a bfloat16 softmax is several
times slower than a float32 one unless the length is a multiple of the vector width.
"""

from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface, PreTrainedModel
from transformers.masking_utils import eager_mask

from alner_tui.learners.transformer.dropout import drop

_NAME = "alner_short"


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
    if attention_mask is not None:
        scores += attention_mask.float()
    weights = drop(scores.softmax(dim=-1).to(value.dtype), dropout * module.training)
    return (weights @ value).transpose(1, 2).contiguous(), None


def use_short_attention(encoder: PreTrainedModel) -> None:
    """Only for the families whose attention is exactly this; others keep their own."""
    if encoder.config.model_type in ("bert", "distilbert", "electra", "roberta", "xlm-roberta"):
        AttentionInterface.register(_NAME, attend)
        AttentionMaskInterface.register(_NAME, eager_mask)
        encoder.set_attn_implementation(_NAME)
