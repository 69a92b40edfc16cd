"""Training targets for unlabelled sentences.

Labelled sentences are chosen for their positives, and a model that saw only those would mark too
much. So it also trains on ordinary text: for a type that the starter knows, towards what the
starter says of it, and for another type that was hunted, towards nothing at all.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from alner_tui.learners.chain import Floats
from alner_tui.learners.predictions import count_words
from alner_tui.learners.relevance import Relevance
from alner_tui.learners.swapping import Terms
from alner_tui.learners.transformer.model import TransformerModel
from alner_tui.text import Example, Sentence, bio
from alner_tui.text.passages import passage_id

# The trust in the starter is halved by this many flat contradictions, and some more for each
# labelled span, as even labels that follow its guideline contradict it now and then.
_PATIENCE, _PATIENCE_A_SPAN = 20, 0.5
_SUSPECTS = 2  # Times the prevalence: the share of sentences too suspect to be negatives.
_AS_NEGATIVE = 0.25  # The weight of a guessed negative, beside 1 for a labelled one.
_SENTENCES, _PASSAGES = 0.6, 0.2  # Random ones an epoch, for each labelled one.
_SURELY_NOT, _SURELY = 0.05, 0.9
_COMPARED = 3_000  # Unlabelled sentences by which a type's prevalence is judged.


class SoftLabel(NamedTuple):
    """`targets` is words by types by (neither, B, I): each chance, times the weight it has."""

    sentence: Sentence
    targets: Floats


class Prior(NamedTuple):
    """What is known before any label: unlabelled text, lexicon terms, and perhaps a model."""

    text: Sequence[Sentence]
    terms: Terms
    teacher: TransformerModel | None  # The starter, or the model that a larger one learns from.
    is_student: bool = False  # The teacher is another network, so all of `text` is to be learned.


def trust_in(starter: TransformerModel, examples: Sequence[Example]) -> dict[str, float]:
    """For each of the starter's types, from 1 towards 0 as the labels flatly contradict it."""
    clashes = dict.fromkeys(starter.types, 0)
    found = starter.predict([example.sentence for example in examples])
    for row, example in enumerate(examples):
        chances = found.type_marginals[found.words_of(row)]
        for span in bio.flatten(example.spans, example.sentence.text):
            if span.label in clashes:
                words = np.flatnonzero(bio.encode(example.sentence.tokens, [span], [span.label]))
                own = chances[words, starter.types.index(span.label)]
                clashes[span.label] += bool(own.max(initial=0) < _SURELY_NOT)
        for span, confidence in zip(found.spans[row], found.confidences[row], strict=True):
            is_marked = any(span.overlaps(s) and s.label == span.label for s in example.spans)
            clashes[span.label] += (
                example.offers(span.label) and confidence > _SURELY and not is_marked
            )
    spans = Counter(span.label for example in examples for span in example.spans)
    patience = {label: _PATIENCE + _PATIENCE_A_SPAN * spans[label] for label in clashes}
    return {label: patience[label] / (patience[label] + clashes[label]) for label in clashes}


def soft_labels(
    types: Sequence[str],
    examples: Sequence[Example],
    prior: Prior,
    trust: dict[str, float],
    epochs: int,
    rng: np.random.Generator,
) -> list[list[SoftLabel]]:
    """For each epoch: the labelled sentences' unlabelled neighbours, and fresh random passages."""
    beside, drawn, rest = _draw(examples, prior, epochs, rng)
    sentences = [*beside, *(sentence for own in drawn for sentence in own)]
    if not sentences:
        return [[] for _ in drawn]
    lengths = count_words(sentences)
    targets = np.zeros((lengths.sum(), len(types), 3), np.float32)
    if teacher := prior.teacher:
        chances = softmax(teacher.emissions(sentences), axis=1)[:, 1:].reshape(len(targets), -1, 2)
        chances = np.concatenate([1 - chances.sum(axis=2, keepdims=True), chances], axis=2)
        for column, label in enumerate(teacher.types):
            targets[:, types.index(label)] = trust[label] * chances[:, column]
    relevance = Relevance(examples, [*sentences, *rest])
    for column, label in enumerate(types):
        if label not in trust:
            weights = _as_negatives(label, examples, relevance, len(sentences))
            targets[:, column, 0] = _AS_NEGATIVE * weights.repeat(lengths)
    labels = iter(
        map(SoftLabel, sentences, np.split(targets, np.cumsum(lengths)[:-1]), strict=True)
    )
    always = [next(labels) for _ in beside]
    by_epoch = ([*always, *(next(labels) for _ in own)] for own in drawn)
    return [[label for label in own if label.targets.any()] for own in by_epoch]


def _as_negatives(
    label: str, examples: Sequence[Example], relevance: Relevance, count: int
) -> Floats:
    """The weight of the first unlabelled sentences as negatives. Suspects have none, and so has
    every sentence unless the labelled set holds more of the type than the pool does."""
    labelled = np.mean([any(span.label == label for span in e.spans) for e in examples])
    prevalence = relevance.prevalence(label)
    if prevalence >= labelled or (odds := relevance.odds(label)) is None:
        return np.zeros(count)
    bar = np.quantile(odds, max(1 - _SUSPECTS * prevalence, 0))
    weights: Floats = (1 - prevalence / labelled) * (odds[:count] < bar)
    return weights


def _draw(
    examples: Sequence[Example], prior: Prior, epochs: int, rng: np.random.Generator
) -> tuple[list[Sentence], list[list[Sentence]], list[Sentence]]:
    """The labelled sentences' neighbours; each epoch's own sentences; and a sample of the rest."""
    labelled = {example.sentence.id for example in examples}
    passages = {passage_id(example.sentence): example.sentence.passage for example in examples}
    beside, others = [], defaultdict(list)
    for sentence in prior.text:
        if sentence.id in labelled:
            continue
        if (key := passage_id(sentence)) not in passages:
            others[key].append(sentence)
        else:  # The same object, so that the passage is read once.
            beside.append(replace(sentence, passage=passages[key]))
    groups = list(others.values())
    groups = [groups[number] for number in rng.permutation(len(groups))]
    share = _PASSAGES if beside else _SENTENCES
    wanted = len(groups) if prior.is_student else int(share * len(passages)) + 8
    size = min(wanted, len(groups) // epochs)
    drawn = [list(chain(*groups[n * size : (n + 1) * size])) for n in range(epochs)]
    return beside, drawn, list(chain(*groups[epochs * size :]))[:_COMPARED]
