"""`rare-first`: hunt the rare types, and resolve doubt about the types that most need labels."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from heapq import heapify, heappop, heappush
from itertools import chain, cycle
from typing import NamedTuple

import numpy as np

from alner_tui.active.strategies.candidates import Candidates, Pick
from alner_tui.active.strategies.cold_start import cold_ranking
from alner_tui.active.strategies.hunting import hunts, relevances
from alner_tui.evaluation.scores import count_types
from alner_tui.learners.chain import Floats, Ints

_FEW_SPANS = 5  # Keeps the need of a type with no labels finite.
_OVERHEAD = 8  # What any sentence costs, in tokens, so that fragments do not win.
_NOISE = 1e-3  # A lower chance is none.
_BEST = 20  # Sentences whose doubt sets a type's scale.
_LEAST_SCALE = 0.003
_DOUBT_EVERY = 8  # While there is a hunt, one pick in this many goes to doubt.


class Tuning(NamedTuple):
    """The parts, each of which the benchmark switches off in turn."""

    hunting: bool = True
    need: float = 1  # The power of a type's labelled spans by which its doubt is divided.
    common: float = 0.5  # The weight of a type that is not rare.
    term: float = 0.3  # The chance that a lexicon term new to the labelled set is a mention.
    name: float = 0.3  # The same, for the name of a type that has few spans.
    levelling: float = 1  # The power of a type's scale by which its doubt is divided.
    repeat: float = 0.6  # What is left of a word's worth each time the batch takes it.


def rare_first(pool: Candidates, tuning: Tuning = Tuning()) -> Iterator[Pick]:  # noqa: B008
    """The hunts take turns, and now and then a pick goes to doubt. With no hunt, all do."""
    counts, words = count_types(pool.labelled), _Words(pool)
    chances, relevant = (
        _chances(pool, words, counts, tuning),
        relevances(pool) if tuning.hunting else {},
    )
    cued = pool.predictions.sum_by_sentence(chances)
    hunted = hunts(pool, relevant, cued) if tuning.hunting else {}
    others = (
        _by_doubt(pool, words, chances, relevant, tuning)
        if pool.model.types
        else cold_ranking(pool)
    )
    turns, taken = cycle(hunted.values()), set[int]()
    for number in range(1, len(pool) + 1):
        is_hunting = hunted and (number % _DOUBT_EVERY or hunted.keys() == {*pool.types})
        ranking = next(turns) if is_hunting else others
        yield (pick := next(pick for pick in ranking if pick.position not in taken))
        taken.add(pick.position)


def _by_doubt(
    pool: Candidates, words: _Words, chances: Floats, relevant: dict[str, Floats], tuning: Tuning
) -> Iterator[Pick]:
    """Greedily: each pick lowers the worth of its words, and the need of its types."""
    counts = count_types(pool.labelled)
    doubt = np.where(chances < _NOISE, 0, chances * (1 - chances))
    for label, relevance in relevant.items():
        weight = np.minimum(relevance, 1).repeat(pool.predictions.lengths)
        doubt[:, pool.types.index(label)] *= weight
    costs = np.array([sentence.cost_tokens + _OVERHEAD for sentence in pool.sentences])
    by_sentence = pool.predictions.sum_by_sentence(doubt) / costs[:, None]
    # A model has little doubt about a type that it hardly knows, so types are brought level.
    scales = np.sort(by_sentence, axis=0)[-_BEST:].mean(axis=0) + _LEAST_SCALE
    weights = np.array([1 if label in pool.rare else tuning.common for label in pool.types])
    weights = weights / scales**tuning.levelling
    spans = np.array([counts[label] + _FEW_SPANS for label in pool.types], float)
    worth, bounds = np.ones(len(words.spellings)), by_sentence @ (weights / spans**tuning.need)
    heap = list(zip((-bounds).tolist(), pool.rng.random(len(pool)), range(len(pool)), strict=True))
    heapify(heap)
    while heap:
        _, tie, row = heappop(heap)
        own = pool.predictions.words_of(row)
        gains = worth[words.ids[own]] @ doubt[own] * weights / spans**tuning.need / costs[row]
        gain = float(gains.sum())
        if heap and gain < -heap[0][0]:  # Gains only fall, so only the best needs a second look.
            heappush(heap, (-gain, tie, row))
            continue
        label = pool.types[gains.argmax()]
        reason = f"may hold {label}; {counts[label]} labelled so far"
        yield Pick(row, gain, reason if gain else "drawn at random, as nothing is in doubt")
        worth[words.ids[own]] *= tuning.repeat
        spans += np.minimum(chances[own].sum(axis=0), 1)


def noun_of(label: str) -> str:
    """The last word of a type's name: `animal` for `LabAnimal`."""
    words: list[str] = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label))
    return (words[-1] if words else label).casefold()


class _Words:
    """The pool's words end to end, with letter case and the values of numbers left out."""

    def __init__(self, pool: Candidates) -> None:
        def key(word: str) -> str:
            return "0" if word[0].isdigit() else word.casefold()

        words = list(chain.from_iterable(sentence.words for sentence in pool.sentences))
        numbers: dict[str, int] = {}
        ids = {word: numbers.setdefault(key(word), len(numbers)) for word in dict.fromkeys(words)}
        self.ids: Ints = np.fromiter(map(ids.__getitem__, words), np.intp, len(words))
        self.spellings = list(numbers)
        met = Counter(key(word) for example in pool.labelled for word in example.sentence.words)
        self.times_labelled: Ints = np.array([met[word] for word in numbers])[self.ids]

    def like(self, label: str) -> np.ndarray:
        """Which words are the type's noun, or its plural."""
        forms = {noun_of(label) + ending for ending in ("", "s", "es")}
        return np.array([word in forms for word in self.spellings])[self.ids]


def _chances(pool: Candidates, words: _Words, counts: Counter[str], tuning: Tuning) -> Floats:
    """Words by types: the model's marginal, raised on cues that it has seldom met."""
    predictions, columns = pool.predictions, {label: n for n, label in enumerate(pool.types)}
    chances, floors = np.zeros((2, len(words.ids), len(columns)), np.float32)
    for label, column in columns.items():
        if label in predictions.types:
            chances[:, column] = predictions.type_marginals[:, predictions.types.index(label)]
        if counts[label] < _FEW_SPANS:
            floors[:, column] = tuning.name * words.like(label) / (1 + words.times_labelled)
    starts, met = predictions.offsets[0].tolist(), words.times_labelled.tolist()
    for row, terms in enumerate(pool.terms):
        own = predictions.words_of(row)
        for term in (term for term in terms if term.label in columns):
            first, stop = (
                bisect_left(starts, at, own.start, own.stop) for at in (term.start, term.end)
            )
            floors[first:stop, columns[term.label]] = tuning.term / (1 + min(met[first:stop]))
    return np.maximum(chances, floors)
