"""The loop with a person as its oracle: train on what is labelled, and queue what to ask next."""

import json
import time
from collections.abc import Sequence
from dataclasses import astuple, replace
from functools import partial
from itertools import islice

from alner_tui.active.loop import Loop, explain
from alner_tui.active.sampling import stratum_sizes
from alner_tui.active.seeds import derive, generator
from alner_tui.active.stopping import PROBE, as_one_text, stopping_hints
from alner_tui.active.strategies import find_strategy
from alner_tui.active.strategies.cold_start import premark
from alner_tui.config import Settings
from alner_tui.evaluation.cost import Cost, cost_of
from alner_tui.evaluation.estimates import Observation, StratifiedSample
from alner_tui.evaluation.records import Json, Round, Selection
from alner_tui.evaluation.scores import count_types, find_rare_types, tally_examples
from alner_tui.evaluation.timing import refit
from alner_tui.learners import MOST_TEXT, Learner, Resources, TrainedModel, create_learner
from alner_tui.store import Project
from alner_tui.store.database import transaction
from alner_tui.store.ledger import Ledger
from alner_tui.store.lexicons import project_lexicon
from alner_tui.store.pool import count_imports, draw_pool, pool_cost
from alner_tui.store.queue import LABELLING, QueuedSentence, latest_round, write_queue
from alner_tui.store.runs import Run, RunStore
from alner_tui.store.sample import freeze_sample, read_sample
from alner_tui.store.sentences import read_examples, sentences_by_id
from alner_tui.text import Example, Sentence, Span
from alner_tui.workflows.progress import ProgressWriter
from alner_tui.workflows.simulate import current_type_names

_FIRST_BATCH = 10
_QUEUED_BATCHES = 8  # Enough for several people to go on while the next model trains.
_TRUSTED_FROM = 10  # Labelled spans of a type; until then its lexicon matches are suggested too.


