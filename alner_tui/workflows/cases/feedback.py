"""Re-ranking after each verdict, which cannot wait for the model to train again.

A logistic regression on the words of a finding and its sentence corrects the model's log-odds. With
no verdicts it changes nothing, and it takes several alike to overrule a sure model.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.feature_extraction.text import TfidfVectorizer

from alner_tui.learners.chain import Floats
from alner_tui.store.cases.findings import Finding
from alner_tui.store.cases.verdicts import Verdict
from alner_tui.text.tokens import split_words

MOST_RANKED = 10_000  # Findings. The rest keep the model's order, behind these.

_VARIANCE = 1.0  # Of each weight, before any verdict.
_PHRASE = 0.05  # The chance from which a phrase is corrected, as for a lexicon's term.
_STEM = 7


def _terms(finding: Finding | str) -> list[str]:
    def stems(text: str) -> list[str]:
        return [word[:_STEM].casefold() for word in split_words(text) if word.isalpha()]

    if isinstance(finding, str):
        words, own = stems(finding), []
    else:
        words, own = stems(finding.text), [f"={stem}" for stem in stems(finding.words)]
        own += [f"@{drug.casefold()}" for drug in finding.drugs[:1]]
    return ["", *words, *map(" ".join, pairwise(words)), *own]


def _log_odds(findings: Sequence[Finding]) -> Floats:
    odds: Floats = logit(np.clip([finding.chance for finding in findings], 1e-6, 1 - 1e-4))
    return odds


class Feedback:
    """`phrases` describe the type, and count as confirmed findings of little weight."""

    def __init__(self, findings: Sequence[Finding], phrases: Sequence[str] = ()) -> None:
        self._vectorizer = TfidfVectorizer(analyzer=_terms, sublinear_tf=True)
        self._vectors = self._vectorizer.fit_transform(["", *findings])[1:]
        self._odds, self._phrases = _log_odds(findings), phrases

    def chances(self, verdicts: Sequence[Verdict]) -> Floats:
        """Of each finding."""
        findings = [verdict.finding for verdict in verdicts]
        rows = self._vectorizer.transform(["", *findings, *self._phrases])[1:]
        offsets = np.r_[_log_odds(findings), np.full(len(self._phrases), logit(_PHRASE))]
        truth = np.r_[[v.is_confirmed for v in verdicts], np.ones(len(self._phrases))]
        used = np.unique(rows.indices)
        rows = rows[:, used]

        def loss(weights: Floats) -> tuple[float, Floats]:
            odds = offsets + rows @ weights[1:] + weights[0]
            errors = expit(odds) - truth
            cost = (np.logaddexp(0, odds) - truth * odds).sum() + weights @ weights / (
                2 * _VARIANCE
            )
            return cost, np.r_[errors.sum(), errors @ rows] + weights / _VARIANCE

        weights = minimize(loss, np.zeros(len(used) + 1), jac=True, method="L-BFGS-B").x
        chances: Floats = expit(self._odds + self._vectors[:, used] @ weights[1:] + weights[0])
        return chances
