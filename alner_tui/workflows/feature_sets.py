"""Paper 2's Table 2: a feature set trained on every label, and cross-validated."""

from collections.abc import Sequence
from typing import NamedTuple

from alner_tui.active.evaluator import SplitEvaluator
from alner_tui.config import Settings
from alner_tui.errors import AlnerError
from alner_tui.evaluation.cross_validation import REPEATS, folds
from alner_tui.evaluation.scores import Score, score_table
from alner_tui.learners import Progress, Training, silent
from alner_tui.store import Project
from alner_tui.store.sentences import read_examples
from alner_tui.store.training import TrainingData
from alner_tui.text import Example, bio
from alner_tui.workflows.learning import project_learner


class FeatureSetScores(NamedTuple):
    """All are strict micro-averages, as in the paper."""

    test: Score | None  # Of training on the whole pool; None without a test set.
    folds: list[float]  # F1 on the pool's ten folds, which are the same for every feature set.


def score_feature_set(
    project: Project, settings: Settings, progress: Progress = silent
) -> FeatureSetScores:
    pool, test = TrainingData(project).examples(), read_examples(project, "test")
    if not pool:
        remedy = "Import labelled notes with `alner import`."
        raise AlnerError("The project has no labelled training sentences.", remedy)
    settings = settings.model_copy(update={"learner": "features"})
    learner = project_learner(project, settings, bio.types_in(pool)).learner

    def score(training: Sequence[Example], held_out: Sequence[Example]) -> Score:
        counts = SplitEvaluator(held_out).score(learner.fit(Training(training, 0))).counts
        return score_table(counts["strict"])["micro"]

    scores = list[float]()
    for training, held_out in folds(pool):
        progress(len(scores) / (2 * REPEATS + 1))
        scores.append(score(training, held_out).f1)
    return FeatureSetScores(score(pool, test) if test else None, scores)
