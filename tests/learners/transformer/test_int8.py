import os
import subprocess
import sys

import pytest
import torch
from transformers import AutoConfig, AutoModel

from alner_tui.learners.transformer.calibration import measuring_ranges
from alner_tui.learners.transformer.fast import graph
from alner_tui.learners.transformer.fast.int8 import int8_tagger
from alner_tui.learners.transformer.network import Tagger
from alner_tui.learners.transformer.pieces import Batch

MASK = torch.arange(12) < torch.tensor([5, 12, 7, 5, 12, 9])[:, None]


def tagger_of(family):
    torch.manual_seed(0)
    sizes = {"hidden_size": 48, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = AutoConfig.for_model(
        family, vocab_size=50, intermediate_size=192, initializer_range=0.1, **sizes
    )
    return Tagger(AutoModel.from_config(config), ["Drug"]).eval()


@torch.no_grad()
def error_in_eight_bits(tagger, keeps=lambda name: True, seed=None):
    """None if it stays in floats."""
    heads = MASK.flatten().nonzero()[1::2, 0]
    batch = Batch(torch.randint(3, 50, MASK.shape), MASK, heads, torch.tensor([0, 1, 3]))
    with measuring_ranges(tagger.encoder) as ranges:
        exact = tagger(batch)
    quick = int8_tagger(tagger, {name: own for name, own in ranges.items() if keeps(name)}, seed)
    return quick and max((a - b).abs().mean() for a, b in zip(quick(batch), exact, strict=True))


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta", "electra"])
def test_each_family_stays_close_to_its_floats(family):
    assert 0 < error_in_eight_bits(tagger_of(family)) < 0.02


@torch.no_grad()
def test_a_spiky_neuron_does_not_drown_the_rest():
    tagger = tagger_of("bert")
    for layer in tagger.encoder.encoder.layer:
        layer.intermediate.dense.bias[7] = 500
        layer.output.dense.weight[:, 7] /= 500
    assert error_in_eight_bits(tagger) < 0.02


def test_the_steps_of_attention_with_dropout_are_the_same_attention(monkeypatch):
    assert error_in_eight_bits(tagger_of("bert"), seed=1) > 0.1
    monkeypatch.setattr(graph, "DROPOUT", 0)
    assert error_in_eight_bits(tagger_of("bert"), seed=1) < 0.02


def test_another_family_or_a_missing_range_leaves_the_floats():
    assert error_in_eight_bits(tagger_of("distilbert")) is None
    assert error_in_eight_bits(tagger_of("bert"), lambda name: "output" not in name) is None


def test_the_runtime_keeps_no_telemetry(tmp_path):
    """Left to itself, it writes a device's id and a queue of events when it is imported."""
    names = ("HOME", "XDG_CACHE_HOME")
    environment = os.environ | dict.fromkeys(names, str(tmp_path)) | {"ORT_DISABLE_TELEMETRY": ""}
    probe = "import alner_tui.learners.transformer, onnxruntime"
    subprocess.run([sys.executable, "-c", probe], env=environment, check=True)
    assert not list(tmp_path.rglob("*onnxruntime*"))
