"""Strategies that ask where the model is unsure, and chance as their baseline."""

import numpy as np

from alner_tui.strategies.candidates import Candidates, Scores


def random(pool: Candidates) -> Scores:
    return pool.rng.random(len(pool))


def least_confidence(pool: Candidates) -> Scores:
    """LC (Culotta and McCallum 2005): 1 - P(best tag sequence)."""
    return -np.expm1(pool.predictions.log_probability)


def normalised_log_probability(pool: Candidates) -> Scores:
    """MNLP (Shen et al. 2018): -log P(best) / length."""
    return -pool.predictions.log_probability / pool.predictions.lengths
