"""Does a stated 95% interval cover the true score, in the situations that flatter a model?

    python -m benchmarks.intervals CORPORA [--trials 200] [--only NAME]

CORPORA holds `phee` and `cdr-rare`. Each trial makes a project, imports unlabelled notes, and
labels them from the gold. The model marks the phrases that it was trained on, so any copy of its
training text flatters it. There are two truths: its score on all of the held-out text that the
estimate speaks for, and on sentences of the same kind that were never imported.
"""

import argparse
import random
from collections import defaultdict
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np

from alner_tui.active.sampling import asking_order, focused
from alner_tui.evaluation.scores import tally_examples
from alner_tui.lexicon import Lexicon, starter_lexicon
from alner_tui.store import Project
from alner_tui.store.checks import closed_checks, read_checks
from alner_tui.store.database import transaction
from alner_tui.store.importing import import_documents
from alner_tui.store.labels import CHECK, Label, append_label
from alner_tui.store.sample import freeze_sample, read_sample, sample_revision, update_strata
from alner_tui.store.sentences import sentences_by_id
from alner_tui.store.training import TrainingData
from alner_tui.store.types import add_type
from alner_tui.text import Document, Example
from alner_tui.text.sentences import SentenceMode
from benchmarks.labelling_progress import read

TYPES = ("Drug", "ADE")
CUES = starter_lexicon(TYPES)
UNSEEN = 1_500  # Sentences of each corpus that a trial keeps out of its project.


class Memoriser:
    def __init__(self, examples):
        phrases = ((s.label, e.sentence.text[s.start : s.end]) for e in examples for s in e.spans)
        self.lexicon = Lexicon.of(phrases)

    def predict(self, sentences, progress=None):
        return SimpleNamespace(spans=self.lexicon.match(sentences))


class Trial:
    def __init__(self, folder, seed, types=TYPES):
        self.project = Project.create(folder, types, {"labelling": {"held_out_share": 0.4}})
        self.project.db.execute("PRAGMA synchronous = OFF")
        self.rng, self.gold, self.unseen = random.Random(seed), {}, {}

    def bring(self, corpus, size, days=1, names_patients=True):
        """Patients of five new sentences a day. Each day repeats the last, with small changes."""
        drawn, notes = self.rng.sample(corpus, size + UNSEEN), []
        for first in range(0, size, 5 * days):
            patient, today = f"{self.rng.getrandbits(40)}", []
            for day in range(days):
                copies = [self.edited(line) for line in today[-5:]]
                new = drawn[first + 5 * day : first + 5 * day + 5]
                self.gold |= {example.sentence.text: example.spans for example in new}
                today = [*copies, *(example.sentence.text for example in new)]
                group = patient if names_patients else None
                notes.append(Document(f"{patient}/{day}", "\n".join(today), group=group))
        number = import_documents(self.project, notes, mode=SentenceMode.LINE).number
        self.unseen[number] = drawn[size:]
        freeze_sample(self.project, CUES.only(self.project.types().names))

    def edited(self, line):
        copy = line + self.rng.choice(["", " Unchanged.", f" Day {self.rng.randrange(9)}."])
        self.gold[copy] = self.gold[line]
        return copy

    def label(self, chosen, checks):
        project, types = self.project, self.project.types()
        order = asking_order(read_sample(project.db))
        closed = closed_checks(project, order)
        drawn = sentences_by_id(project, [n for n in order if n not in closed][:checks])
        pool = islice(TrainingData(project).shuffled(self.rng.getrandbits(32)), chosen)
        with transaction(project.db):
            for origin, sentences in (("random", list(pool)), (CHECK, drawn.values())):
                for sentence in sentences:
                    spans = tuple(s for s in self.gold[sentence.text] if s.label in types)
                    label = Label(sentence.id, "accept", "gold", spans, origin=origin)
                    append_label(project.db, label, types)

    def focus(self, label):
        project, members = self.project, read_sample(self.project.db)
        listed = sentences_by_id(project, (member.sentence for member in members))
        found = Memoriser(TrainingData(project).examples()).predict(list(listed.values())).spans
        scores = {
            number: 1 if any(s.label == label for s in own) else len(own) / (len(own) + 1)
            for number, own in zip(listed, found, strict=True)
        }
        closed = closed_checks(project, listed)
        update_strata(project, focused(members, closed, {label: scores}, sample_revision(project)))

    def outcomes(self):
        """Each stated figure with its interval, and its two truths."""
        model, checks = Memoriser(TrainingData(self.project).examples()), read_checks(self.project)
        stated, held_out, unseen = checks.score(model), 0, 0
        for number in stated.sample.imports:
            ids = [member.sentence for member in checks.members if member.importing == number]
            own = sentences_by_id(self.project, ids).values()
            held_out += counts(model, [Example(s, self.gold[s.text]) for s in own])
            unseen += counts(model, self.unseen[number]) * len(ids) / UNSEEN
        for row, label in enumerate((*TYPES, "micro")):
            if estimate := stated.estimates[label]:
                truths = (2 * t[row, 0] / (t[row] @ (2, 1, 1)) for t in (held_out, unseen))
                yield f"{label} F1", estimate, *truths
            if label == "ADE" and (estimate := stated.sample.precisions.get(label)):
                truths = (t[row, 0] / t[row, :2].sum() for t in (held_out, unseen))
                yield f"{label} precision", estimate, *truths


