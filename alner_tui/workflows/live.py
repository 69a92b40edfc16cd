"""The round with a person as its oracle: train on what is labelled, and queue what to ask next."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from pydantic import BaseModel

from alner_tui.active.round import ActiveLearner, Update
from alner_tui.active.stopping import PROBE, Trend, as_one_text, stopping_hints
from alner_tui.active.strategies import find_strategy
from alner_tui.active.suggestions import KeepRates, candidates
from alner_tui.config import Settings
from alner_tui.evaluation.cost import Cost, cost_of
from alner_tui.evaluation.records import Hint, Json, Selection
from alner_tui.evaluation.scores import count_types, tally_examples
from alner_tui.evaluation.timing import refit
from alner_tui.learners import TrainedModel
from alner_tui.store import Project
from alner_tui.store.checks import read_checks
from alner_tui.store.database import transaction
from alner_tui.store.ledger import Ledger
from alner_tui.store.lexicons import stored_lexicons
from alner_tui.store.pool import count_imports, unanswered
from alner_tui.store.queue import LABELLING, QueuedSentence, write_queue
from alner_tui.store.runs import Run, RunStore
from alner_tui.store.sample import freeze_sample
from alner_tui.store.sentences import sentences_by_id
from alner_tui.store.training import TrainingData
from alner_tui.text import Example, Sentence, Span
from alner_tui.text.passages import NEIGHBOURS
from alner_tui.workflows.focusing import focus_checks
from alner_tui.workflows.learning import current_type_names, project_learner
from alner_tui.workflows.progress import ProgressWriter
from alner_tui.workflows.steering import second_look, steered

_FIRST_BATCH = 10
_QUEUED_BATCHES = 8  # Enough for several people to go on while the next model trains.


class PersonOracle:
    """The labellers. They are asked through a queue, and answer in their own time."""

    buy = None

    def __init__(self, project: Project, batch: int) -> None:
        self._project, self._batch = project, batch
        self.types = tuple(sorted(project.types().names))

    def labelled(self) -> list[Example]:
        return TrainingData(self._project).examples()

    def unanswered(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        return unanswered(self._project.db, sentences)

    def batch_size(self, number: int) -> int:
        return self._batch

    def ask(self, number: int, ranked: Iterable[Sentence]) -> int:
        return len(list(islice(ranked, max(_QUEUED_BATCHES * self._batch, 100))))


class _Contents(BaseModel):
    """What a learner is assembled from. When it changes, so must the learner."""

    imports: int
    types: tuple[str, ...]
    lexicons: tuple[str, ...] = ()


class _Memory(BaseModel):
    """What a round leaves for the next, which another process may play."""

    contents: _Contents | None = None
    read_to: int = 0  # The last row of the label log that the round had seen.
    had_labels: bool = True
    has_starter: bool = False  # Whether the starter model marks any type. The labeller says so.
    strategy: Json = {}
    probe: list[int] = []
    stopping: dict[str, Trend] = {}
    keep_rates: KeepRates = KeepRates()
    focused: dict[str, int] = {}  # See `focus_checks`.


class LiveEngine:
    """Call `step` for as long as someone labels. It needs the project's engine lock."""

    def __init__(self, project: Project, settings: Settings) -> None:
        shortlist = settings.labelling.shortlist or settings.shortlist
        self.settings = settings.model_copy(update={"shortlist": shortlist})
        self.project, self.store, self.data = project, RunStore(project), TrainingData(project)
        self.strategy = find_strategy(settings.strategy[0], settings)
        self.watch = ProgressWriter(self.store, LABELLING, lambda: None)
        self._register()
        last = self.store.last_round(LABELLING)
        self.number = last.number + 1 if last else 0
        self.memory = _Memory.model_validate(last.memory if last else {})
        self.watch(self.number, "starting", 0)
        self._prepare()
        self._rest()

    def _register(self) -> None:
        settings = self.settings
        shared = settings.model_dump(mode="json", exclude={"strategy", "seeds"})
        run = Run(
            LABELLING, LABELLING, "labelling", settings.learner, settings.strategy[0],
            settings.seeds[0], 0, (), Cost(), shared, {},
        )  # fmt: skip
        self.store.enqueue([run])
        self.store.update(run.id, learner=run.learner, strategy=run.strategy, settings=shared)

    def _prepare(self) -> None:
        self.contents, self.ledger = self._contents(), Ledger(self.project)
        self.model: TrainedModel | None = None
        self.oracle = PersonOracle(self.project, self.settings.labelling.retrain_every)
        self.parts = project_learner(self.project, self.settings, self.oracle.types)
        freeze_sample(self.project, self.parts.lexicon)
        self.store.update(LABELLING, pool=self.data.cost())

    def _contents(self) -> _Contents:
        return _Contents(
            imports=count_imports(self.project.db),
            types=self.project.types().names,
            lexicons=tuple(stored.digest for stored in stored_lexicons(self.project)),
        )

    def _rest(self) -> None:
        self.watch(self.number, "waiting for labels", 0)

    def step(self) -> bool:
        """Play a round if one is due, and say whether it was."""
        if self._contents() != self.contents:
            self._prepare()
        has_news = self.ledger.catch_up()
        self.ledger.read_all()
        if self.memory.contents == self.contents and not (has_news and self._has_batch()):
            return False
        self._play()
        self._rest()
        return True

    def _has_batch(self) -> bool:
        since, batch = self.memory.read_to, self.settings.labelling.retrain_every
        pool = (entry for entry in self.ledger.entries.values() if not entry.held_out)
        changed = sum(entry.consensus.is_usable and entry.rows[-1].id > since for entry in pool)
        if changed >= (batch if self.memory.had_labels else min(batch, _FIRST_BATCH)):
            return True
        # Once the pool has run out, no batch will ever fill.
        still_open = self.oracle.unanswered(self.data.shuffled(0))
        return self.ledger.read_to > since and next(still_open, None) is None

    def _play(self) -> None:
        store, memory, (learner, lexicon, _, validation) = self.store, self.memory, self.parts
        settings = current_type_names(self.project, self.settings)
        evaluator = read_checks(self.project)
        active = ActiveLearner(
            settings, learner, lexicon, self.data, self.oracle, evaluator, validation,
            settings.strategy[0], self.strategy, settings.seeds[0], self.watch,
            self.data.verdicts(),
        )  # fmt: skip
        update = active.update(self.number, self.model)
        query = active.query(update, memory.strategy)
        old, new = self._old_and_new(update.labelled)
        if self.model:
            offered = candidates([e.sentence for e in new], self.model, lexicon.grown(old))
            memory.keep_rates.learn(new, offered)
        self._queue(query.selections, update)
        hints = self._hints(update, new)
        focused = memory.focused if memory.contents == self.contents else {}
        rare = active.rare_types(update)
        progress = partial(self.watch, self.number, "testing")
        memory.focused = focus_checks(self.project, update, rare, focused, progress)
        memory.contents, memory.read_to = self.contents, self.ledger.read_to
        memory.had_labels, self.model = bool(update.labelled), update.model
        memory.has_starter = bool(learner.starter_types)
        timed = [work for entry in self.ledger.entries.values() if (work := entry.work).seconds]
        rates = refit(timed, settings.cost)
        cost = cost_of([*update.labelled, *evaluator.examples], rates)
        result = active.record(update, query, cost, memory.model_dump(mode="json"))
        with transaction(store.db):
            store.add_round(LABELLING, replace(result, hints=hints, rates=rates))
            if self.number == 0:
                initial = [Selection(e.sentence.id, reason="initial set") for e in update.labelled]
                store.add_selections(LABELLING, 0, initial)
            batch = query.selections[: self.oracle.batch_size(self.number)]
            store.add_selections(LABELLING, self.number + 1, batch)
            store.set_predictions(LABELLING, update.evaluation.predicted)
            store.update(LABELLING, rare=rare)
        self.number += 1

    def _old_and_new(self, labelled: Sequence[Example]) -> tuple[list[Example], list[Example]]:
        """The labels that this engine's last model was trained on, and those made since."""
        since, entries = self.memory.read_to, self.ledger.entries
        known = {n for n, entry in entries.items() if entry.rows and entry.rows[0].id <= since}
        old = [example for example in labelled if example.sentence.id in known]
        return old, [e for e in labelled if self.model and e.sentence.id not in known]

    def _queue(self, selections: Sequence[Selection], update: Update) -> None:
        listed = sentences_by_id(self.project, (chosen.sentence for chosen in selections))
        lexicon = self.parts.lexicon.grown(update.labelled)

        def suggest(sentences: Sequence[Sentence]) -> Iterator[tuple[Span, ...]]:
            return map(self.memory.keep_rates.choose, candidates(sentences, update.model, lexicon))

        spans = dict(zip(listed, suggest(self.data.with_passages(listed.values())), strict=True))
        origin = self.settings.strategy[0]
        queue = [
            QueuedSentence(s.sentence, origin, s.reason, spans[s.sentence])
            for s in selections
            if s.sentence in spans  # Its note may have been removed meanwhile.
        ]
        queue = steered(self.ledger, update.labelled, queue, suggest)
        progress = partial(self.watch, self.number, "testing")
        again = second_look(self.ledger, update.model, lexicon, update.labelled, progress)
        write_queue(self.store.db, [*queue, *again])

    def _hints(self, update: Update, new: Sequence[Example]) -> dict[str, Hint]:
        memory, last = self.memory, self.model
        memory.probe = memory.probe or [
            s.id for s in islice(self.data.shuffled(0, NEIGHBOURS), PROBE)
        ]
        probe = self.data.with_passages(sentences_by_id(self.project, memory.probe).values())
        guesses = self._predict(last, [example.sentence for example in new]) if last else []
        counts = count_types(update.labelled)
        return stopping_hints(
            memory.stopping,
            {label: counts[label] for label in self.oracle.types},
            as_one_text(probe, self._predict(update.model, probe)),
            tally_examples(new, guesses)["lenient"],
        )

    def _predict(self, model: TrainedModel, sentences: Sequence[Sentence]) -> list[list[Span]]:
        progress = partial(self.watch, self.number, "testing")
        return model.predict(sentences, progress).spans if sentences else []
