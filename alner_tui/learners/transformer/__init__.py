"""A Hugging Face encoder, a linear layer and a CRF over words."""

import os
from pathlib import Path

from alner_tui.learners.base import Learner, Resources, TrainedModel

# The hub's client reads this once, when transformers first imports it.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
# Otherwise transformers asks a service on the hub to convert a model that has only .bin weights.
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
# ONNX Runtime reports to its maker unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


# Importing `transformers` takes seconds, and a small model does without it.
def create(resources: Resources) -> Learner:
    from alner_tui.learners.transformer.learner import TransformerLearner

    return TransformerLearner(resources)


def load(folder: Path, types: tuple[str, ...]) -> TrainedModel:
    from alner_tui.learners.transformer.small import model as small

    if (folder / small.OPTIONS).exists():
        return small.load(folder, types)
    from alner_tui.learners.transformer import ensemble

    return ensemble.load(folder, types)
