"""Paper 2's learner: a linear-chain CRF on feature groups. It needs no download and no torch."""

from alner_tui.learners.features.learner import FeatureLearner as create
from alner_tui.learners.features.model import load

__all__ = ["create", "load"]
