"""`alner doubts`: the labels that a model which never saw them disputes."""

from collections.abc import Sequence

import numpy as np

from alner_tui.active.slips import Reading, likeliest_slips
from alner_tui.config import Settings
from alner_tui.config.methods import FeatureSettings
from alner_tui.learners import Learner, Training
from alner_tui.learners.base import Progress, silent
from alner_tui.store import Project
from alner_tui.store.doubts import Doubt, is_confirmed, write_doubts
from alner_tui.store.ledger import Ledger
from alner_tui.store.training import TrainingData
from alner_tui.text import Example, bio
from alner_tui.workflows.learning import project_learner

FEWEST_LABELLED = 20  # Sentences.

_FOLDS = 5
_MOST_TRAINED = 3_000  # Sentences, for each fold's model.
# Its chances matter here, and not its spans, so it is held back more than usual.
_FEATURES = FeatureSettings(l2=0.3, entity_bias=0)


def find_doubts(project: Project, settings: Settings, progress: Progress = silent) -> list[Doubt]:
    """Each training sentence's likeliest slip, likeliest first. The review reads the same list."""
    ledger, examples = Ledger(project).read_all(), TrainingData(project).examples()
    doubts = []
    if len(examples) >= FEWEST_LABELLED and bio.types_in(examples):
        readings = cross_validate(project, settings, examples, lambda s: progress(0.7 * s))
        for slip in likeliest_slips(readings, lambda share: progress(0.7 + 0.3 * share)):
            example = slip.reading.example
            doubt = Doubt(
                example.sentence.id, round(slip.chance, 6), *slip.reading.spans_of(slip.mend)
            )
            entry = ledger.entries.get(doubt.sentence)
            if entry and not is_confirmed(doubt, entry.rows, example.spans):
                doubts.append(doubt)
    write_doubts(project, project.types(), doubts, ledger.read_to)
    return doubts


def cross_validate(
    project: Project, settings: Settings, examples: Sequence[Example], progress: Progress
) -> list[Reading]:
    """Each sentence as it is read by a model of the other folds. That is always the features
    learner: it is quick enough to train several times, and no starter has shown it the text."""
    chosen = settings.model_copy(update={"learner": "features", "features": _FEATURES})
    types, readings = bio.types_in(examples), dict[int, Reading]()
    learner: Learner = project_learner(project, chosen, types).learner
    names, rng = bio.tag_names(types), np.random.default_rng(0)
    for fold in range(_FOLDS):
        rows = [row for row in rng.permutation(len(examples)).tolist() if row % _FOLDS != fold]
        model = learner.fit(Training([examples[row] for row in rows[:_MOST_TRAINED]], fold))
        unseen = examples[fold::_FOLDS]
        predictions = model.predict([example.sentence for example in unseen])
        marginals = np.zeros((len(predictions.marginals), len(names)), np.float32)
        marginals[:, list(map(names.index, bio.tag_names(model.types)))] = predictions.marginals
        for n, example in enumerate(unseen):
            readings[fold + n * _FOLDS] = Reading(
                example, types, marginals[predictions.words_of(n)]
            )
        progress((fold + 1) / _FOLDS)
    return [readings[row] for row in range(len(examples))]
