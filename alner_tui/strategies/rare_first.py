"""`rare-first`: doubt about the types that most need labels, for each unit of cost."""

from collections import Counter
from collections.abc import Iterator
from heapq import heapify, heappop, heappush

import numpy as np

from alner_tui.evaluation.scores import count_types
from alner_tui.learners.chain import Floats, Ints
from alner_tui.strategies.candidates import Candidates, Pick

_COMMON_WEIGHT = 0.2  # Of a type that is not rare.
_PRIOR_SPANS = 5  # Keeps the need of a type with no labels finite.
_OVERHEAD = 8  # What any sentence costs, in tokens, so that fragments do not win.
_TERM_CHANCE = 0.3  # That a lexicon term which no labelled sentence holds is a mention.
_REPEAT = 0.3  # What is left of a word's worth each time the batch takes it.


def rare_first(pool: Candidates) -> Iterator[Pick]:
    """Greedily: each pick lowers the worth of its words, and the need of its types."""
    words, times_labelled = _word_ids(pool)
    chances = _chances(pool, times_labelled[words])
    # The root favours words that may be mentions over the edges of those already found.
    doubt = np.where(chances < 1e-3, 0, np.sqrt(chances) * (1 - chances))
    weights = np.array([1 if label in pool.rare else _COMMON_WEIGHT for label in pool.types])
    counts = count_types(pool.labelled)
    spans = np.array([counts[label] + _PRIOR_SPANS for label in pool.types], float)
    costs = np.array([sentence.cost_tokens + _OVERHEAD for sentence in pool.sentences])
    worth = np.ones(len(times_labelled))
    bounds = pool.predictions.sum_by_sentence(doubt) @ (weights / spans) / costs
    heap = list(zip((-bounds).tolist(), pool.rng.random(len(pool)), range(len(pool)), strict=True))
    heapify(heap)
    while heap:
        _, tie, row = heappop(heap)
        own = pool.predictions.words_of(row)
        gains = worth[words[own]] @ doubt[own] * weights / spans / costs[row]
        gain = float(gains.sum())
        if heap and gain < -heap[0][0]:  # Gains only fall, so only the best needs a second look.
            heappush(heap, (-gain, tie, row))
            continue
        label = pool.types[gains.argmax()] if gain else None
        yield Pick(row, gain, f"may hold {label}; {counts[label]} labelled so far" if label else "")
        worth[words[own]] *= _REPEAT
        spans += np.minimum(chances[own].sum(axis=0), 1)


def _word_ids(pool: Candidates) -> tuple[Ints, Ints]:
    """An id for each word of the pool, and how often the labelled sentences hold each id."""

    def key(word: str) -> str:
        return "0" if word[0].isdigit() else word.casefold()

    ids: dict[str, int] = {}
    words = [ids.setdefault(key(word), len(ids)) for s in pool.sentences for word in s.words]
    labelled = Counter(key(word) for example in pool.labelled for word in example.sentence.words)
    return np.array(words), np.array([labelled[word] for word in ids])


def _chances(pool: Candidates, times_labelled: Ints) -> Floats:
    """Words by types: the model's marginal, raised on lexicon terms that it has seldom met."""
    predictions, columns = pool.predictions, {label: n for n, label in enumerate(pool.types)}
    chances = np.zeros((len(times_labelled), len(columns)), np.float32)
    for label, marginals in zip(predictions.types, predictions.type_marginals.T, strict=True):
        if label in columns:
            chances[:, columns[label]] = marginals
    for sentence, first, terms in zip(pool.sentences, predictions.firsts, pool.terms, strict=True):
        starts = [start for start, _ in sentence.tokens] if terms else []
        for term in (term for term in terms if term.label in columns):
            own = slice(*first + np.searchsorted(starts, (term.start, term.end)))
            floor = _TERM_CHANCE / (1 + times_labelled[own].min())
            column = chances[:, columns[term.label]]
            column[own] = np.maximum(column[own], floor)
    return chances
