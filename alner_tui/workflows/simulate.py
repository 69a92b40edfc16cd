"""Simulated runs: name them, play what is unfinished, and store each round."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from alner_tui.active.evaluator import SplitEvaluator
from alner_tui.active.oracle import GoldOracle
from alner_tui.active.round import ActiveLearner, Query, Update
from alner_tui.active.seeds import derive
from alner_tui.active.splits import draw_initial_set
from alner_tui.active.strategies import STRATEGIES, Strategy, find_strategy
from alner_tui.config import Settings
from alner_tui.errors import AlnerError, describe
from alner_tui.evaluation.cost import cost_of
from alner_tui.evaluation.records import Diagnostics, Json, Round, Selection
from alner_tui.evaluation.scores import Tally, find_rare_types, score_table
from alner_tui.learners import TrainedModel, Training, load_model, save_model
from alner_tui.learners.registry import LEARNERS
from alner_tui.learners.starter import has_seen
from alner_tui.store import Project
from alner_tui.store.database import transaction
from alner_tui.store.labels import origins_of_answers
from alner_tui.store.runs import Run, RunStore
from alner_tui.store.sentences import read_examples
from alner_tui.store.training import TrainingData
from alner_tui.text import bio
from alner_tui.workflows.learning import current_type_names, project_learner, project_starter
from alner_tui.workflows.processes.workers import in_workers
from alner_tui.workflows.progress import ProgressWriter, Stopped
from alner_tui.workflows.provenance import data_fingerprint, short_hash, versions

_BOUGHT = "bought"  # The key under which a run remembers labels that its strategy paid for.


def simulate(
    project: Project,
    settings: Settings,
    notify: Callable[[Run], None] = lambda run: None,
    own_strategies: Mapping[str, Strategy] | None = None,
    workers: int | None = None,
) -> list[Run]:
    """Play every seed and strategy. `notify` is given a run whenever it has moved on.

    `workers` play runs side by side, and know the built-in strategies alone.
    """
    own = own_strategies or {}
    strategies = {
        name: own.get(name) or find_strategy(name, settings) for name in settings.strategy
    }
    store = RunStore(project)
    with project.lock("engine"):
        experiment = _Experiment(project, current_type_names(project, settings), notify)
        runs = [experiment.name(name, seed) for seed in settings.seeds for name in strategies]
        for run in runs:
            if run.strategy in own:  # Nothing can tell whether a user's function has changed.
                store.delete(run.id)
        store.enqueue(runs)
        try:
            if workers:
                _side_by_side(store, _Player(project.root, settings), runs, workers, notify)
            for run in runs:
                if store.run(run.id).status == "queued":
                    experiment.play(run, strategies[run.strategy])
                notify(store.run(run.id))
        finally:
            store.stop_active()
    return [store.run(run.id) for run in runs]


def _side_by_side(
    store: RunStore, player: _Player, runs: list[Run], workers: int, notify: Callable[[Run], None]
) -> None:
    """A seed's runs share round 0, so they stay together while there are seeds to go round."""
    by_seed: dict[int, list[Run]] = {}
    for run in runs:
        if store.run(run.id).status != "finished":
            by_seed.setdefault(run.seed, []).append(run)
    seeds, together = list(by_seed.values()), len(by_seed) // workers * workers
    tasks = seeds[:together] + [[run] for own in seeds[together:] for run in own]
    shown = dict[str, Run]()

    def show() -> None:
        for run in (store.run(run.id) for run in runs):
            if run.status != "queued" and shown.get(run.id) != run:
                shown[run.id] = run
                notify(run)

    for _ in in_workers(workers, player, tasks, len(tasks), show):
        show()


@dataclass
class _Player:
    """Plays runs in a worker, while the parent holds the project's lock."""

    root: Path
    settings: Settings

    @cached_property
    def _experiment(self) -> _Experiment:
        project = Project(self.root)
        return _Experiment(project, current_type_names(project, self.settings), lambda run: None)

    def __call__(self, runs: Sequence[Run]) -> None:
        experiment = self._experiment
        for run in runs:
            if experiment.name(run.strategy, run.seed).id != run.id:
                raise AlnerError("The project changed during the simulation.", "Start it again.")
            if experiment.store.run(run.id).status != "finished":
                experiment.play(run, find_strategy(run.strategy, self.settings))


