"""What the starter model gives: on whole notes, and on corpora that it has not seen.

    python -m benchmarks.starter_model [--parts rounds,without,transfer,effort]

rounds    `simulate` on `cases` from no labels: F1 and events found, round by round
without   the same with `starter: false`
transfer  phee, tac and chia, each with a starter rebuilt without it, against no starter
effort    `train --effort high` against the default, on 9,000 random tokens, with no starter

Repeat the command to resume it.
"""

import subprocess
import sys
import time
from itertools import pairwise
from statistics import fmean

from alner_tui.active.oracle import GoldOracle
from alner_tui.active.splits import draw_initial_set
from alner_tui.evaluation.scores import score_table, tally_examples
from alner_tui.learners import Training
from alner_tui.store.sentences import read_examples
from alner_tui.store.training import TrainingData
from alner_tui.workflows.learning import project_learner
from benchmarks.corpora import Study, corpus, numbers, parser, print_table

STRATEGY = "rare-first"
BATCHES = "20,20,30,30,50,50,100"


def played(study, options, seeds=None):
    if not options.tables_only:
        study.play([STRATEGY], seeds or options.seeds)
    return study.finished([STRATEGY], seeds or options.seeds)


def mean_f1(runs, number, label):
    return fmean(run.scores()[number][label].f1 for run in runs)


def rounds(options, starter=True):
    settings = {"initial": "0", "batch": BATCHES, "starter": starter}
    runs = played(Study(corpus("cases", options.corpora), options.work, **settings), options)
    curve = [mean_f1(runs, number, "ADE") for number in range(len(runs[0].rounds))]
    rows = [
        [
            own.cost.sentences,
            f"{fmean(run.rounds[number].cost.spans for run in runs):.0f}",
            f"{curve[number]:.3f}",
            f"{fmean(run.scores('note')[number]['ADE'].f1 for run in runs):.3f}",
        ]
        for number, own in enumerate(runs[0].rounds)
    ]
    print_table(f"starter: {starter}", ["Sentences", "Events found", "Span F1", "Note F1"], rows)
    print(f"\nThe largest fall between rounds: {max(a - b for a, b in pairwise(curve)):.3f}")


def without(options):
    rounds(options, starter=False)


def rebuilt_without(name, options):
    path = options.work / f"no-{name}.safetensors"
    if not path.exists():
        options.work.mkdir(parents=True, exist_ok=True)
        flags = ["--shared", options.corpora.parent, "--without", name, "--output", path]
        command = [sys.executable, "-m", "starter.build", *flags, "--epochs", options.epochs]
        subprocess.run(command, check=True)
    return str(path)


def transfer(options):
    rows = []
    for name in options.corpus:
        source = corpus(name, options.corpora)
        for starter in (False, rebuilt_without(name, options)):
            first = played(Study(source, options.work, starter=starter, rounds=0), options)
            last = played(Study(source, options.work, starter=starter), options, options.full_seeds)
            figures = (
                mean_f1(runs, -1, own) for runs in (first, last) for own in ("micro", "rare")
            )
            rows.append([name, "Yes" if starter else "No", *(f"{f1:.3f}" for f1 in figures)])
    header = ["Corpus", "Starter", "Micro, 3,000 tokens", "Rare", "Micro, last round", "Rare"]
    print_table("Lenient F1", header, rows)


def effort(options):
    rows = []
    for name in options.corpus:
        study = Study(corpus(name, options.corpora), options.work)
        project, seed = study.project, options.seeds[0]
        test, types = read_examples(project, "test"), project.types().names
        flags = {"starter": False, "initial": "9000t", "transformer.effort": "high"}
        oracle = GoldOracle(TrainingData(project).examples(), types, project.settings(flags))
        draw_initial_set(oracle, project.settings(flags), seed)
        began = time.perf_counter()
        learner = project_learner(project, project.settings(flags), types).learner
        both = learner.fit(Training(oracle.labelled(), seed))
        rows.append([name, f"{(time.perf_counter() - began) / 60:.0f}"])
        for model in (both.usual, both.large, both):
            counts = tally_examples(test, model.predict([e.sentence for e in test]).spans)
            scores = score_table(counts["lenient"], study.source.rare.split(","))
            rows[-1].append(f"{scores['micro'].f1:.3f} / {scores['rare'].f1:.3f}")
    header = ["Corpus", "Minutes", "Default", "Larger encoder", "Both (high effort)"]
    print_table("Lenient micro-F1 / rare-type F1", header, rows)


def main():
    parts = {part.__name__: part for part in (rounds, without, transfer, effort)}
    arguments = parser(__doc__, ["phee", "tac", "chia"])
    arguments.add_argument("--parts", default=",".join(parts))
    arguments.add_argument("--seeds", type=numbers, default=[0, 1, 2])
    arguments.add_argument("--full-seeds", type=numbers, help="fewer, for transfer's last round")
    arguments.add_argument("--epochs", default="1", help="of the starters that are rebuilt")
    options = arguments.parse_args()
    for part in options.parts.split(","):
        parts[part](options)


if __name__ == "__main__":
    main()
