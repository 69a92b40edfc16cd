"""What was known of each chosen sentence, kept so that a screen can say why it was chosen."""

from collections.abc import Sequence

import numpy as np

from alner_tui.active.strategies import Candidates, Pick
from alner_tui.active.strategies.meta_features import meta_features
from alner_tui.evaluation.records import Selection

_REFERENCE = 200  # Sentences that stand for the pool when a strategy had no need to score it.


def explain(pool: Candidates, picks: Sequence[Pick]) -> list[Selection]:
    """Record what the model and the lexicon made of each pick."""
    if not picks:
        return []
    rows = [pick.position for pick in picks]
    chosen = [pool.sentences[row] for row in rows]
    reference = slice(None)
    if not pool.is_scored:
        sample = pool.rng.permutation(len(pool))[:_REFERENCE].tolist()
        pool = pool.narrowed([*chosen, *(pool.sentences[row] for row in sample)])
        rows, reference = list(range(len(picks))), slice(len(picks), None)
    predictions, features = pool.predictions, meta_features(pool)
    places = {name: _places(values[reference], values[rows]) for name, values in features.items()}
    terms = pool.lexicon.match(chosen)
    return [
        Selection(
            sentence=chosen[n].id,
            score=pick.score,
            reason=pick.reason,
            features={name: round(float(values[row]), 6) for name, values in features.items()},
            percentiles={name: values[n] for name, values in places.items()},
            predicted=tuple(predictions.spans[row]),
            terms=tuple(terms[n]),
            mwom=tuple(pool.mwom[row]),
            uncertainty=tuple(
                round(value, 3)
                for value in predictions.word_entropy[predictions.words_of(row)].tolist()
            ),
        )
        for n, (pick, row) in enumerate(zip(picks, rows, strict=True))
    ]


def _places(population: np.ndarray, values: np.ndarray) -> list[float]:
    """The share of the population that lies below each value."""
    return list((np.searchsorted(np.sort(population), values) / len(population)).round(3).tolist())
