"""The round of active learning. Simulation and labelling differ only in oracle and evaluator.

A round depends only on the oracle's answers, the strategy's memory and seeds of its own, so an
interrupted run resumes exactly.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice, tee
from typing import Protocol

from alner_tui.active.collapse import has_collapsed, is_scarce
from alner_tui.active.evaluator import Evaluation, Evaluator
from alner_tui.active.explanation import explain
from alner_tui.active.oracle import Oracle
from alner_tui.active.seeds import derive, generator
from alner_tui.active.shortlist import shortlist
from alner_tui.active.strategies import NEED_NO_MODEL, STRATEGIES, Candidates, Pick, Strategy, rank
from alner_tui.active.strategies.cold_start import cold_ranking
from alner_tui.active.strategies.rare_first import noun_of
from alner_tui.config import Settings
from alner_tui.evaluation.cost import Cost
from alner_tui.evaluation.records import Diagnostics, Json, Round, Selection
from alner_tui.evaluation.scores import find_rare_types
from alner_tui.learners import Learner, TrainedModel, Training
from alner_tui.learners.starter import RARE_TYPE, known_as
from alner_tui.lexicon import Lexicon
from alner_tui.text import Example, Sentence
from alner_tui.text.passages import NEIGHBOURS

# Told the round, its phase and the share of the phase that is done. It may raise to stop the run.
Watcher = Callable[[int, str, float], None]

_PROBE = 240  # Sentences that stand for the pool.
_CHOICE = 5  # The fewest shortlisted sentences for each that a batch is likely to take.


class Pool(Protocol):
    """The sentences that may be asked and learned from."""

    def shuffled(self, seed: int, run: int) -> Iterator[Sentence]:
        """One of each set of repeats, `run` neighbours at a time, in the seed's order."""

    def with_passages(self, sentences: Iterable[Sentence]) -> list[Sentence]:
        """The sentences as a model must be given them."""


@dataclass(frozen=True)
class Update:
    """The first half of a round: a model trained on the labels so far, and its scores."""

    number: int
    labelled: Sequence[Example]
    model: TrainedModel
    evaluation: Evaluation
    timings: dict[str, float]


@dataclass(frozen=True)
class Query:
    """The second half of a round: the sentences that the oracle was asked, best first."""

    selections: list[Selection]
    diagnostics: Diagnostics
    seconds: float = 0.0


@dataclass(frozen=True)
class ActiveLearner:
    """A learner and a strategy at work on a pool. A round is `update`, then `query`."""

    settings: Settings
    learner: Learner
    lexicon: Lexicon
    pool: Pool
    oracle: Oracle
    evaluator: Evaluator
    validation: Sequence[Example]
    strategy_name: str
    strategy: Strategy
    seed: int
    watch: Watcher
    verdicts: Sequence[Example] = ()

    def update(self, number: int, previous: TrainedModel | None = None) -> Update:
        """Train on the oracle's answers, and score. A model that collapses replaces none."""
        labelled, progress = self.oracle.labelled(), partial(self.watch, number, "training")
        start, seed = (
            previous if self.learner.continues else None,
            derive(self.seed, number, "training"),
        )
        progress(0)
        began = time.perf_counter()
        model = self.learner.fit(
            Training(labelled, seed, self.validation, start, progress, True, self.verdicts)
        )
        if previous and not start and has_collapsed(model, previous, labelled, self._probe):
            model = previous
        fitted = time.perf_counter()
        evaluation = self.evaluator.score(model, partial(self.watch, number, "testing"))
        timings = {"training": fitted - began, "testing": time.perf_counter() - fitted}
        return Update(number, labelled, model, evaluation, timings)

    def query(self, update: Update, memory: Json) -> Query:
        """Rank a shortlist, and ask the oracle from its top. The strategy may change `memory`."""
        began, candidates = time.perf_counter(), self._candidates(update, memory)
        picks, offered = tee(self._rank(candidates))
        ranked = (candidates.sentences[pick.position] for pick in offered)
        taken = list(islice(picks, self.oracle.ask(update.number, ranked)))
        selections = explain(candidates, taken)
        return Query(selections, candidates.diagnostics, time.perf_counter() - began)

    def record(self, update: Update, query: Query, cost: Cost, memory: Json) -> Round:
        """The round as the store keeps it."""
        return Round(
            number=update.number,
            strategy=self.strategy_name,
            learner=self.settings.learner,
            cost=cost,
            counts=update.evaluation.counts,
            timings=update.timings | {"selecting": query.seconds},
            diagnostics=query.diagnostics,
            estimates=update.evaluation.estimates,
            sample=update.evaluation.sample,
            memory=memory,
        )

    def rare_types(self, update: Update) -> tuple[str, ...]:
        """Those that the settings name, or the scarcest among the labels.

        Hunting makes a type look common among the labels. So adverse events count as the rare
        type for as long as the model finds them in few of the pool's sentences.
        """
        events = tuple(t for t in self.oracle.types if self._is_event(t))
        if not self.settings.rare and events and is_scarce(update.model, events[0], self._probe):
            return events[:1]
        return self.settings.rare or find_rare_types(update.labelled, self.oracle.types)

    def _is_event(self, label: str) -> bool:
        return (self.learner.starter_types.get(label) or known_as(label)) == RARE_TYPE

    @cached_property
    def _probe(self) -> list[Sentence]:
        return self.pool.with_passages(islice(self.pool.shuffled(0, NEIGHBOURS // 4), _PROBE))

    def _candidates(self, update: Update, memory: Json) -> Candidates:
        number, progress = update.number, partial(self.watch, update.number, "selecting")
        progress(0)
        candidates = Candidates(
            sentences=(),
            labelled=update.labelled,
            model=update.model,
            learner=self.learner,
            lexicon=self.lexicon.grown(update.labelled),
            given_lexicon=self.lexicon,
            types=self.oracle.types,
            rare=self.rare_types(update),
            settings=self.settings,
            rng=generator(self.seed, number, "selecting"),
            validation=self.validation,
            progress=progress,
            memory=memory,
            buy=self.oracle.buy,
        )
        # The shortlist of `random` is a plain sample, or the baseline would lean to rare types.
        sought = () if self.strategy_name == "random" else candidates.rare
        cues = candidates.lexicon.only(sought) | Lexicon.of((t, noun_of(t)) for t in sought)
        drawn = self.pool.shuffled(derive(self.seed, number, "shortlist"), NEIGHBOURS)
        size = max(self.settings.shortlist, _CHOICE * self.oracle.batch_size(number))
        listed = shortlist(self.oracle.unanswered(drawn), size, cues)
        return replace(candidates, sentences=self.pool.with_passages(listed))

    def _rank(self, candidates: Candidates) -> Iterator[Pick]:
        if not candidates.model.types and self.strategy_name not in NEED_NO_MODEL:
            return cold_ranking(candidates)
        known = STRATEGIES.get(self.strategy_name)
        reason = known.reason if known else f"ranked high by {self.strategy_name}"
        picks = rank(self.strategy, candidates)
        return (pick._replace(reason=pick.reason or reason) for pick in picks)
