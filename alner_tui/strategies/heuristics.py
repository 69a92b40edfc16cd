"""Paper 1's fixed rules over the meta-features."""

from alner_tui.strategies.candidates import Candidates, Scores
from alner_tui.strategies.meta_features import entropy, in_ontology, present


def m_ade(pool: Candidates) -> Scores:
    """Eq. 6: uncertain, with a rare type predicted, best of all one that the lexicon knows."""
    scores: Scores = entropy(pool) + 0.5 * (present(pool) + in_ontology(pool)).sum(axis=1)
    return scores