class _Experiment:
    """What the runs of one command share."""

    def __init__(self, project: Project, settings: Settings, notify: Callable[[Run], None]) -> None:
        self.settings, self.notify, self.store = settings, notify, RunStore(project)
        self.data = TrainingData(project)
        self.pool, test = self.data.examples(), read_examples(project, "test")
        _check_data(project, bool(self.pool), bool(test))
        # The names of the pool's types are its schema; a type that only the test set has is not.
        declared = project.types().names if project.fact("declared_types") else ()
        self.types = tuple(sorted({*declared, *settings.rare, *bio.types_in(self.pool)}))
        starter = project_starter(project, settings, self.types)
        texts = ((example.sentence.text for example in part) for part in (self.pool, test))
        is_seen = starter and any(has_seen(starter.weights, own) for own in texts)
        if is_seen:
            self.settings = settings = settings.model_copy(update={"starter": False})
        self.learner, self.lexicon, text, validation = project_learner(
            project, settings, self.types
        )
        self.validation = [] if settings.split == "kmeans" else validation
        self.evaluator, self.cost = SplitEvaluator(test), cost_of(self.pool, settings.cost)
        self.rare = settings.rare or find_rare_types(self.pool, self.types)  # For scoring only.
        self.first_updates: dict[int, Update] = {}  # By seed: every strategy has the same round 0.
        self.provenance = versions(settings.learner) | {
            "data": data_fingerprint((self.pool, self.validation, test)),
            "text": short_hash(len(text)),
            "lexicons": self.lexicon.digest()[:12],
            "device": self.learner.device,
        }
        if is_seen:
            self.provenance["starter"] = "off, as it was trained on some of this text"

    def name(self, strategy: str, seed: int) -> Run:
        settings = self.settings
        other_learners = LEARNERS.keys() - {settings.learner}
        shared = settings.model_dump(
            mode="json", exclude={"strategy", "seeds", "labelling", "context", *other_learners}
        )
        experiment = short_hash(shared, self.provenance)
        return Run(
            id=short_hash(experiment, strategy, seed),
            experiment=experiment,
            kind="simulation",
            learner=settings.learner,
            strategy=strategy,
            seed=seed,
            planned_rounds=len(settings.batches),
            rare=self.rare,
            pool=self.cost,
            settings=shared,
            provenance=self.provenance,
        )

    def play(self, run: Run, strategy: Strategy) -> None:
        try:
            self._play(run, strategy)
        except Stopped:
            self.store.update(run.id, status="stopped")
        except Exception as error:
            self.store.update(run.id, status="failed", error=describe(error))
            raise

    def _play(self, run: Run, strategy: Strategy) -> None:
        settings, oracle = self.settings, GoldOracle(self.pool, self.types, self.settings)
        watch = ProgressWriter(self.store, run.id, lambda: self.notify(self.store.run(run.id)))
        first, model, memory = self._resume(run, oracle)
        watch(first, "starting", 0)
        validation = self.validation or oracle.reveal(oracle.validation)
        active = ActiveLearner(
            settings, self.learner, self.lexicon, self.data, oracle, self.evaluator, validation,
            run.strategy, strategy, run.seed, watch,
        )  # fmt: skip
        target = self._target(run, watch)
        for number in range(first, run.planned_rounds + 1):
            cost = cost_of([*oracle.paid_for(), *validation], settings.cost)
            update = active.update(number, model) if number else self._first_update(active)
            is_reached = target and _strict_f1(update.evaluation.counts) >= target
            is_last = is_reached or number == run.planned_rounds
            query = Query([], Diagnostics()) if is_last else active.query(update, memory)
            model, memory[_BOUGHT] = update.model, sorted(oracle.bought)
            self._keep(run, active.record(update, query, cost, memory), update, query.selections)
            if not query.selections:
                return

    def _first_update(self, active: ActiveLearner) -> Update:
        if active.seed not in self.first_updates:  # Runs come seed by seed, and a model is large.
            self.first_updates = {active.seed: active.update(0)}
        return self.first_updates[active.seed]

    def _target(self, run: Run, watch: ProgressWriter) -> float | None:
        target = self.settings.target
        if target == "pool":
            others = (other for other in self.store.runs() if other.experiment == run.experiment)
            target = next((other.target for other in others if other.target), None)
            if target is None:
                progress = partial(watch, 0, "training on the whole pool")
                whole = Training(self.pool, derive(0, 0, "target"), self.validation, None, progress)
                target = _strict_f1(self.evaluator.score(self.learner.fit(whole)).counts)
        self.store.update(run.id, target=target)
        return target

    def _resume(self, run: Run, oracle: GoldOracle) -> tuple[int, TrainedModel | None, Json]:
        """Bring the oracle to where the run stands. Gives the next round, and what it needs."""
        draw_initial_set(oracle, self.settings, run.seed)
        if (last := self.store.last_round(run.id)) is None:
            initial = [Selection(sentence, reason="initial set") for sentence in oracle.answered]
            self.store.add_selections(run.id, 0, initial)
            return 0, None, {}
        batches = self.store.selected_sentences(run.id).values()
        oracle.answered = [sentence for batch in batches for sentence in batch]
        oracle.bought = set(last.memory.get(_BOUGHT, ()))
        folder = self.store.checkpoints(run.id) / str(last.number)
        return last.number + 1, load_model(folder) if self.learner.continues else None, last.memory

    def _keep(self, run: Run, result: Round, update: Update, selections: list[Selection]) -> None:
        """The model first, then the round in one step, so that a kill leaves a whole checkpoint."""
        store, number, folder = self.store, result.number, self.store.checkpoints(run.id)
        if self.learner.continues and selections:
            save_model(update.model, folder / str(number))
        with transaction(store.db):
            store.add_round(run.id, result)
            store.set_predictions(run.id, update.evaluation.predicted)
            store.add_selections(run.id, number + 1, selections)
            if not selections:
                store.update(run.id, status="finished", phase="", progress=1)
        shutil.rmtree(folder / str(number - 1) if selections else folder, ignore_errors=True)


def _strict_f1(counts: Tally) -> float:
    return score_table(counts["strict"])["micro"].f1


def _check_data(project: Project, has_pool: bool, has_test: bool) -> None:
    if not has_pool:
        remedy = "Import labelled notes to simulate, or label these with `alner label`."
        raise AlnerError("The project has no labelled training sentences.", remedy)
    if origins_of_answers(project.db) & (STRATEGIES.keys() - {"random"}):
        raise AlnerError(
            "A strategy chose the labelled sentences, so a saving over random would mean nothing.",
            "Simulate on a fully labelled corpus, in a project of its own.",
        )
    if not has_test:
        remedy = "Import some with `alner import --split test`."
        raise AlnerError("The project has no labelled test sentences.", remedy)
