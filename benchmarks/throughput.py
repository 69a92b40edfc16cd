"""`predict` on whole notes beside spaCy and release 0.1.0, each on two cores. Linux only.

    python -m benchmarks.throughput [--parts accuracy,spacy,full,copies,rate] [--old CHECKOUT]

accuracy  F1 and the recall of notes: spaCy, the default model, `--types ADE` and `--fast`
spacy     the times of spaCy, `--types ADE` and `--fast`
full      the times of the full pass and, with --old, of that checkout
copies    five copies of each note, against one
rate      the processor's best rate of 8-bit products, and the work that the full pass does

The `phee` models have 400 labelled sentences and seven types. The `cases` model of alner has no
labels, and spaCy's has 300 notes. Start-up is the same command on two notes, and is taken off.
"""

import json
import random
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

from benchmarks.commands import ALNER, measured
from benchmarks.corpora import parser, print_table
from benchmarks.speed import SIDES, environment

ADDED = "Day {}: seen on the ward round, and the plan is unchanged."


def rows_of(path):
    return list(map(json.loads, Path(path).read_text("utf-8").splitlines()))


def written(name, rows, keys=("id", "text")):
    path = options.work / f"{name}.jsonl"
    path.write_text("".join(json.dumps({k: row[k] for k in keys}) + "\n" for row in rows), "utf-8")
    return path


def corpus_rows(*names):
    return [row for name in names for row in rows_of(options.corpora / f"{name}.jsonl")]


def labelled(corpus):
    pool = corpus_rows(f"{corpus}/pool")
    if corpus == "phee":
        random.Random(0).shuffle(pool)
    count = 400 if corpus == "phee" else 300
    return written("labelled", pool[:count], ("id", "text", "spans")), pool[count:], pool


def alner_of(side):
    """-P keeps this checkout, which is the working folder, from hiding the old one."""
    old = ("env", f"PYTHONPATH={options.old}", sys.executable, "-P", "-m", "alner_tui")
    return old if side == "old" else ALNER


def model(side, corpus):
    """It is trained on first use."""
    folder = options.work / f"{side}-{corpus}"
    if folder.exists():
        return folder
    labels, rest, pool = labelled(corpus)
    if side == "spacy":
        measured(spacy(), SIDES / "spacy_ner.py", "train", labels, folder)
        return folder
    alner, project = alner_of(side), options.work / f"project-{corpus}{'-old' * (side == 'old')}"
    if not project.exists():
        measured(*alner, "init", project, *("--labels", "ADE") * (corpus == "cases"))
        files = [labels, written("rest", rest)] if corpus == "phee" else [written("rest", pool)]
        mode = "record" if corpus == "phee" else "auto"
        measured(*alner, "import", "-p", project, *files, "--sentences", mode)
    flags = ["--fast"] * (side == "fast")
    usage = measured(*alner, "export", "model", "-p", project, "-o", folder, *flags)
    print(f"Exporting {folder.name}: {usage}", file=sys.stderr)
    return folder


@cache
def spacy():
    return environment("spacy", sys.executable, options.work)


def predicted(side, corpus, notes, *flags):
    folder, output = model(side, corpus), options.work / "found.jsonl"
    output.unlink(missing_ok=True)
    if side == "spacy":
        return measured(spacy(), SIDES / "spacy_ner.py", "predict", folder, notes, output), output
    return measured(*alner_of(side), "predict", folder, notes, "-o", output, *flags), output


def timed(side, corpus, rows, *flags):
    """The seconds without start-up, those of start-up, and the peak memory of a process."""
    start_up = predicted(side, corpus, written("few", rows[:2]), *flags)[0].seconds
    whole = predicted(side, corpus, written("notes", rows), *flags)[0]
    return whole.seconds - start_up, start_up, whole.megabytes


def print_times(sides):
    notes, rows = corpus_rows(*options.notes.split(",")), []
    for name, side, corpus, *flags in sides:
        flags += ["--sentences", "auto", *("--workers", "2") * (side != "old")]
        seconds, start_up, peak = timed(side, corpus, notes, *flags)
        rows.append([name, f"{seconds:.1f}", f"{start_up:.1f}", f"{peak:,.0f}"])
        print(*rows[-1], file=sys.stderr)
    title = f"{len(notes):,} notes, {sum(len(row['text']) for row in notes):,} characters"
    print_table(title, ["", "Seconds", "Start-up", "Peak MB"], rows)


