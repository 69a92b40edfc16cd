"""Learners, loaded by name so that only the one in use is imported."""

import json
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from alner_tui.errors import AlnerError
from alner_tui.learners.base import (
    MOST_TEXT,
    Learner,
    Progress,
    Resources,
    TrainedModel,
    Training,
    silent,
)
from alner_tui.learners.predictions import Predictions
from alner_tui.learners.registry import LEARNERS
from alner_tui.text import Sentence

__all__ = [
    "MOST_TEXT",
    "Learner",
    "Predictions",
    "Progress",
    "Resources",
    "TrainedModel",
    "Training",
    "create_learner",
    "distil",
    "load_model",
    "model_types",
    "save_model",
    "silent",
]

MODEL_FORMAT = 2
_MANIFEST = "alner-model.json"


def create_learner(resources: Resources) -> Learner:
    learner: Learner = import_module(f"{__name__}.{resources.settings.learner}").create(resources)
    return learner


def distil(
    model: TrainedModel, text: Sequence[Sentence], seed: int, progress: Progress
) -> TrainedModel | None:
    """A small model that imitates a transformer, if its tokenizer allows one."""
    from alner_tui.learners.transformer.small import distillation

    return distillation.distil(model, text, seed, progress)


def save_model(model: TrainedModel, folder: Path) -> None:
    """Write a self-contained folder. The manifest comes last, so a cut-off save is no model."""
    folder.mkdir(parents=True, exist_ok=True)
    model.save(folder)
    manifest = {"format": MODEL_FORMAT, "learner": model.learner, "types": model.types}
    (folder / _MANIFEST).write_text(json.dumps(manifest, indent=2), "utf-8")


def model_types(folder: Path) -> tuple[str, ...]:
    return _manifest(folder)[1]


def load_model(folder: Path) -> TrainedModel:
    learner, types = _manifest(folder)
    model: TrainedModel = import_module(f"{__name__}.{learner}").load(folder, types)
    return model


def _manifest(folder: Path) -> tuple[str, tuple[str, ...]]:
    remedy = "Give a folder made by `alner export model`."
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        version, learner, types = manifest["format"], manifest["learner"], manifest["types"]
    except OSError, ValueError, KeyError, TypeError:
        raise AlnerError(f"There is no readable {_MANIFEST} here.", remedy, folder) from None
    if version not in (1, MODEL_FORMAT) or learner not in LEARNERS:
        raise AlnerError("A later release made this model.", "Upgrade alner.", folder)
    return learner, tuple(types)
