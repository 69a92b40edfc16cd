"""What speaks for a mend, as numbers: the model's chances, and the habits of the other labels."""

from collections import Counter
from collections.abc import Sequence
from math import exp, log, nan
from statistics import fmean

import numpy as np

from alner_tui.active.slips.mends import Mend, Reading, Run
from alner_tui.learners.features.tagger import part_of_speech

_LONGEST_PHRASE = 7  # Words.
_EDGE = ""  # Stands before the first word and after the last.
_SPAN_FEATURES, _PROBED_FEATURES = 29, 8
_COMPARED = (
    0,
    4,
    *range(21, 29),
)  # The features that are logs already, and whose differences count.
_RATES = range(12, 17)


def _edges(run: Run) -> dict[str, int]:
    """Places among the words with `_EDGE` at both ends."""
    return {"first": run.first + 1, "last": run.stop, "before": run.first, "after": run.stop + 1}


class Habits:
    """How often some labelled sentences have each phrase as a span, and each word at its edge."""

    def __init__(self, readings: Sequence[Reading]) -> None:
        self._tags = {word: part_of_speech(word) for r in readings for word in set(r.words)}
        self._tags[_EDGE] = _EDGE
        self.counts = Counter[tuple[object, ...]]()
        self.counts.update(key for reading in readings for key in self.keys(reading))

    def keys(self, reading: Reading) -> list[tuple[object, ...]]:
        words = reading.words
        keys: list[tuple[object, ...]] = [("tag", self._tags[word]) for word in words]
        for first in range(len(words)):
            stops = range(first + 1, min(first + _LONGEST_PHRASE, len(words)) + 1)
            keys += [("seen", *words[first:stop]) for stop in stops]
        padded = [_EDGE, *words, _EDGE]
        for run in reading.runs:
            phrase = words[run.first : run.stop]
            keys += ("span", *phrase), (run.kind, *phrase), ("head", run.kind, phrase[-1])
            for edge, at in _edges(run).items():
                keys += (edge, padded[at]), (edge, "tag", self._tags[padded[at]])
        return keys

    def tag(self, word: str) -> str:
        return self._tags[word]


class Evidence:
    """For the sentences of one fold, whose own labels are left out of the habits.

    Were only a sentence's own left out, the counts would give its labels away.
    """

    def __init__(self, habits: Habits, fold: Sequence[Reading]) -> None:
        self._habits = habits
        self._own = Counter(key for reading in fold for key in habits.keys(reading))
        self._reading: Reading | None = None
        self._spans: dict[Run | None, list[float]] = {}

    def _count(self, *key: object) -> int:
        return self._habits.counts.get(key, 0) - self._own.get(key, 0)

    def of_mend(self, reading: Reading, runs: Sequence[Run], mend: Mend) -> list[float]:
        if reading is not self._reading:
            self._reading, self._spans = reading, {None: [nan] * _SPAN_FEATURES}
        others = [run for run in runs if run != mend.old]
        for run in {*others, *filter(None, mend)} - self._spans.keys():
            self._spans[run] = self._of_span(reading, run)
        old, new = map(self._spans.__getitem__, mend)
        at = next(filter(None, mend[::-1]))
        phrase = reading.words[at.first : at.stop]
        return [
            _kind_of(mend),
            len(others),
            fmean([exp(self._spans[run][0]) for run in others] or [nan]),
            *(sum(run.kind == own.kind for run in others) if own else nan for own in mend),
            sum(reading.words[run.first : run.stop] == phrase for run in others),
            min((max(run.first - at.stop, at.first - run.stop) for run in others), default=99),
            *(new[n] - old[n] for n in _COMPARED),
            *(log(new[n] / old[n]) for n in _RATES),
            *old,
            *new,
        ]

    def _of_span(self, reading: Reading, run: Run) -> list[float]:
        (first, stop, kind, is_ragged), count = run, self._count
        begins, continues, ends, outside = reading.logs
        inside = [begins[first, kind], *continues[first + 1 : stop, kind].tolist()]
        mass = reading.marginals[first:stop, 2 * kind + 1 : 2 * kind + 3].sum() / (stop - first)
        phrase, padded = reading.words[first:stop], [_EDGE, *reading.words, _EDGE]
        typed, spans = count(kind, *phrase), count("span", *phrase)
        seen, empty = max(count("seen", *phrase), spans), outside[first:stop].tolist()
        return [
            *(min(*inside, ends[stop, kind]), inside[0], ends[stop, kind], inside[-1]),
            *(log(mass + 1e-7), min(empty), max(empty)),
            *(stop - first, kind),
            *(typed, spans - typed, seen - spans, (typed + 0.3) / (seen + 1)),
            *(self._edge_rate(edge, padded[at]) for edge, at in _edges(run).items()),
            min(count("seen", word) for word in phrase),
            (count("head", kind, phrase[-1]) + 0.2) / (count("seen", phrase[-1]) + 1),
            phrase.count("(") - phrase.count(")"),
            is_ragged,
            *_probed(reading, run),
        ]

    def _edge_rate(self, edge: str, word: str) -> float:
        """How often the word stands there. For a rare word, how often its part of speech does."""
        if word == _EDGE:
            return nan
        tag, count = self._habits.tag(word), self._count
        usual = (count(edge, "tag", tag) + 0.5) / (count("tag", tag) + 2)
        return (count(edge, word) + 2 * usual) / (count("seen", word) + 2)


def _probed(reading: Reading, run: Run) -> list[float]:
    """Each model's least sure tag, and the probes' views of the span's type and edges."""
    if (probed := reading.probed) is None:
        return [nan] * _PROBED_FEATURES
    first, stop, kind, _ = run
    tags = [2 * kind + 1, *[2 * kind + 2] * (stop - first - 1)]
    kinds = probed.kinds[first:stop].mean(axis=0)
    kinds -= np.logaddexp.reduce(kinds)
    start, end = probed.starts[first], probed.stops[stop]
    inner = [*probed.starts[first + 1 : stop], *probed.stops[first + 1 : stop]]
    return [
        *(log(own[range(first, stop), tags].min() + 1e-7) for own in reading.opinions),
        *map(float, (kinds[kind], kinds.max(), start, end, start + end, max(inner, default=-9))),
    ]


def _kind_of(mend: Mend) -> int:
    """An addition, a new type, one of the four shifts, a rounding to whole words, or a deletion."""
    old, new = mend
    if old is None or new is None:
        return 0 if new else 7
    if old[:2] == new[:2]:
        return 1 if old.kind != new.kind else 6
    return 2 + (new.stop - new.first > old.stop - old.first) + 2 * (new.first == old.first)
