"""alner's default round, through the engine's own steps."""

import time
from itertools import islice

from job import play, read_job

from alner_tui.active.loop import Loop, explain
from alner_tui.active.strategies import find_strategy
from alner_tui.config import load_settings
from alner_tui.learners import Resources, create_learner
from alner_tui.learners.transformer.fast_recipe import EPOCHS
from alner_tui.lexicon import starter_lexicon
from alner_tui.text import Example, Sentence, Span, bio


def watch(number, phase, share):
    """Calibration, which follows the last step, reports the whole share as done."""
    if phase == "training" and share == 1:
        vars(job).setdefault("trained_at", time.perf_counter())


job = read_job()
flags = {f"transformer.{key}": getattr(job, key) for key in ("encoder", "epochs")}
settings = load_settings(None, flags)
labelled = [
    Example(Sentence(-1 - n, row["text"]), tuple(Span(**span) for span in row["spans"]))
    for n, row in enumerate(job.train)
]
pool, test = ([Sentence(n, r["text"]) for n, r in enumerate(own)] for own in (job.pool, job.test))
types, strategy, models = bio.types_in(labelled), settings.strategy[0], []
lexicon = starter_lexicon(types)
learner = create_learner(Resources(settings, lexicon, pool))
loop = Loop(settings, learner, lexicon, types, strategy, find_strategy(strategy), 0, watch)


def train():
    models.append(loop.train(0, labelled))
    return job.epochs or EPOCHS


def choose():
    candidates = loop.candidates(0, models[0], pool, labelled)
    assert len(candidates.predictions.spans) == len(pool)
    job.scored_at = time.perf_counter()
    return explain(candidates, list(islice(loop.rank(candidates), job.batch)))


def tag():
    found = models[0].predict(test)
    return [found.tags[found.words_of(row)].tolist() for row in range(len(test))]


play(job, train, choose, tag)