class LiveEngine:
    """Call `step` for as long as someone labels. It needs the project's engine lock."""

    def __init__(self, project: Project, settings: Settings) -> None:
        self.project, self.settings, self.store = project, settings, RunStore(project)
        self.ledger, self.strategy = Ledger(project), find_strategy(settings.strategy[0], settings)
        self.watch = ProgressWriter(self.store, LABELLING, lambda: None)
        self.model: TrainedModel | None = None
        self._register()
        self.number, _, self.memory = latest_round(self.store.db)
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
        self.store.update(
            run.id, learner=run.learner, strategy=run.strategy, settings=json.dumps(shared)
        )

    def _prepare(self) -> None:
        """What depends on the project's text and types, and so is made again when they change."""
        project, self._prepared = self.project, self._contents()
        self.lexicon = project_lexicon(project, self.settings)
        freeze_sample(project, self.lexicon)
        self.store.update(LABELLING, pool=json.dumps(astuple(pool_cost(project.db))))
        self.text = list(islice(draw_pool(project.db, 0, open_only=False), MOST_TEXT))
        self.learner: Learner = create_learner(
            Resources(self.settings, self.lexicon, self.text, project.folder("cache"))
        )

    def _contents(self) -> Json:
        return {
            "imports": count_imports(self.project.db),
            "types": list(self.project.types().names),
        }

    def _rest(self) -> None:
        self.watch(self.number, "waiting for labels", 0)

    def step(self) -> bool:
        """Play a round if one is due, and say whether it was."""
        if self._contents() != self._prepared:
            self.ledger, self.model = Ledger(self.project), None
            self._prepare()
        has_news = self.ledger.catch_up()
        if not has_news or not self._is_due(self.ledger.read_all()):
            return False
        self._play()
        self._rest()
        return True

    def _is_due(self, ledger: Ledger) -> bool:
        pool = [entry for entry in ledger.entries.values() if not entry.held_out]
        if not any(entry.consensus.is_usable and entry.consensus.spans for entry in pool):
            return False
        if self.memory and self.memory["contents"] != self._prepared:
            return True
        since, batch = self.memory.get("read_to", 0), self.settings.labelling.retrain_every
        changed = sum(bool(entry.rows) and entry.rows[-1].id > since for entry in pool)
        if changed >= (batch if self.memory else min(batch, _FIRST_BATCH)):
            return True
        # Once the pool has run out, no batch will ever fill.
        return ledger.read_to > since and next(draw_pool(self.project.db, 0), None) is None

    def _play(self) -> None:
        project, number, entries = self.project, self.number, self.ledger.entries
        labelled, checks = self._examples(held_out=False), self._examples(held_out=True)
        timed = [work for entry in entries.values() if (work := entry.work).seconds]
        settings = current_type_names(project, self.settings)
        settings = settings.model_copy(update={"cost": refit(timed, settings.cost)})
        loop = Loop(
            settings, self.learner, self.lexicon, tuple(sorted(self.ledger.types.names)),
            settings.strategy[0], self.strategy, settings.seeds[0], self.watch,
        )  # fmt: skip
        began, previous = time.perf_counter(), self.model
        validation = read_examples(project, "validation") if self.learner.continues else []
        model = self.model = loop.train(number, labelled, validation, previous)
        trained = time.perf_counter()
        selections, notes = self._select(loop, model, labelled, validation)
        selected = time.perf_counter()
        sample, predicted = self._measure(model, checks, loop.types)
        notes["estimates"] = sample.estimates(generator(loop.seed, number, "intervals"))
        notes["hints"] = self._hints(model, previous, labelled, loop.types)
        notes["cost"] = settings.cost.model_dump()
        timings = {"training": trained - began, "selecting": selected - trained}
        timings["testing"] = time.perf_counter() - selected
        self.memory |= {"read_to": self.ledger.read_to, "contents": self._prepared}
        cost = cost_of([*labelled, *checks], settings.cost)
        rare = settings.rare or find_rare_types(labelled, loop.types)
        with transaction(self.store.db):
            self.store.db.execute("UPDATE rounds SET memory = '{}' WHERE run = ?", (LABELLING,))
            result = Round(number, cost, sample.counts(), timings, notes, self.memory)
            self.store.add_round(LABELLING, result)
            if number == 0:
                initial = [Selection(e.sentence.id, reason="initial set") for e in labelled]
                self.store.add_selections(LABELLING, 0, initial)
            self.store.add_selections(LABELLING, number + 1, selections)
            self.store.set_predictions(LABELLING, predicted)
            self.store.update(LABELLING, rare=json.dumps(rare))
        self.number += 1

    def _examples(self, held_out: bool) -> list[Example]:
        """From the ledger, so that all of a round sees the log as it stood at one moment."""
        agreed = {
            sentence: entry.consensus
            for sentence, entry in sorted(self.ledger.entries.items())
            if entry.held_out == held_out and entry.consensus.is_usable
        }
        sentences = sentences_by_id(self.project, agreed)
        return [Example(sentences[n], said.spans, said.types) for n, said in agreed.items()]

    def _select(
        self,
        loop: Loop,
        model: TrainedModel,
        labelled: Sequence[Example],
        validation: Sequence[Example],
    ) -> tuple[list[Selection], Json]:
        """Write the queue. Its first batch, and the strategy's notes, are for the dashboard."""
        batch = self.settings.labelling.retrain_every
        pool = loop.candidates(self.number, model, (), labelled)
        shuffled = draw_pool(self.project.db, derive(loop.seed, self.number, "shortlist"))
        pool = loop.shortlisted(pool, shuffled, self.settings.labelling.shortlist)
        memory = self.memory.setdefault("strategy", {})
        pool = replace(pool, validation=validation, memory=memory)
        queued = explain(pool, list(islice(loop.rank(pool), max(_QUEUED_BATCHES * batch, 100))))
        counts = count_types(labelled)

        def suggest(chosen: Selection) -> tuple[Span, ...]:
            terms = (term for term in chosen.terms if counts[term.label] < _TRUSTED_FROM)
            return premark(terms, chosen.predicted)

        queue = [
            QueuedSentence(s.sentence, loop.strategy_name, s.reason, suggest(s)) for s in queued
        ]
        write_queue(self.store.db, queue)
        return queued[:batch], pool.notes

    def _measure(
        self, model: TrainedModel, checks: Sequence[Example], types: Sequence[str]
    ) -> tuple[StratifiedSample, dict[int, list[Span]]]:
        members = read_sample(self.project.db)
        strata = {member.sentence: member.stratum for member in members}
        sentences = [example.sentence for example in checks]
        spans = self._predict(model, sentences)
        observations = [
            Observation(strata[example.sentence.id], example, own)
            for example, own in zip(checks, spans, strict=True)
            if example.sentence.id in strata
        ]
        predicted = {sentence.id: own for sentence, own in zip(sentences, spans, strict=True)}
        return StratifiedSample(observations, stratum_sizes(members), types), predicted

    def _hints(
        self,
        model: TrainedModel,
        last: TrainedModel | None,
        labelled: Sequence[Example],
        types: Sequence[str],
    ) -> dict[str, str]:
        ids = self.memory.setdefault("probe", [sentence.id for sentence in self.text[:PROBE]])
        probe = list(sentences_by_id(self.project, ids).values())
        spans = as_one_text(probe, self._predict(model, probe))
        since, entries = self.memory.get("read_to", 0), self.ledger.entries
        new = [e for e in labelled if last and entries[e.sentence.id].rows[0].id > since]
        guesses = self._predict(last, [example.sentence for example in new]) if last else []
        counts = count_types(labelled)
        return stopping_hints(
            self.memory.setdefault("stopping", {}),
            {label: counts[label] for label in types},
            spans,
            tally_examples(new, guesses)["lenient"],
        )

    def _predict(self, model: TrainedModel, sentences: Sequence[Sentence]) -> list[list[Span]]:
        progress = partial(self.watch, self.number, "testing")
        return model.predict(sentences, progress).spans if sentences else []
