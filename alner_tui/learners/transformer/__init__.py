"""A Hugging Face encoder, a linear layer and a CRF over words."""

from alner_tui.learners.transformer.learner import TransformerLearner as create
from alner_tui.learners.transformer.model import load

__all__ = ["create", "load"]
