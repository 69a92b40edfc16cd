"""alner's default round, through the engine's own steps."""

import time
from itertools import islice
from types import SimpleNamespace

from job import play, read_job

from alner_tui.active.evaluator import SplitEvaluator
from alner_tui.active.round import ActiveLearner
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
types, strategy, updates = bio.types_in(labelled), settings.strategy[0], []
lexicon = starter_lexicon(types)
learner = create_learner(Resources(settings, lexicon, pool))


def timed_strategy(candidates):
    assert len(candidates.predictions.spans) == len(pool)
    job.scored_at = time.perf_counter()
    return find_strategy(strategy)(candidates)


oracle = SimpleNamespace(
    types=types,
    buy=None,
    labelled=lambda: labelled,
    unanswered=iter,
    batch_size=lambda number: len(pool),  # Every side scores the whole pool.
    ask=lambda number, ranked: len(list(islice(ranked, job.batch))),
)
unshuffled = SimpleNamespace(shuffled=lambda seed, run: iter(pool), with_passages=list)
active = ActiveLearner(
    settings, learner, lexicon, unshuffled, oracle, SplitEvaluator([]), [], strategy,
    timed_strategy, 0, watch,
)  # fmt: skip


def train():
    updates.append(active.update(0))
    return job.epochs or EPOCHS


def choose():
    return active.query(updates[0], {}).selections


def tag():
    found = updates[0].model.predict(test)
    return [found.tags[found.words_of(row)].tolist() for row in range(len(test))]


play(job, train, choose, tag)
