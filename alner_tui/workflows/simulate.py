"""Simulated runs: name them, play what is unfinished, and store each round."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial

from alner_tui.active.gold import Evaluator, Oracle
from alner_tui.active.loop import Loop
from alner_tui.active.seeds import derive
from alner_tui.active.simulation import Checkpoint, Played, Simulation, Trained
from alner_tui.active.splits import Start, draw_start
from alner_tui.active.strategies import STRATEGIES, Strategy, find_strategy
from alner_tui.config import Settings
from alner_tui.errors import AlnerError, describe
from alner_tui.evaluation.cost import cost_of
from alner_tui.evaluation.records import Selection
from alner_tui.evaluation.scores import find_rare_types, score_table
from alner_tui.learners import (
    MOST_TEXT,
    Resources,
    Training,
    create_learner,
    load_model,
    save_model,
)
from alner_tui.store import Project
from alner_tui.store.database import transaction
from alner_tui.store.lexicons import project_lexicon
from alner_tui.store.runs import Run, RunStore
from alner_tui.store.sentences import read_examples, sample_text
from alner_tui.text import bio
from alner_tui.workflows.progress import ProgressWriter, Stopped
from alner_tui.workflows.provenance import data_fingerprint, short_hash, versions


def simulate(
    project: Project,
    settings: Settings,
    notify: Callable[[Run], None] = lambda run: None,
    own_strategies: Mapping[str, Strategy] | None = None,
) -> list[Run]:
    """Play every seed and strategy. `notify` is given a run whenever it has moved on."""
    own = own_strategies or {}
    strategies = {
        name: own.get(name) or find_strategy(name, settings) for name in settings.strategy
    }
    store = RunStore(project)
    with project.lock("engine"):
        experiment = _Experiment(project, current_type_names(project, settings), notify)
        runs = [experiment.name(name, seed) for seed in settings.seeds for name in strategies]
        store.enqueue(runs)
        try:
            for run in runs:
                if store.run(run.id).status != "finished":
                    experiment.play(run, strategies[run.strategy])
                notify(store.run(run.id))
        finally:
            store.stop_active()
    return [store.run(run.id) for run in runs]


def current_type_names(project: Project, settings: Settings) -> Settings:
    """The settings, with each type that they name checked and brought up to date."""
    types = project.types()

    def current(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(sorted(set(map(types.current, names))))

    meta_model = settings.meta_model.model_copy(
        update={"types": current(settings.meta_model.types)}
    )
    return settings.model_copy(update={"rare": current(settings.rare), "meta_model": meta_model})


class _Experiment:
    """What the runs of one command share."""

    def __init__(self, project: Project, settings: Settings, notify: Callable[[Run], None]) -> None:
        self.settings, self.notify, self.store = settings, notify, RunStore(project)
        self.pool, self.test = read_examples(project), read_examples(project, "test")
        _check_data(project, bool(self.pool), bool(self.test))
        # The names of the pool's types are its schema; a type that only the test set has is not.
        declared = project.types().names if project.fact("declared_types") else ()
        self.types = tuple(sorted({*declared, *settings.rare, *bio.types_in(self.pool)}))
        self.lexicon = project_lexicon(project, settings).only(self.types)
        text = sample_text(project, MOST_TEXT)
        self.learner = create_learner(
            Resources(settings, self.lexicon, text, project.folder("cache"))
        )
        uses_validation = self.learner.continues and settings.split != "kmeans"
        self.validation = read_examples(project, "validation") if uses_validation else []
        self.oracle, self.evaluator = Oracle(self.pool, settings.cost), Evaluator(self.test)
        self.cost = cost_of(self.pool, settings.cost)
        self.rare = settings.rare or find_rare_types(self.pool, self.types)  # For scoring only.
        self.first_rounds: dict[int, Trained] = {}
        self.provenance = versions(settings.learner) | {
            "data": data_fingerprint((self.pool, self.validation, self.test)),
            "text": short_hash(len(text)),
            "lexicons": self.lexicon.digest()[:12],
            "device": self.learner.device,
        }

    def name(self, strategy: str, seed: int) -> Run:
        settings = self.settings
        other_learner = "features" if settings.learner == "transformer" else "transformer"
        shared = settings.model_dump(
            mode="json", exclude={"strategy", "seeds", "labelling", other_learner}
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
        store = self.store
        watch = ProgressWriter(store, run.id, lambda: self.notify(store.run(run.id)))
        try:
            start = draw_start(self.oracle, self.settings, run.seed)
            checkpoint = self._checkpoint(run, start)
            watch(checkpoint.number, "starting", 0)
            loop = Loop(
                self.settings, self.learner, self.lexicon, self.types, run.strategy, strategy,
                run.seed, watch,
            )  # fmt: skip
            validation = self.validation or self.oracle.reveal(start.validation)
            simulation = Simulation(
                loop, self.oracle, self.evaluator, start, validation, self._target(run, watch),
                self.first_rounds,
            )  # fmt: skip
            for played in simulation.play(checkpoint):
                self._keep(run, played)
        except Stopped:
            store.update(run.id, status="stopped")
        except Exception as error:
            store.update(run.id, status="failed", error=describe(error))
            raise

    @cached_property
    def _targets(self) -> list[float]:
        """Any that a run of this experiment has already found."""
        experiment = self.name("", 0).experiment
        return [r.target for r in self.store.runs() if r.experiment == experiment and r.target]

    def _target(self, run: Run, watch: ProgressWriter) -> float | None:
        target = self.settings.target
        if target == "pool":
            if not self._targets:
                progress = partial(watch, 0, "training on the whole pool")
                training = Training(
                    self.pool, derive(0, 0, "target"), self.validation, None, progress
                )
                counts, _ = self.evaluator.score(self.learner.fit(training))
                self._targets.append(score_table(counts["strict"])["micro"].f1)
            target = self._targets[0]
        self.store.update(run.id, target=target)
        return target

    def _checkpoint(self, run: Run, start: Start) -> Checkpoint:
        rounds = self.store.rounds(run.id)
        if not rounds:
            initial = [Selection(sentence, reason="initial set") for sentence in start.initial]
            self.store.add_selections(run.id, 0, initial)
            return Checkpoint(0, start.initial)
        batches = self.store.selections(run.id).values()
        labelled = [chosen.sentence for batch in batches for chosen in batch]
        folder = self.store.checkpoints(run.id) / str(rounds[-1].number)
        model = load_model(folder) if self.learner.continues else None
        return Checkpoint(len(rounds), labelled, rounds[-1].memory, model)

    def _keep(self, run: Run, played: Played) -> None:
        """The model first, then the round in one step, so that a kill leaves a whole checkpoint."""
        store, number, folder = self.store, played.round.number, self.store.checkpoints(run.id)
        if self.learner.continues and played.selections:
            save_model(played.trained.model, folder / str(number))
        with transaction(store.db):
            store.add_round(run.id, played.round)
            store.set_predictions(run.id, played.trained.predicted)
            store.add_selections(run.id, number + 1, played.selections)
            if not played.selections:
                store.update(run.id, status="finished", phase="", progress=1)
        shutil.rmtree(folder / str(number - 1) if played.selections else folder, ignore_errors=True)


def _check_data(project: Project, has_pool: bool, has_test: bool) -> None:
    if not has_pool:
        remedy = "Import labelled notes to simulate, or label these with `alner label`."
        raise AlnerError("The project has no labelled training sentences.", remedy)
    # A sentence that an import labelled too was not a strategy's choice.
    origins = project.db.execute(
        "SELECT DISTINCT origin FROM live_labels WHERE action IN ('accept', 'settle') AND sentence"
        " NOT IN (SELECT sentence FROM live_labels WHERE import IS NOT NULL)"
    ).fetchall()
    if any(origin in STRATEGIES.keys() - {"random"} for (origin,) in origins):
        raise AlnerError(
            "A strategy chose the labelled sentences, so a saving over random would mean nothing.",
            "Simulate on a fully labelled corpus, in a project of its own.",
        )
    if not has_test:
        remedy = "Import some with `alner import --split test`."
        raise AlnerError("The project has no labelled test sentences.", remedy)
