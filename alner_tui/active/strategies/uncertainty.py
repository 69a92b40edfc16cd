"""Strategies that ask where the model is unsure, and chance as their baseline."""

from dataclasses import replace

import numpy as np

from alner_tui.active.strategies.candidates import Candidates, Scores
from alner_tui.errors import AlnerError
from alner_tui.learners.base import DropoutModel
from alner_tui.learners.chain import Floats

DROPOUT_PASSES = 10


def random(pool: Candidates) -> Scores:
    return pool.rng.random(len(pool))


def least_confidence(pool: Candidates) -> Scores:
    """LC (Culotta and McCallum 2005): 1 - P(best tag sequence)."""
    return -np.expm1(pool.predictions.log_probability)


def normalised_log_probability(pool: Candidates) -> Scores:
    """MNLP (Shen et al. 2018): -log P(best) / length."""
    return -pool.predictions.per_word(pool.predictions.log_probability)


def dropout_disagreement(pool: Candidates) -> Scores:
    """U-MCD (Gal and Ghahramani 2016), measured as mutual information.

    For each word: the entropy of the passes' mean, less the mean of their entropies.
    """
    if not isinstance(pool.model, DropoutModel):
        raise no_dropout()
    marginals: Floats = np.zeros(1, np.float32)
    entropy: Floats = np.zeros(1, np.float32)
    for done, seed in enumerate(pool.rng.integers(2**31, size=DROPOUT_PASSES).tolist()):
        pool.progress(done / DROPOUT_PASSES)
        sample = pool.model.sample(pool.sentences, seed)
        marginals = marginals + sample.marginals / DROPOUT_PASSES
        entropy = entropy + sample.word_entropy / DROPOUT_PASSES
    mean = replace(sample, marginals=marginals)
    return mean.per_word(mean.sum_by_sentence(np.maximum(mean.word_entropy - entropy, 0)))


def no_dropout() -> AlnerError:
    return AlnerError(
        "u-mcd compares passes with dropout on, and the features learner has no dropout.",
        "Use --learner transformer, or the strategy u-ent.",
    )
