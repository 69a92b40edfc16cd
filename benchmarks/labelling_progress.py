"""Do the held-out intervals cover the true F1, and is the stopping hint right?

    python -m benchmarks.labelling_progress intervals CORPUS_FOLDER...
    python -m benchmarks.labelling_progress stopping CORPUS_FOLDER...

A folder has pool.jsonl and test.jsonl. The features learner trains on random pool sentences.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from itertools import islice
from pathlib import Path
from statistics import fmean

import numpy as np

from alner_tui.active.sampling import SampleMember, asking_order, stratify, stratum_sizes
from alner_tui.active.stopping import PROBE, as_one_text, stopping_hints
from alner_tui.config import Settings
from alner_tui.evaluation.estimates import Observation, StratifiedSample
from alner_tui.evaluation.records import Hint
from alner_tui.evaluation.scores import count_types, score_table, tally_examples
from alner_tui.learners import Resources, Training, create_learner
from alner_tui.lexicon import starter_lexicon
from alner_tui.text import Example, Sentence, Span, bio

REPEATS = 200


def read(path):
    rows = map(json.loads, path.read_text("utf-8").splitlines())
    return [
        Example(
            Sentence(number, row["text"], row["id"]),
            tuple(Span(s["start"], s["end"], s["label"]) for s in row["spans"]),
        )
        for number, row in enumerate(rows, 1)
    ]


class Corpus:
    def __init__(self, folder):
        self.name = folder.name
        self.pool, self.test = read(folder / "pool.jsonl"), read(folder / "test.jsonl")
        random.Random(0).shuffle(self.pool)
        self.types = bio.types_in(self.pool)
        self.lexicon = starter_lexicon(self.types)
        resources = Resources(Settings(learner="features"), self.lexicon, texts(self.pool))
        self.learner = create_learner(resources)

    def fit(self, size):
        return self.learner.fit(Training(self.pool[:size], 0))


def texts(examples):
    return [example.sentence for example in examples]


def lenient(examples, model):
    return tally_examples(examples, model.predict(texts(examples)).spans)["lenient"]


def intervals(corpus):
    """The test set stands for the held-out groups, and the model's F1 on all of it is the truth."""
    test, model, rng = corpus.test, corpus.fit(400), np.random.default_rng(0)
    predicted, truth = model.predict(texts(test)).spans, score_table(lenient(test, model))
    strata = stratify(texts(test), corpus.lexicon)
    for size in (100, 300):
        given, spans = defaultdict(list), Counter()
        for _ in range(REPEATS):
            members = [
                SampleMember(row, stratum, rng.random()) for row, stratum in enumerate(strata)
            ]
            rows = list(islice(asking_order(members), size))
            seen = [Observation(strata[row], test[row], predicted[row]) for row in rows]
            spans += count_types(test[row] for row in rows)
            sample = StratifiedSample(seen, stratum_sizes(members), corpus.types)
            for label, estimate in sample.estimates(rng).items():
                given[label] += [estimate] if estimate else []
        print(f"{corpus.name}, {size} checks")
        for label, found in given.items():
            plain = truth[label].support * size / len(test)
            line = f"  {label:16} F1 {truth[label].f1:.2f}  given {len(found) / REPEATS:4.0%}"
            if found:
                covered = fmean(e.low <= truth[label].f1 <= e.high for e in found)
                line += f"  covers {covered:4.0%}  width {fmean(e.high - e.low for e in found):.2f}"
            print(
                line
                + f"  spans {spans[label] / REPEATS:.1f} (plain {plain:.1f})" * (label in spans)
            )


def stopping(corpus):
    """What a type's test F1 still gained, from its first hint to stop to about 2,500 sentences."""
    probe, memory, stopped = texts(corpus.pool[-PROBE:]), {}, {}
    sizes = sorted({min(int(20 * 1.26**step), len(corpus.pool)) for step in range(22)})
    model, before = None, 0
    for size in sizes:
        unseen = lenient(corpus.pool[before:size], model) if model else {}
        model, before, counts = corpus.fit(size), size, count_types(corpus.pool[:size])
        spans = as_one_text(probe, model.predict(probe).spans)
        hints = stopping_hints(memory, {t: counts[t] for t in corpus.types}, spans, unseen)
        if level := [t for t in corpus.types if hints[t] == Hint.LEVEL and t not in stopped]:
            scores = score_table(lenient(corpus.test, model))
            stopped |= {label: (size, scores[label].f1) for label in level}
    scores = score_table(lenient(corpus.test, model))
    print(f"{corpus.name}, up to {sizes[-1]} sentences")
    for label in corpus.types:
        hint = (
            "levelled off at {} sentences, F1 {:.2f}".format(*stopped[label])
            if label in stopped
            else hints[label].advice
        )
        print(f"  {label:16} final F1 {scores[label].f1:.2f}  {hint}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["intervals", "stopping"])
    parser.add_argument("corpora", type=Path, nargs="+")
    options = parser.parse_args()
    for folder in options.corpora:
        (intervals if options.what == "intervals" else stopping)(Corpus(folder))


if __name__ == "__main__":
    main()
