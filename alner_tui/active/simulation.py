"""Active learning with gold labels as the oracle.

A round trains, is scored, and chooses the next batch. It depends only on the checkpoint before
it and on its own seeds, so a run resumes exactly.
"""

import time
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import tee

from alner_tui.active.gold import Evaluator, Oracle
from alner_tui.active.loop import Loop, explain
from alner_tui.active.seeds import generator
from alner_tui.active.splits import Start
from alner_tui.active.strategies import Candidates
from alner_tui.evaluation.cost import cost_of
from alner_tui.evaluation.records import Json, Round, Selection
from alner_tui.evaluation.scores import Tally, score_table
from alner_tui.learners import TrainedModel
from alner_tui.text import Example, Sentence, Span

_CHOICE = 5  # The fewest shortlisted sentences for each that a batch is likely to take.
_BOUGHT = "bought"  # The key under which a run remembers labels that its strategy paid for.


@dataclass(frozen=True)
class Checkpoint:
    """What round `number` starts from."""

    number: int
    labelled: list[int]
    memory: Json = field(default_factory=dict)
    model: TrainedModel | None = None


@dataclass(frozen=True)
class Trained:
    model: TrainedModel
    counts: Tally
    predicted: dict[int, list[Span]]
    timings: dict[str, float]


@dataclass(frozen=True)
class Played:
    round: Round
    trained: Trained
    selections: list[Selection]  # For the next round; none after the last.


@dataclass(frozen=True)
class Simulation:
    loop: Loop
    oracle: Oracle
    evaluator: Evaluator
    start: Start
    validation: Sequence[Example]  # Paid for from the start.
    target: float | None
    first_rounds: dict[int, Trained]  # By seed: round 0 is the same for every strategy.

    def play(self, checkpoint: Checkpoint) -> Iterator[Played]:
        while True:
            played = self._round(checkpoint)
            yield played
            if not played.selections:
                return
            labelled = checkpoint.labelled + [chosen.sentence for chosen in played.selections]
            checkpoint = Checkpoint(
                checkpoint.number + 1, labelled, played.round.memory, played.trained.model
            )

    def _round(self, checkpoint: Checkpoint) -> Played:
        loop, number, memory = self.loop, checkpoint.number, deepcopy(checkpoint.memory)
        labelled = self.oracle.reveal(checkpoint.labelled)
        paid = self.oracle.reveal(sorted({*checkpoint.labelled, *memory.get(_BOUGHT, ())}))
        cost = cost_of([*paid, *self.validation], loop.settings.cost)
        trained = self._train(checkpoint, labelled)
        began = time.perf_counter()
        selections, notes = [], {}
        reached = self.target and score_table(trained.counts["strict"])["micro"].f1 >= self.target
        if number < len(loop.settings.batches) and not reached:
            pool = replace(
                self._candidates(number, trained.model, labelled),
                validation=self.validation,
                memory=memory,
                buy=partial(self._buy, memory),
            )
            selections, notes = self._select(number, pool), pool.notes
        timings = trained.timings | {"selecting": time.perf_counter() - began}
        return Played(
            Round(number, cost, trained.counts, timings, notes, memory), trained, selections
        )

    def _train(self, checkpoint: Checkpoint, labelled: Sequence[Example]) -> Trained:
        loop, number = self.loop, checkpoint.number
        if number == 0 and loop.seed in self.first_rounds:
            return self.first_rounds[loop.seed]
        began = time.perf_counter()
        model = loop.train(number, labelled, self.validation, checkpoint.model)
        fitted = time.perf_counter()
        counts, predicted = self.evaluator.score(model, partial(loop.watch, number, "testing"))
        timings = {"training": fitted - began, "testing": time.perf_counter() - fitted}
        trained = Trained(model, counts, predicted, timings)
        if number == 0:
            self.first_rounds.clear()  # Runs come seed by seed, and a model can be large.
            self.first_rounds[loop.seed] = trained
        return trained

    def _candidates(
        self, number: int, model: TrainedModel, labelled: Sequence[Example]
    ) -> Candidates:
        loop, settings = self.loop, self.loop.settings
        taken = {*(example.sentence.id for example in labelled), *self.start.validation}
        rest = [sentence for sentence in self.oracle.sentences if sentence.id not in taken]
        pool = loop.candidates(number, model, rest, labelled)
        if len(rest) <= settings.shortlist:
            return pool
        order = generator(loop.seed, number, "shortlist").permutation(len(rest))
        # A shortlist must never cut a batch short, and should leave a choice.
        batch, known = settings.batches[number], cost_of(labelled, settings.cost)
        size = max(settings.shortlist, _CHOICE * known.sentences_for(batch, self.start.pool_size))
        return loop.shortlisted(pool, (rest[row] for row in order), size)

    def _select(self, number: int, pool: Candidates) -> list[Selection]:
        picks, served = tee(self.loop.rank(pool))
        ranked = (pool.sentences[pick.position] for pick in served)
        batch = self.oracle.label(ranked, self.loop.settings.batches[number], self.start.pool_size)
        return explain(pool, [next(picks) for _ in batch])

    def _buy(self, memory: Json, sentences: Sequence[Sentence]) -> list[Example]:
        ids = [sentence.id for sentence in sentences]
        memory[_BOUGHT] = sorted({*memory.get(_BOUGHT, ()), *ids})
        return self.oracle.reveal(ids)
