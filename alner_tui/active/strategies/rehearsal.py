"""Where M-Optimal's targets come from: what small batches do to a model's micro-F1.

A trial is a batch's standardised meta-features and its gain. Trials are plain JSON, as a run keeps
them from round to round.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypedDict

import numpy as np

from alner_tui.active.strategies.candidates import Candidates
from alner_tui.active.strategies.meta_features import standardised
from alner_tui.errors import AlnerError
from alner_tui.evaluation.scores import score_table, tally_examples
from alner_tui.learners import TrainedModel, Training
from alner_tui.learners.chain import Floats, Ints
from alner_tui.text import Example, Sentence

FEWEST_LABELLED = 20
_SOUND_BASE = 32
# These bound a rehearsal's work, however much is labelled.
_LARGEST_BASE, _LARGEST_JUDGE, _LARGEST_RESERVE = 300, 500, 1_000


class Trial(TypedDict):
    """A batch's standardised meta-features, and the change in F1 that it brought."""

    features: dict[str, list[float]]  # By name, one value a sentence.
    gain: float


class RehearsalSplit(TypedDict):
    """The labelled sentences of a rehearsal, by id."""

    base: list[int]  # Trained on.
    judge: list[int]  # Scored on, where the run has no validation set.
    seed: int


def micro_f1(model: TrainedModel, examples: Sequence[Example]) -> float:
    spans = model.predict([example.sentence for example in examples]).spans
    return score_table(tally_examples(examples, spans)["lenient"])["micro"].f1


@dataclass(frozen=True)
class Rehearsal:
    """A checkpoint trained on part of the labelled set, and the sentences that judge it."""

    pool: Candidates
    base: Sequence[Example]
    judge: Sequence[Example]
    seed: int

    @classmethod
    def of(cls, pool: Candidates, split: RehearsalSplit) -> Rehearsal:
        labelled = {example.sentence.id: example for example in pool.labelled}
        base, judge = (
            [labelled[i] for i in ids if i in labelled] for ids in (split["base"], split["judge"])
        )
        return cls(pool, base, pool.validation[:_LARGEST_JUDGE] or judge, split["seed"])

    def train(self, added: Sequence[Example], start: TrainedModel | None) -> TrainedModel:
        validation = self.judge if self.pool.learner.continues else ()
        return self.pool.learner.fit(Training([*self.base, *added], self.seed, validation, start))

    @cached_property
    def checkpoint(self) -> TrainedModel:
        return self.train((), None)

    @cached_property
    def control(self) -> float:
        """More training changes the score even with nothing added."""
        return micro_f1(self.train((), self.checkpoint), self.judge)

    def gain(self, batch: Sequence[Example]) -> float:
        return micro_f1(self.train(batch, self.checkpoint), self.judge) - self.control

    def features(
        self, sentences: Sequence[Sentence], model: TrainedModel, added: Sequence[Example] = ()
    ) -> dict[str, Floats]:
        """As they would be if nothing else were labelled, or known to the lexicon."""
        labelled, given = [*self.base, *added], self.pool.given_lexicon
        lexicon = given.grown(labelled) if given else self.pool.lexicon
        return standardised(
            replace(self.pool.narrowed(sentences), labelled=labelled, model=model, lexicon=lexicon)
        )


def draw_split(pool: Candidates) -> RehearsalSplit | None:
    """Two fifths to train on and three tenths to judge by; None while that is too little."""
    groups = sorted({example.sentence.group for example in pool.labelled})
    place = dict(zip(groups, pool.rng.permutation(len(groups)).tolist(), strict=True))
    shuffled = [pool.labelled[row] for row in pool.rng.permutation(len(pool.labelled)).tolist()]
    shuffled.sort(key=lambda example: place[example.sentence.group])  # Documents stay together.
    count = len(shuffled)
    base = shuffled[: min(count * 2 // 5, _LARGEST_BASE)]
    judge = [] if pool.validation else shuffled[count - min(count * 3 // 10, _LARGEST_JUDGE) :]
    if count < FEWEST_LABELLED or not any(e.spans for e in pool.validation or judge):
        return None
    return RehearsalSplit(
        base=[example.sentence.id for example in base],
        judge=[example.sentence.id for example in judge],
        seed=int(pool.rng.integers(2**31)),
    )


def is_outgrown(split: RehearsalSplit, pool: Candidates) -> bool:
    """Whether the first few labels of a project have doubled since, or been taken back."""
    base = {*split["base"]} & {example.sentence.id for example in pool.labelled}
    return not base or (len(base) < _SOUND_BASE and len(pool.labelled) >= 5 * len(base))


def rehearse(pool: Candidates, split: RehearsalSplit) -> list[Trial]:
    options, rehearsal, trials = pool.settings.meta_model, Rehearsal.of(pool, split), list[Trial]()
    pool.progress(0)
    for trial in (_on_the_pool if options.rehearsal == "pool" else _on_the_labelled)(rehearsal):
        trials.append(trial)
        pool.progress(len(trials) / options.rehearsal_batches)
    return trials


def _on_the_labelled(rehearsal: Rehearsal) -> Iterator[Trial]:
    """Each batch of the other labelled sentences goes to the same checkpoint."""
    pool, taken = (
        rehearsal.pool,
        {example.sentence.id for example in (*rehearsal.base, *rehearsal.judge)},
    )
    reserve = [e for e in pool.labelled if e.sentence.id not in taken][-_LARGEST_RESERVE:]
    features = rehearsal.features([example.sentence for example in reserve], rehearsal.checkpoint)
    size = min(pool.settings.meta_model.rehearsal_size, len(reserve) // 2)
    for _ in range(pool.settings.meta_model.rehearsal_batches):
        rows = _varied_batch(features, size, pool.rng)
        yield Trial(
            features=rows_of(features, rows), gain=rehearsal.gain([reserve[i] for i in rows])
        )


def _on_the_pool(rehearsal: Rehearsal) -> Iterator[Trial]:
    """As published: a cycle of rounds on bought labels, each against the round before."""
    pool, options = rehearsal.pool, rehearsal.pool.settings.meta_model
    if pool.buy is None:
        raise AlnerError(
            "A rehearsal on the pool buys labels, which only a simulation has.",
            "Set meta_model.rehearsal to labelled.",
        )
    drawn = pool.rng.permutation(len(pool))[:_LARGEST_RESERVE].tolist()
    reserve = [pool.sentences[row] for row in drawn]
    model, bought = rehearsal.checkpoint, list[Example]()
    before = micro_f1(model, rehearsal.judge)
    for _ in range(options.rehearsal_batches):
        if not reserve:
            return
        features = rehearsal.features(reserve, model, bought)
        rows = _varied_batch(features, options.rehearsal_size, pool.rng)
        bought += pool.buy([reserve.pop(row) for row in sorted(rows.tolist(), reverse=True)])
        model = rehearsal.train(bought, model)
        after = micro_f1(model, rehearsal.judge)
        yield Trial(features=rows_of(features, rows), gain=after - before)
        before = after


def _varied_batch(features: dict[str, Floats], size: int, rng: np.random.Generator) -> Ints:
    """Sentences that lean one way on one feature. Random batches would all look average."""
    columns = list(features.values())
    varying = [column for column in columns if np.ptp(column)] or columns
    column = varying[rng.integers(len(varying))]
    lean = rng.choice([-2, 2]) * column / (column.std() or 1)
    return np.argsort(lean + rng.normal(size=len(column)))[:size]


def rows_of(features: dict[str, Floats], rows: Ints | list[int]) -> dict[str, list[float]]:
    return {name: column[rows].round(4).tolist() for name, column in features.items()}
