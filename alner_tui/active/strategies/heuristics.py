"""Paper 1's fixed rules over the meta-features."""

from alner_tui.active.strategies.candidates import Candidates, Scores
from alner_tui.active.strategies.meta_features import counts, entropy, in_ontology, present


def m_ade(pool: Candidates) -> Scores:
    """Eq. 6: uncertain, with a rare type predicted, best of all one that the lexicon knows."""
    scores: Scores = entropy(pool) + 0.5 * (present(pool) + in_ontology(pool)).sum(axis=1)
    return scores


def m_focus_ade(pool: Candidates) -> Scores:
    """Eq. 7: sure, with a rare type predicted."""
    scores: Scores = -entropy(pool) + 0.5 * present(pool).sum(axis=1)
    return scores


def density(pool: Candidates) -> Scores:
    """f5 + f6: the predicted spans of rare types."""
    scores: Scores = counts(pool).sum(axis=1)
    return scores
