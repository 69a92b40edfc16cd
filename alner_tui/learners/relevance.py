"""Relevance feedback: a quick linear guess at which sentences hold a type.

Unlabelled sentences stand in as negatives, which is nearly true of a rare type. So unlike a model
that is trained on chosen sentences alone, it knows what ordinary text looks like.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from alner_tui.learners.chain import Floats, Ints
from alner_tui.text import Example, Sentence
from alner_tui.text.tokens import split_words

_BACKGROUND = 1_500  # Unlabelled sentences that are taken as negatives.
_MOST_LABELLED = 3_000
_FOLDS = 3
_STEM = 7  # Letters of a word that count.
_PHRASE_WEIGHT = 0.5  # Of an example phrase, beside 1 for a labelled sentence.


def _terms(words: Sequence[str]) -> list[str]:
    """Stems and their pairs. A long word's ending counts too, as it tells a drug from a disease."""
    stems = [
        word[:_STEM].casefold() if word.isalpha() else "0" for word in words if word[0].isalnum()
    ]
    endings = (f"-{word[-4:].casefold()}" for word in words if len(word) > _STEM)
    return [*stems, *endings, *map(" ".join, pairwise(stems))]


class Relevance:
    """The relevance of some unlabelled sentences to each type, learned from the labelled ones."""

    def __init__(self, labelled: Sequence[Example], unlabelled: Sequence[Sentence]) -> None:
        self._labelled, self._unlabelled = labelled[-_MOST_LABELLED:], unlabelled
        self._background = np.random.default_rng(0).permutation(len(unlabelled))[:_BACKGROUND]

    @cached_property
    def _vectors(self) -> tuple[Any, Any]:
        from sklearn.feature_extraction.text import TfidfVectorizer

        sentences = [*self._unlabelled, *(example.sentence for example in self._labelled)]
        vectorizer = TfidfVectorizer(analyzer=_terms, sublinear_tf=True, dtype=np.float32)
        return vectorizer, vectorizer.fit_transform([["0"], *(s.words for s in sentences)])[1:]

    def _rows(self, label: str) -> tuple[Ints, Ints]:
        """Of the vectors: the sentences that hold the type, and those that are taken not to."""
        positives, negatives = [], self._background.tolist()
        for row, example in enumerate(self._labelled, len(self._unlabelled)):
            if any(span.label == label for span in example.spans):
                positives.append(row)
            elif example.offers(label):
                negatives.append(row)
        return np.array(positives, int), np.array(negatives, int)

    def _scores(self, positives: Ints, negatives: Ints, phrases: Sequence[str] = ()) -> Floats:
        from scipy.sparse import vstack
        from sklearn.linear_model import LogisticRegression

        vectorizer, vectors = self._vectors
        seeds = vectorizer.transform([[], *map(split_words, phrases)])[1:]
        weights = np.r_[np.full(len(phrases), _PHRASE_WEIGHT), np.ones(len(positives))]
        rows = vstack([seeds, vectors[positives], vectors[negatives]])
        # Both classes weigh the same, or a few positives would move nothing.
        weights = np.r_[weights * len(negatives) / weights.sum(), np.ones(len(negatives))]
        is_positive = np.arange(len(weights)) < len(weights) - len(negatives)
        model = LogisticRegression().fit(rows, is_positive, sample_weight=weights)
        scores: Floats = model.decision_function(vectors)
        return scores

    def odds(self, label: str, phrases: Sequence[str] = ()) -> Floats | None:
        """For each unlabelled sentence; `phrases` are more positives. None without a positive."""
        positives, negatives = self._rows(label)
        if not (len(positives) or phrases) or not len(self._unlabelled):
            return None
        odds: Floats = np.exp(self._scores(positives, negatives, phrases)[: len(self._unlabelled)])
        return odds

    def prevalence(self, label: str) -> float:
        """At most about this share of the unlabelled sentences holds the type.

        Half of the positives score above their median, each as judged by a fit without it. So the
        share of unlabelled sentences above that score is at least half of the share that hold it.
        """
        positives, negatives = self._rows(label)
        if len(positives) < _FOLDS or not len(self._unlabelled):
            return 1.0
        above = []
        for fold in range(_FOLDS):
            unseen = positives[fold::_FOLDS]
            scores = self._scores(np.setdiff1d(positives, unseen), negatives)
            ranked = np.sort(scores[: len(self._unlabelled)])
            above += (1 - np.searchsorted(ranked, scores[unseen]) / len(ranked)).tolist()
        return min(2 * float(np.median(above)), 1.0)
