"""`alner doubts`: the labels that a model which never saw them disputes."""

from collections.abc import Sequence

import numpy as np

from alner_tui.active.slips import Probes, Reading, likeliest_slips
from alner_tui.config import Settings
from alner_tui.config.methods import FeatureSettings
from alner_tui.learners import Learner, Training
from alner_tui.learners.base import Progress, silent
from alner_tui.learners.chain import Floats
from alner_tui.learners.registry import LEARNERS
from alner_tui.store import Project
from alner_tui.store.doubts import Doubt, is_confirmed, write_doubts
from alner_tui.store.ledger import Ledger
from alner_tui.store.training import TrainingData
from alner_tui.text import Example, bio
from alner_tui.workflows.learning import project_learner

FEWEST_LABELLED = 20  # Sentences.

_FOLDS = 5
_MOST_TRAINED, _MOST_PROBED = 3_000, 1_500  # Sentences, for each fold's models.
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
    """Each sentence as it is read by models of the other folds.

    They are the features learner and, if the project has an encoder, probes on that. Both are quick
    enough to train several times, and no starter has shown them the text.
    """
    chosen = settings.model_copy(update={"learner": "features", "features": _FEATURES})
    types, vectors = bio.types_in(examples), _vectors(settings, examples, lambda s: progress(s / 3))
    learner: Learner = project_learner(project, chosen, types).learner
    names, rng = bio.tag_names(types), np.random.default_rng(0)
    readings = [Reading(example, types) for example in examples]
    for fold in range(_FOLDS):
        rows = [row for row in rng.permutation(len(examples)).tolist() if row % _FOLDS != fold]
        model = learner.fit(Training([examples[row] for row in rows[:_MOST_TRAINED]], fold))
        unseen = readings[fold::_FOLDS]
        predictions = model.predict([reading.example.sentence for reading in unseen])
        marginals = np.zeros((len(predictions.marginals), len(names)), np.float32)
        marginals[:, list(map(names.index, bio.tag_names(model.types)))] = predictions.marginals
        for n, reading in enumerate(unseen):
            reading.opinions.append(marginals[predictions.words_of(n)])
        if vectors:
            rows = rows[:_MOST_PROBED]
            probes = Probes([readings[row] for row in rows], [vectors[row] for row in rows])
            for reading, own in zip(unseen, vectors[fold::_FOLDS], strict=True):
                reading.probed = probes.read(own)
                reading.opinions.append(reading.probed.marginals)
        progress((1 + 2 * (fold + 1) / _FOLDS) / 3)
    return readings


def _vectors(settings: Settings, examples: Sequence[Example], progress: Progress) -> list[Floats]:
    if not LEARNERS[settings.learner].has_encoder:
        return []
    from alner_tui.learners.transformer.word_vectors import word_vectors

    return word_vectors(settings.transformer, [example.sentence for example in examples], progress)
