"""One training step of a tiny network, to learn whether a device can train at all."""

import torch
from transformers import AutoConfig, AutoModel

from alner_tui.learners.transformer.network import Tagger
from alner_tui.learners.transformer.optimiser import adamw, clipped_step
from alner_tui.learners.transformer.pieces import Batch


@torch.inference_mode(False)
def trial_step(device: torch.device, dtype: torch.dtype) -> None:
    """Raise if the device lacks an operation that training uses, or computes no number."""
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = AutoConfig.for_model("bert", vocab_size=4, num_hidden_layers=1, **sizes)
    tagger = Tagger(AutoModel.from_config(config), ["Trial"]).to(device)
    tagger.set_encoder_dropout(0.1)
    words = torch.arange(3, device=device)
    with torch.autocast(device.type, torch.bfloat16, dtype == torch.bfloat16):
        emissions, *_ = tagger.train()(Batch(words[None], words[None] < 2, words, words[:1]))
    allowed = torch.eye(3, dtype=torch.bool, device=device)[:, None]
    tagger.crf.loss(emissions[:, None], allowed, allowed.any(dim=2)).sum().backward()
    clipped_step(adamw(tagger.parameters()))
    if not tagger.head.weight.isfinite().all():
        raise ArithmeticError("The trial step gave weights that are not numbers.")