def accuracy():
    for corpus in ("phee", "cases"):
        gold, rows = options.corpora / corpus / "test.jsonl", []
        truth = {row["id"] for row in rows_of(gold) if row["spans"]}
        first_pass = [("default", "--types", "ADE")] * (corpus == "cases")
        for side, *flags in [("spacy",), ("default",), *first_pass, ("fast",)]:
            output = predicted(side, corpus, written("test", rows_of(gold)), *flags)[1]
            scores = subprocess.check_output([*ALNER, "evaluate", gold, output, "--json"])
            f1 = json.loads(scores)["lenient"]["micro"]["f1"]
            flagged = {row["id"] for row in rows_of(output) if row["spans"]}
            notes = f"{len(truth & flagged)} of {len(truth)}", len(flagged)
            rows.append([" ".join([side, *flags]), f"{f1:.3f}", *map(str, notes)])
        print_table(corpus, ["", "F1", "Records found", "Records flagged"], rows)


def beside_spacy():
    sides = [("spaCy, seven types", "spacy", "phee"), ("--fast, seven types", "fast", "phee")]
    sides += [("spaCy, ADE", "spacy", "cases"), ("--fast, ADE", "fast", "cases")]
    print_times([*sides, ("--types ADE", "default", "cases", "--types", "ADE")])


def full():
    old = [("0.1.0", "old", "phee")] * bool(options.old)
    print_times([("Full pass", "default", "phee"), *old])


def copies():
    """In this process, so that there is no start-up to take off."""
    from alner_tui import api

    def seconds(texts):
        loaded = api.load_model(model("default", "cases"), "auto")
        loaded.predict("A first note loads the model.")
        began = time.perf_counter()
        list(loaded.predict_many(texts))
        return time.perf_counter() - began

    changes = {
        "Unchanged": lambda text, day: text,
        "A line at the end": lambda text, day: f"{text}\n{ADDED.format(day)}",
        "A line at the start": lambda text, day: f"{ADDED.format(day)}\n{text}",
    }
    texts, rows = [row["text"] for row in corpus_rows("cases/test")[:100]], []
    long = ["\n\n".join(texts[first : first + 10]) for first in range(0, len(texts), 10)]
    for name, own in (("`cases`", texts), ("Ten of those as one note", long)):
        one = seconds(own)
        five = (
            seconds([change(text, day) if day else text for day in range(5) for text in own])
            for change in changes.values()
        )
        rows.append([name, f"{one:.1f}", *(f"{each / one:.2f}" for each in five)])
    print_table("Five copies, against one", ["Notes", "One, s", *changes], rows)


def rate():
    """Only the linear layers count, and each piece in every layer."""
    import torch

    from alner_tui.learners import load_model
    from alner_tui.learners.transformer.context import inputs_of
    from alner_tui.learners.transformer.encoder import layers_of
    from alner_tui.learners.transformer.fast.graph import Graph
    from alner_tui.learners.transformer.fast.int8 import session_of
    from alner_tui.learners.transformer.pieces import count_pieces
    from alner_tui.text.notes import sentences_of

    graph, size = Graph({}), 2_048
    weight, states = torch.randn(size, size), torch.randn(1, 1_024, size).numpy()
    result = graph.linear("states", weight, torch.zeros(size), torch.ones(size))
    session, best = session_of(graph.model(result)), float("inf")
    for _ in range(20):
        began = time.perf_counter()
        session.run(None, {"states": states, "rows": torch.zeros(1).long().numpy()})
        best = min(best, time.perf_counter() - began)
    loaded = load_model(model("default", "phee").resolve())
    text = [s for row in corpus_rows(*options.notes.split(",")) for s in sentences_of(row["text"])]
    inputs = inputs_of(text, [sentence.words for sentence in text], loaded.reads_passages)
    pieces = count_pieces(loaded.window_tokenizer.windows([own.words for own in inputs])).sum()
    weights = sum(w.numel() for w in layers_of(loaded.tagger.encoder).parameters() if w.ndim == 2)
    print(f"\nOne core does {2 * states.size * size / best / 1e9:.0f} GOP/s in 8 bits.", end=" ")
    print(f"The full pass is {pieces:,} pieces, and {2 * weights * pieces / 1e9:,.0f} GOP.")


PARTS = {"accuracy": accuracy, "spacy": beside_spacy, "full": full, "copies": copies, "rate": rate}

if __name__ == "__main__":
    arguments = parser(__doc__, [])
    arguments.add_argument("--parts", default=",".join(PARTS))
    arguments.add_argument("--old", type=Path, help="a checkout of release 0.1.0")
    arguments.add_argument("--notes", default="cases/pool,cases/test", help="the files to time")
    options = arguments.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    for part in options.parts.split(","):
        PARTS[part]()
