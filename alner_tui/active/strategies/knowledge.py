"""Paper 2's DKI, which asks the lexicon."""

import numpy as np

from alner_tui.active.strategies.candidates import Candidates, Scores
from alner_tui.active.strategies.uncertainty import least_confidence
from alner_tui.lexicon.index import Words


def concept_length(pool: Candidates) -> Scores:
    """The mean, over words, of the length of the longest term that covers the word, or of 0."""
    words = Words([sentence.words for sentence in pool.sentences])
    covering = np.zeros(len(words.hashes))
    for index in pool.lexicon.indexes.values():
        lengths = index.longest_phrases(words)
        firsts = np.flatnonzero(lengths)
        for step in range(lengths.max(initial=0)):
            firsts = firsts[lengths[firsts] > step]
            covering[firsts + step] = np.maximum(covering[firsts + step], lengths[firsts])
    means: Scores = np.add.reduceat(covering, words.starts) / words.lengths
    return means


def domain_knowledge_informativeness(pool: Candidates) -> Scores:
    """DKI (Kholghi et al. 2015; reconstructed): uncertain, and rich in long concepts.

    The added 1 keeps knowledge within (0, 1], so LC still orders the sentences with no term.
    """
    knowledge = 1 + concept_length(pool)
    scores: Scores = least_confidence(pool) * knowledge / knowledge.max()
    return scores
