import pytest
import torch
from torch import nn
from transformers import AutoConfig, AutoModel

from alner_tui.config.settings import TransformerSettings
from alner_tui.learners.transformer.fast.attention import use_short_attention
from alner_tui.learners.transformer.fast.int8 import measuring_ranges
from alner_tui.learners.transformer.fast.quantising import quantise
from alner_tui.learners.transformer.hardware import Hardware

pytestmark = pytest.mark.skipif(
    not Hardware.choose(TransformerSettings(device="cpu")).has_int8, reason="needs AVX2"
)


def encoder_of(family):
    torch.manual_seed(0)
    sizes = {"hidden_size": 48, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = AutoConfig.for_model(
        family, vocab_size=50, intermediate_size=192, initializer_range=0.1, **sizes
    )
    encoder = AutoModel.from_config(config).eval()
    use_short_attention(encoder)
    return encoder


@torch.no_grad()
def error_in_eight_bits(encoder, keeps=lambda name: True):
    mask = torch.arange(12) < torch.arange(5, 13)[:, None]
    inputs = {"input_ids": torch.randint(3, 50, mask.shape), "attention_mask": mask}
    with measuring_ranges(encoder) as input_ranges:
        exact = encoder(**inputs)[0]
    assert quantise(
        encoder, {name: input_range for name, input_range in input_ranges.items() if keeps(name)}
    )
    return float((encoder.eval()(**inputs)[0] - exact)[mask].abs().mean())


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta", "electra", "distilbert"])
def test_each_family_stays_close_and_only_unknown_layouts_keep_floats(family):
    encoder = encoder_of(family)
    assert 0 < error_in_eight_bits(encoder) < 0.02
    floats = [module for module in encoder.modules() if isinstance(module, nn.Linear)]
    assert len(floats) == {"distilbert": 2, "electra": 1}.get(family, 0)


@torch.no_grad()
def test_a_spiky_neuron_does_not_drown_the_rest():
    encoder = encoder_of("bert")
    for layer in encoder.encoder.layer:
        layer.intermediate.dense.bias[7] = 500
        layer.output.dense.weight[:, 7] /= 500
    assert error_in_eight_bits(encoder) < 0.02


def test_a_model_saved_without_ranges_for_its_narrowing_layers_still_scores():
    def widens(name):
        return "attention" in name or "output" not in name

    assert 0 < error_in_eight_bits(encoder_of("bert"), widens) < 0.02
