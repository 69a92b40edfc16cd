"""The first pass: a small model picks the passages that may hold a rare type.

The full model then reads those whole, so the first pass can lose a span but never change one.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from alner_tui.evaluation.records import Bar
from alner_tui.learners.base import TrainedModel
from alner_tui.learners.chain import Floats, Ints
from alner_tui.learners.predictions import Predictions
from alner_tui.text import Sentence

FOLDER = "first-pass"  # Within the full model's.

_LOSS = 0.02  # The share of a type's passages that the bar is set to lose.
_FEWEST_PASSAGES = 20  # With the type, to set a bar by.
_RARE = 0.25  # The largest share of passages that a rare type is in.
_MOST_READ = 0.8  # A first pass that leaves more to read is not worth its losses.


def worth_reading(
    small: TrainedModel, bars: Mapping[str, Bar], sentences: Sequence[Sentence]
) -> list[bool]:
    """For each sentence, whether its passage may hold any of the types that have these bars."""
    passages = _passages(small, sentences)
    found = small.predict(sentences)
    clears = [_evidence(found, label, passages) >= bar.evidence for label, bar in bars.items()]
    return list(np.any(clears, axis=0)[passages])


def rare_types(model: TrainedModel, found: Predictions) -> dict[str, np.ndarray]:
    """Those that a bar can be set for, each with whether the model found it in each passage."""
    passages, held = _passages(model, found.sentences), {}
    for label in model.types:
        has_it = [any(span.label == label for span in spans) for spans in found.spans]
        held[label] = np.bincount(passages, has_it) > 0
    return {t: own for t, own in held.items() if _FEWEST_PASSAGES <= own.sum() <= _RARE * len(own)}


def set_bars(small: TrainedModel, exact: Predictions) -> dict[str, Bar]:
    """From the full model's predictions for text that the small one has not seen."""
    from scipy.stats import t as students_t

    found, bars = small.predict(exact.sentences), {}
    passages = _passages(small, exact.sentences)
    for label, has_it in rare_types(small, exact).items():
        evidence = _evidence(found, label, passages)
        own = evidence[has_it]
        # A few dozen values may lack a low one by chance, and a normal curve has too thin a tail.
        spread = own.std(ddof=1) * np.sqrt(1 + 1 / len(own))
        bound = own.mean() + students_t.ppf(_LOSS, len(own) - 1) * spread
        bar = float(min(bound, np.quantile(own, _LOSS)))
        read = float(np.average((evidence >= bar)[passages], weights=exact.lengths))
        if read <= _MOST_READ:
            bars[label] = Bar(evidence=bar, read=read, passages=len(own), kept=int(sum(own >= bar)))
    return bars


def _passages(model: TrainedModel, sentences: Sequence[Sentence]) -> Ints:
    """For each sentence, the number of what the model reads it in."""
    reads_passages, numbers = getattr(model, "reads_passages", True), dict[int, int]()
    owners = (id((reads_passages and sentence.passage) or sentence) for sentence in sentences)
    return np.array([numbers.setdefault(owner, len(numbers)) for owner in owners], np.intp)


def _evidence(found: Predictions, label: str, passages: Ints) -> Floats:
    """The logarithm of how many of each passage's words are expected to be of the type."""
    words = found.sum_by_sentence(found.type_marginals[:, found.types.index(label)])
    evidence: Floats = np.log(np.bincount(passages, words) + 1e-9)
    return evidence