def counts(model, examples):
    """Rows for the types and micro; columns for tp, fp and fn."""
    spans = model.predict([example.sentence for example in examples]).spans
    tally = tally_examples(examples, spans)["lenient"]
    rows = np.array([(tally[t].tp, tally[t].fp, tally[t].fn) for t in TYPES], float)
    return np.vstack([rows, rows.sum(axis=0)])


def copied_forward(folder, seed, corpora):
    """In every other trial, nothing says which notes are one patient's."""
    trial = Trial(folder, seed)
    trial.bring(corpora["phee"], 600, days=4, names_patients=seed % 2)
    trial.label(250, 80)
    return trial


def later_import(folder, seed, corpora):
    """In every other trial, nobody labels after the second import."""
    trial = Trial(folder, seed)
    trial.bring(corpora["phee"], 800)
    trial.label(200, 80)
    trial.bring(corpora["cdr-rare"], 800)
    trial.label(*((40, 30) if seed % 2 else (0, 0)))
    return trial


def type_added(folder, seed, corpora):
    trial = Trial(folder, seed, ["Drug"])
    trial.bring(corpora["phee"], 800)
    trial.label(100, 80)
    add_type(trial.project.db, "ADE")
    trial.label(150, 40)
    return trial


def rare_type(folder, seed, corpora):
    """The model's scores become strata after the first 20 of 60 checks."""
    trial = Trial(folder, seed)
    trial.bring(corpora["cdr-rare"], 1_500)
    trial.label(600, 20)
    trial.focus("ADE")
    trial.label(0, 40)
    return trial


def one_line_examples(folder):
    for example in (*read(folder / "pool.jsonl"), *read(folder / "test.jsonl")):
        if (text := example.sentence.text) == text.strip() and text.isprintable():
            yield replace(example, spans=tuple(s for s in example.spans if s.label in TYPES))


def main():
    situations = {f.__name__: f for f in (copied_forward, later_import, type_added, rare_type)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--only", choices=situations)
    given = parser.parse_args()
    corpora = {name: list(one_line_examples(given.corpora / name)) for name in ("phee", "cdr-rare")}
    print("situation | figure | stated in | covers held-out | covers unseen | mean error | width")
    for name in [given.only] if given.only else situations:
        found = defaultdict(list)
        for seed in range(given.trials):
            with TemporaryDirectory() as folder:
                trial = situations[name](Path(folder), seed, corpora)
                for figure, (value, low, high), truth, unseen in trial.outcomes():
                    covers = (low <= truth <= high, low <= unseen <= high)
                    found[figure].append((*covers, value - truth, high - low))
                trial.project.close()
        for figure, rows in found.items():
            means = map(fmean, zip(*rows, strict=True))
            cells = "{:.1%} | {:.1%} | {:+.3f} | {:.2f}".format(*means)
            print(name, figure, len(rows), cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
