"""A labelled sentence in words, the slips that could be made in it, and the mends for them."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from alner_tui.learners.chain import Floats
from alner_tui.text import Example, Span, bio

_FLOOR = 1e-7
_PLAUSIBLE = -4.0  # The lowest log chance of a span that is proposed as missing.
_LONGEST = 30  # Words, of such a span.
_OTHER_TYPES = 2  # Tried for each span.
# How often each is made, against 1 each for a span that is dropped, retyped or shifted.
_STRAY = _RAGGED = 0.15
SLIPS_A_SENTENCE = 3 + _STRAY + _RAGGED


class Run(NamedTuple):
    """A span in words. It is ragged if it starts or ends inside one."""

    first: int
    stop: int
    kind: int
    is_ragged: bool = False

    def overlaps(self, other: Run) -> bool:
        return self.first < other.stop and other.first < self.stop

    def shifted(self) -> list[Run]:
        """With one end moved by a word."""
        first, stop = self.first, self.stop
        ends = (first - 1, stop), (first + 1, stop), (first, stop - 1), (first, stop + 1)
        return [Run(a, b, self.kind) for a, b in ends if 0 <= a < b]


class Mend(NamedTuple):
    """Without an `old` it adds a span, and without a `new` it deletes one."""

    old: Run | None
    new: Run | None


class Probed(NamedTuple):
    """What the probes make of a sentence. All but the marginals are log chances."""

    marginals: Floats  # Words by tags.
    kinds: Floats  # Words by types, were the word in a span.
    starts: Floats  # For each gap between words, and both ends.
    stops: Floats


class Reading:
    """A sentence's labels, beside the opinions of models that never saw them."""

    def __init__(self, example: Example, types: Sequence[str]) -> None:
        self.example, self.types = example, types
        self.opinions: list[Floats] = []  # Each model's tag marginals.
        self.probed: Probed | None = None
        self.words = [word.casefold() for word in example.sentence.words]
        self.offered = [n for n, label in enumerate(types) if example.offers(label)]
        sentence, whole = example.sentence, {(s.start, s.end, s.label): s for s in example.spans}
        self.spans: dict[Run, Span | None] = {}  # None for a part of one, which is left alone.
        for flat in bio.flatten(example.spans, sentence.text):
            if inside := np.flatnonzero(bio.encode(sentence.tokens, [flat], types)).tolist():
                run = Run(inside[0], inside[-1] + 1, types.index(flat.label))
                span = whole.get((flat.start, flat.end, flat.label))
                run = run._replace(is_ragged=self._span_of(run) != flat)
                self.spans[run] = None if span is None or span.fragments else span
        self.runs = list(self.spans)

    @cached_property
    def marginals(self) -> Floats:
        mean: Floats = np.mean(self.opinions, axis=0)
        return mean

    @property
    def tags(self) -> list[int]:
        sentence = self.example.sentence
        return bio.encode(sentence.tokens, map(self._span_of, self.runs), self.types)

    def _span_of(self, run: Run) -> Span:
        tokens = self.example.sentence.tokens
        return Span(tokens[run.first][0], tokens[run.stop - 1][1], self.types[run.kind])

    def spans_of(self, mend: Mend) -> tuple[Span | None, Span | None]:
        """The span that it takes away, and the one that it puts there."""
        old = self.spans[mend.old] if mend.old else None
        new = self._span_of(mend.new) if mend.new else None
        if old and new and old.label != new.label:
            return old, replace(old, label=new.label)
        return old, replace(old, start=new.start, end=new.end) if old and new else new

    @cached_property
    def logs(self) -> list[Floats]:
        """Log chances that a word begins each type, continues it, does not, and is in no span."""
        begins, continues = self.marginals[:, 1::2], self.marginals[:, 2::2]
        ends = np.vstack([1 - continues, np.ones(len(self.types))])
        tables = begins, continues, ends, self.marginals[:, 0]
        return [np.log(np.maximum(table, _FLOOR)) for table in tables]

    @cached_property
    def _plausible(self) -> list[Run]:
        begins, continues, ends, _ = self.logs
        runs = []
        for first, kind in np.argwhere(begins > _PLAUSIBLE).tolist():
            for stop in range(first + 1, min(first + _LONGEST, len(self.words)) + 1):
                if ends[stop, kind] > _PLAUSIBLE and kind in self.offered:
                    runs.append(Run(first, stop, kind))
                if stop == len(self.words) or continues[stop, kind] <= _PLAUSIBLE:
                    break
        return runs

    def _fits(self, run: Run, others: Sequence[Run]) -> bool:
        return run.stop <= len(self.words) and not any(map(run.overlaps, others))

    def mends(self, runs: Sequence[Run]) -> Iterator[Mend]:
        """Those worth a thought, were these the labels."""
        yield from (Mend(None, run) for run in self._plausible if self._fits(run, runs))
        for run in runs:
            if self.spans.get(run, True) is not None:
                yield from self._mends_of(run, [other for other in runs if other != run])

    def _mends_of(self, run: Run, others: Sequence[Run]) -> Iterator[Mend]:
        mass = self.marginals[run.first : run.stop].sum(axis=0)
        kinds = sorted(self.offered, key=lambda kind: -mass[2 * kind + 1] - mass[2 * kind + 2])
        for kind in [kind for kind in kinds if kind != run.kind][:_OTHER_TYPES]:
            yield Mend(run, run._replace(kind=kind))
        yield from (Mend(run, new) for new in run.shifted() if self._fits(new, others))
        yield Mend(run, None)
        if run.is_ragged:
            yield Mend(run, run._replace(is_ragged=False))

    def slips(self, rng: random.Random) -> Iterator[tuple[list[Run], Mend, float]]:
        """The labels with one slip, its mend, and its weight. Only those that would be proposed."""
        stray = Run(at := rng.randrange(len(self.words)), at + 1, rng.choice(self.offered or [0]))
        if self._fits(stray, self.runs):
            yield [*self.runs, stray], Mend(stray, None), _STRAY
        own = [run for run, span in self.spans.items() if span and not run.is_ragged]
        for run in own:
            others = [other for other in self.runs if other != run]
            if run in self._plausible:
                yield others, Mend(None, run), 1 / len(own)
            kinds = [kind for kind in self.offered if kind != run.kind]
            retyped = [run._replace(kind=k) for k in rng.sample(kinds, min(len(kinds), 2))]
            shifted = [new for new in run.shifted() if self._fits(new, others)]
            ragged = [run._replace(is_ragged=True)]
            for made, weight in ((retyped, 1), (shifted, 1), (ragged, _RAGGED)):
                for slip in made:
                    if Mend(slip, run) in self._mends_of(slip, others):
                        yield [*others, slip], Mend(slip, run), weight / len(made) / len(own)
