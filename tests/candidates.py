"""Candidates for the strategies' tests: with a real learner, or with readings set by hand."""

from dataclasses import dataclass

import numpy as np

from alner_tui.active.strategies import Candidates
from alner_tui.config import Settings
from alner_tui.learners import Predictions, silent
from alner_tui.lexicon import Lexicon
from alner_tui.text import Example, Sentence
from tests.helpers import toy_documents

TYPES = ("ADE", "Drug")


def toy_examples(count, seed=0):
    return [
        Example(Sentence(n, document.text, document.id, group=document.id), document.spans)
        for n, document in enumerate(toy_documents(count, seed))
    ]


def candidates(sentences, labelled, model, learner=None, seed=0, **fields):
    usual = {"lexicon": Lexicon(), "types": TYPES, "rare": ("ADE",), "settings": Settings()}
    rng = np.random.default_rng(seed)
    return Candidates(sentences, labelled, model, learner, rng=rng, **usual | fields)


@dataclass
class Reading:
    """One row of marginals a word, over O, B-ADE, I-ADE, B-Drug and I-Drug."""

    marginals: list
    best: float = 1.0  # The probability of the best tag sequence.
    embedding: tuple = (1, 0)


@dataclass
class SetModel:
    readings: dict  # By text.
    types = TYPES

    def predict(self, sentences, progress=silent):
        own = [self.readings[sentence.text] for sentence in sentences]
        marginals = np.array([row for reading in own for row in reading.marginals], float)
        return Predictions(
            sentences,
            TYPES,
            marginals.argmax(axis=1),
            marginals,
            np.log([reading.best for reading in own]),
            np.array([reading.embedding for reading in own], float),
        )


def set_candidates(pool, labelled=None, **fields):
    """From the `Reading` of each text."""
    labelled = labelled or {}
    sentences = [Sentence(n, text) for n, text in enumerate(pool)]
    examples = [Example(Sentence(100 + n, text), ()) for n, text in enumerate(labelled)]
    return candidates(sentences, examples, SetModel(pool | labelled), **fields)
