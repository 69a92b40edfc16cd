"""A Hugging Face encoder, a linear layer and a CRF over words."""

import os

# The hub's client reads this once, when transformers first imports it.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
# Otherwise transformers asks a service on the hub to convert a model that has only .bin weights.
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
# ONNX Runtime reports to its maker unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from alner_tui.learners.transformer.ensemble import load
from alner_tui.learners.transformer.learner import TransformerLearner as create

__all__ = ["create", "load"]
