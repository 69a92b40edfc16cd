"""Every command and both screens, with the defaults, on pools of three sizes. Linux only.

    python -m benchmarks.scale [CORPUS] [--sizes 1000,100000,1000000] [--parts LIST]

The parts are commands, upkeep and strategies.

The sentences are the corpus's, with mentions swapped and a number that makes each distinct.
`simulate` has them as labelled records. The other commands have them as unlabelled notes of five
sentences, beside 400 labelled ones.
"""

import csv
import json
import sys
import time
from contextlib import chdir
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from alner_tui.active.strategies import STRATEGIES
from alner_tui.learners.swapping import swap_mentions
from alner_tui.store import Project
from alner_tui.store.runs import RunStore
from benchmarks import dashboard
from benchmarks import labelling_terminal as labeller
from benchmarks.commands import ALNER, measured
from benchmarks.corpora import corpus, numbers, parser, print_table, read_examples

NOTE = 5  # Sentences.


def write_files(examples, size):
    """Labelled records, and a warehouse export of a fifth more notes than are sampled from it."""
    rng = np.random.default_rng(0)
    versions = [e for _ in range(10) for e in swap_mentions(examples, 0.5, rng)]

    def records():
        for n in count():
            example = versions[n % len(versions)]
            spans = [{"start": s.start, "end": s.end, "label": s.label} for s in example.spans]
            text = f"{example.sentence.text.rstrip('.')} (case {n})."
            yield {"id": f"s{n}", "doc": f"p{n // 20}", "text": text, "spans": spans}

    with Path("records.jsonl").open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in islice(records(), size))
    with Path("notes.csv").open("w", encoding="utf-8", newline="") as file:
        writer, rows = csv.writer(file), records()
        writer.writerow(["note_id", "patient_id", "text"])
        for n in range(size // NOTE * 6 // 5):
            writer.writerow([n, f"p{n // 4}", " ".join(row["text"] for row in islice(rows, NOTE))])


def make_trial(source):
    measured(*ALNER, "init", "trial")
    measured(*import_records("trial", source.folder / "test.jsonl"), "--split", "test")
    return measured(*import_records("trial", "records.jsonl"))


def import_records(project, path):
    return (*ALNER, "import", "-p", project, path, "--sentences", "record")


def time_labeller(project):
    began, terminal = time.perf_counter(), labeller.Terminal(project)
    yield "`label`, first sentence", f"{terminal.wait_for(labeller.LETTERS_ROW):.1f} s"
    while not labeller.count_rounds(project):
        terminal.read(0.2)
    seconds, peak = time.perf_counter() - began, 0
    for child in Path(f"/proc/{terminal.process.pid}/task").glob("*/children"):
        for pid in child.read_text().split():
            status = Path(f"/proc/{pid}/status").read_text()
            peak = max(peak, int(status.partition("VmHWM:")[2].split()[0]) / 1024)
    terminal.kill()
    labeller.engine_ends(project)
    yield "`label`, engine's start and first round", f"{seconds:.1f} s, {peak:,.0f} MB"


def time_commands(source, size):
    def alner(*arguments):
        return measured(*ALNER, *arguments)

    yield "`import`, labelled records", make_trial(source)
    yield "`simulate`, start and rounds 0 and 1", alner("simulate", "-p", "trial", "--rounds", "1")
    store = RunStore(Project(Path("trial")))
    yield "Of that, round 0", f"{sum(store.rounds(store.runs()[0].id)[0].timings.values()):.1f} s"
    began, terminal = time.perf_counter(), dashboard.Terminal(Project(Path("trial")), 80, 24)
    terminal.wait_for("micro")
    yield "`tui`, first screen", f"{time.perf_counter() - began:.1f} s"
    terminal.close()
    yield "`export results`", alner("export", "results", "-p", "trial", "-o", "results")

    yield "`init`", alner("init", "study")
    yield (
        "`import --sample`, notes",
        alner("import", "-p", "study", "notes.csv", "--sample", size // 20),
    )
    lines = (source.folder / "pool.jsonl").read_bytes().splitlines(True)
    Path("labelled.jsonl").write_bytes(b"".join(lines[:400]))
    measured(*import_records("study", "labelled.jsonl"))
    yield "`status`", alner("status", "-p", "study")
    yield from time_labeller(Project(Path("study")))
    yield "`export annotations`", alner("export", "annotations", "-p", "study", "-o", "all.jsonl")
    yield "`train`", alner("train", "-p", "study")
    yield "`export model`", alner("export", "model", "-p", "study", "-o", "model")
    yield "`train --learner features`", alner("train", "-p", "study", "--learner", "features")
    yield "`predict`, features", alner("predict", "study", "records.jsonl", "-o", "found.jsonl")
    yield "`evaluate`", alner("evaluate", "records.jsonl", "found.jsonl")
    yield "`compare-features`, two sets", alner("compare-features", "-p", "study", "ABC,ABCDGH")
    Path("terms.txt").write_text("aspirin\nheparin\n")
    yield "`lexicon add`", alner("lexicon", "add", "-p", "study", "terms.txt", "--label", "Drug")
    yield "`types rename`", alner("types", "rename", "-p", "study", "Drug", "Medicine")
    yield "`predict`, transformer", alner("predict", "model", "records.jsonl", "-o", "again.jsonl")


def time_upkeep(source, size):
    """In processor seconds, and with no transformer, so that each command's own work shows."""

    def alner(*arguments):
        usage = measured(*ALNER, *arguments)
        return usage._replace(seconds=usage.processor_seconds)

    lines = (source.folder / "pool.jsonl").read_bytes().splitlines(True)
    extra = b'{"id": "extra", "text": "A note to remove."}\n'
    Path("labelled.jsonl").write_bytes(b"".join([*lines[:400], extra]))
    alner("init", "kept")
    measured(*import_records("kept", "labelled.jsonl"))
    project = ("-p", "kept")
    yield "`import`, notes", alner("import", *project, "notes.csv", "--sample", size // 20)
    yield "`imports list`", alner("imports", "list", *project)
    yield "`doubts --json`", alner("doubts", *project, "--json", "--learner", "features")
    yield "`check`", alner("check", *project)
    yield "`backup`", alner("backup", *project, "-o", "backup")
    yield "`restore`", alner("restore", "backup", "restored")
    yield "`remove --note`", alner("remove", *project, "--note", "extra", "--yes")
    yield "`types remove`", alner("types", "remove", *project, "Route")
    yield "`imports undo`", alner("imports", "undo", *project, "2", "--yes")
    yield "`evaluate`", alner("evaluate", "records.jsonl", "records.jsonl")


def time_strategies(source):
    """With the features learner, where it can, so that scoring hides no strategy's own time."""
    make_trial(source)
    store = RunStore(Project(Path("trial")))
    others = ",".join(name for name in STRATEGIES if name != "u-mcd")
    for learner, names in (("features", others), ("transformer", "u-mcd")):
        flags = ("--rounds", "1", "--strategy", names, "--learner", learner)
        measured(*ALNER, "simulate", "-p", "trial", *flags)
        rows = (
            [run.strategy, f"{store.rounds(run.id)[0].timings['selecting']:.1f}"]
            for run in store.runs()
            if run.learner == learner
        )
        print_table(f"Choosing a batch from 100,000, {learner}", ["Strategy", "Seconds"], rows)


def main():
    arguments = parser(__doc__, ["phee"])
    arguments.add_argument("--sizes", type=numbers, default=[1_000, 100_000, 1_000_000])
    arguments.add_argument("--parts", default="commands,upkeep,strategies")
    options = arguments.parse_args()
    source = corpus(options.corpus[0], options.corpora.resolve())
    source = source._replace(folder=source.folder.resolve())
    examples = read_examples(source.folder / "pool.jsonl")
    for part, timer in (("commands", time_commands), ("upkeep", time_upkeep)):
        table = {}
        for size in options.sizes if part in options.parts else ():
            with TemporaryDirectory() as folder, chdir(folder):
                write_files(examples, size)
                for name, figure in timer(source, size):
                    print(f"{size:,}: {name}: {figure}", file=sys.stderr)
                    table.setdefault(name, [name]).append(figure)
        print_table(part, ["Sentences", *(f"{n:,}" for n in options.sizes)], table.values())
    if "strategies" in options.parts:
        with TemporaryDirectory() as folder, chdir(folder):
            write_files(examples, 100_000)
            time_strategies(source)


if __name__ == "__main__":
    main()
