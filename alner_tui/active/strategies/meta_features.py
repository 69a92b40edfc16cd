"""Paper 1's meta-features (section 3.3). Those built for each rare type have a column a type."""

import numpy as np

from alner_tui.active.strategies.candidates import Candidates, Scores
from alner_tui.errors import AlnerError
from alner_tui.learners.chain import Floats


def entropy(pool: Candidates) -> Scores:
    """Mean word entropy of the CRF marginals (eq. 1 and 2)."""
    predictions = pool.predictions
    return predictions.per_word(predictions.sum_by_sentence(predictions.word_entropy))


def counts(pool: Candidates) -> Floats:
    """Predicted spans of each type (f5, f6)."""
    table = np.zeros((len(pool), len(pool.focus)))
    for row, spans in enumerate(pool.predictions.spans):
        for span in spans:
            if span.label in pool.focus:
                table[row, pool.focus.index(span.label)] += 1
    return table


def present(pool: Candidates) -> Floats:
    """Whether each type is predicted (f1, f2)."""
    return np.minimum(counts(pool), 1)


def in_ontology(pool: Candidates) -> Floats:
    """Whether a predicted span of each type is in its lexicon (f3, f4)."""
    table = np.zeros((len(pool), len(pool.focus)))
    for column, label in enumerate(pool.focus):
        mentions = [
            (row, pool.sentences[row].text[span.start : span.end])
            for row, spans in enumerate(pool.predictions.spans)
            for span in spans
            if span.label == label
        ]
        known = pool.lexicon.holds(label, [phrase for _, phrase in mentions])
        table[[row for (row, _), hit in zip(mentions, known, strict=True) if hit], column] = 1
    return table


def novelty(pool: Candidates) -> Scores:
    """Distance from the centroid of the labelled sentences (eq. 4)."""
    centroid = pool.seen.predictions.embeddings.mean(axis=0) if pool.labelled else 0
    distances: Scores = np.linalg.norm(pool.predictions.embeddings - centroid, axis=1)
    return distances


def meta_features(pool: Candidates) -> dict[str, Scores]:
    """Every feature by name, not standardised."""

    def by_type(name: str, table: Floats) -> dict[str, Scores]:
        return {f"{name}_{label}": table[:, i] for i, label in enumerate(pool.focus)}

    return {
        "entropy": entropy(pool),
        **by_type("present", present(pool)),
        **by_type("in_ontology", in_ontology(pool)),
        "novelty": novelty(pool),
        **by_type("count", counts(pool)),
        "mwom": np.array([float(bool(matches)) for matches in pool.mwom]),
    }


def standardised(pool: Candidates) -> dict[str, Scores]:
    """Eq. 5, on the labelled set; a feature that is constant there gives 0. Less those ablated."""
    ablated, labelled = pool.settings.meta_model.without, meta_features(pool.seen)
    features = {
        name: (values - seen.mean()) / seen.std() if np.ptp(seen) else np.zeros(len(pool))
        for name, values in meta_features(pool).items()
        if not name.startswith(ablated)
        for seen in [labelled[name].astype(float)]
    }
    if not features:
        raise AlnerError("No meta-feature is left.", "Name fewer in meta_model.without.")
    return features
