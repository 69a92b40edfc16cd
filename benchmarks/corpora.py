"""What the benchmarks share: a project from a corpus folder, its runs, and Markdown tables.

A corpus folder holds `pool.jsonl` and `test.jsonl`, one sentence a row.
"""

import argparse
import json
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from alner_tui.analysis import phrases
from alner_tui.analysis.results import load_results
from alner_tui.formats.reading import read_documents
from alner_tui.store import Project
from alner_tui.store.importing import import_documents
from alner_tui.text import Example, Sentence, Span
from alner_tui.text.sentences import SentenceMode
from alner_tui.workflows.provenance import short_hash
from alner_tui.workflows.simulate import simulate

WORK = Path(__file__).parent / "work"
_BESIDE_CHECKOUT = Path(__file__).parent.parent.parent / "shared" / "corpora"
CORPORA = _BESIDE_CHECKOUT if _BESIDE_CHECKOUT.is_dir() else Path(__file__).parent / "data"


class Corpus(NamedTuple):
    folder: Path
    rare: str = ""  # Left empty, they are found from the labels.
    batch: str = "2500t"

    @property
    def name(self):
        return self.folder.resolve().name

    @property
    def sentence_mode(self):
        """A row of `cases` is a whole note; in the other corpora it is a sentence."""
        return SentenceMode.AUTO if self.name == "cases" else SentenceMode.RECORD

    @property
    def settings(self):
        return {"rare": self.rare, "initial": "3000t", "batch": self.batch, "rounds": 4}


KNOWN = {
    "phee": ("Dosage,Duration,Frequency,Route", "1500t"),
    "cdr-rare": ("ADE", "2500t"),
    "chia": ("Device,Multiplier,Negation", "2500t"),
    "cases": ("ADE", "2500t"),
    "tac": ("Animal,DrugClass,Factor,Negation,Severity", "2500t"),
}


def corpus(name, root=CORPORA):
    """One of the known corpora under `root`, or any corpus folder."""
    folder = root / name if (root / name).is_dir() else Path(name)
    if not (folder / "pool.jsonl").is_file():
        remedy = "docs/benchmarks/README.md says how to get the corpora."
        sys.exit(f"Neither {root / name} nor {name} holds pool.jsonl. {remedy}")
    return Corpus(folder, *KNOWN.get(folder.resolve().name, ()))


def read_examples(path):
    rows = enumerate(map(json.loads, path.read_text("utf-8").splitlines()))
    return [
        Example(
            Sentence(n, row["text"], group=row.get("doc", row["id"])),
            tuple(Span(**span) for span in row["spans"]),
        )
        for n, row in rows
    ]


def parser(description, default_corpora):
    found = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    found.add_argument("corpus", nargs="*", default=default_corpora, help="names, or folders")
    found.add_argument("--corpora", type=Path, default=CORPORA, help="where the named ones are")
    found.add_argument("--work", type=Path, default=WORK, help="where the projects are kept")
    found.add_argument("--tables-only", action="store_true", help="print what has finished")
    return found


def open_project(source, root):
    """The corpus as a project, made on first use. A cut-off import is begun again."""
    done = root / ".imported"
    if not done.exists():
        if (root / "project.db").exists():
            shutil.rmtree(root)
        project = Project.create(root)
        for name, split in (("pool", "train"), ("test", "test")):
            documents = read_documents([source.folder / f"{name}.jsonl"])
            import_documents(project, documents, split, source.sentence_mode)
        done.touch()
    return Project(root)


class Study:
    """The runs of one corpus under one set of settings, in a project of their own.

    A finished run is kept even if alner's source has changed since; delete the folder to redo it.
    """

    def __init__(self, source, work, **overrides):
        self.source, self.overrides = source, source.settings | overrides
        self.root = work / f"{source.name}-{short_hash(self.overrides)}"

    @property
    def project(self):
        return open_project(self.source, self.root)

    def finished(self, strategies=None, seeds=None):
        """The newest finished run of each strategy and seed."""
        results = load_results(self.project) if (self.root / ".imported").exists() else []
        newest = {(r.run.seed, r.run.strategy): r for r in results if r.run.status == "finished"}
        return [
            result
            for (seed, strategy), result in sorted(newest.items())
            if (not strategies or strategy in strategies) and (not seeds or seed in seeds)
        ]

    def play(self, strategies, seeds, own_strategies=None):
        for seed in seeds:
            done = {result.run.strategy for result in self.finished(seeds=[seed])}
            if left := [name for name in strategies if name not in done]:
                print(f"{self.root.name}, seed {seed}: {', '.join(left)}", file=sys.stderr)
                project = self.project
                flags = self.overrides | {"strategy": left, "seeds": [seed]}
                simulate(project, project.settings(flags), own_strategies=own_strategies)


def numbers(text):
    return [int(number) for number in text.split(",")]


def spread(estimate, spec=".3f"):
    return phrases.spread(estimate.mean, estimate.margin, spec) if estimate else phrases.NOTHING


def print_table(title, header, rows):
    if rows := list(rows):
        print(f"\n#### {title}\n")
        for row in (header, ["---"] * len(header), *rows):
            print("|", " | ".join(map(str, row)), "|", flush=True)
