"""What `speed.py` and a side tell each other. Peers run this under their own Python."""

import json
import sys
import time
from pathlib import Path
from types import SimpleNamespace


def read_job():
    """`train`, `pool` and `test` are lists of sentences: text, words, and for `train` BIO tags."""
    return SimpleNamespace(**json.loads(Path(sys.argv[1]).read_text("utf-8")))


def play(job, train, choose, tag):
    """A round: train, then score the pool and choose from it. Tagging the test set is not timed.

    A side that does other work after training or after scoring notes in `job` when each ended.
    """
    began = time.perf_counter()
    epochs = train()
    trained = time.perf_counter()
    choose()
    ended = time.perf_counter()
    answer = {
        "training": getattr(job, "trained_at", trained) - began,
        "scoring": getattr(job, "scored_at", ended) - trained,
        "round": ended - began,
        "epochs": epochs,
        "tags": tag() if job.test else [],
    }
    Path(sys.argv[2]).write_text(json.dumps(answer), "utf-8")
