"""Remake every table of docs/benchmarks.

    python -m benchmarks [PAGE...] [--list | --download]

It downloads `phee` and `cases` if they are missing, and passes over a command that needs another
corpus which is missing. Each command's output is kept in benchmarks/work/tables, so the same
command resumes. Delete benchmarks/work to start again.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from alner_tui.workflows.dataset import DATASETS
from benchmarks.corpora import CORPORA, WORK

# Each page's commands: a module with its arguments, and the corpora that it needs.
# A word that begins with @ is a path in the folder of corpora.
TABLES = {
    "rare-events": [
        ("cases --stops 100", "cases"),
        ("review", "cases"),
        ("review_terminal speed", "cases"),
        ("review_terminal kills", "cases"),
        ("starter_model --parts rounds,without", "cases"),
        ("starter_model --parts transfer,effort", "cases-extra phee tac chia cdr-rare ncbi"),
    ],
    "selection": [("rare_first", "phee cdr-rare tac")],
    "labelling": [
        ("labelling_keys @phee/pool.jsonl --no-starter --sentences 125", "phee"),
        ("labelling_keys @cases/pool.jsonl --notes --sentences 81", "cases"),
        ("labelling_terminal speed @phee/pool.jsonl", "phee"),
        ("labelling_terminal speed @cases/pool.jsonl --notes", "cases"),
        ("labelling_terminal kills @phee/pool.jsonl --times 25", "phee"),
        (
            "labelling_terminal kills @cases/pool.jsonl --times 25 --notes",
            "cases",
        ),
        ("labelling_search @cases/pool.jsonl", "cases"),
        ("labelling_doubts @phee", "phee"),
        ("labelling_doubts @chia @tac", "chia tac"),
    ],
    "estimates": [
        ("intervals @.", "phee cdr-rare"),
        ("checks @cases/pool.jsonl", "cases"),
        ("labelling_progress stopping @phee @cdr-rare", "phee cdr-rare"),
    ],
    "text": [
        ("context", "negex"),
        ("notes @.", "visits negex"),
        ("sentences @.", "phee cdr-rare tac"),
    ],
    "speed": [
        ("throughput", "phee cases"),
        ("speed", "phee"),
        ("predict @phee", "phee"),
        ("scale", "phee"),
        ("importing", ""),
        ("dashboard", ""),
        ("lexicon @phee/pool.jsonl", "phee"),
        ("monthly @cases/pool.jsonl", "cases"),
    ],
    "warehouse": [("warehouse @cases/test.jsonl", "cases")],
    "papers": [
        ("paper1 phee", "phee"),
        ("paper1 cdr-rare tac --parts features", "cdr-rare tac"),
        ("paper2", "phee"),
        ("features --iterations 36,38,40,42,44,100", "phee"),
    ],
}


def download_missing(names):
    for name in names:
        if not (CORPORA / name).is_dir():
            download(name)


def download(name):
    """A corpus of `alner dataset`, as the pool.jsonl and test.jsonl that the benchmarks read."""
    alner = [sys.executable, "-m", "alner_tui"]
    CORPORA.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=CORPORA) as scratch:
        project, files = Path(scratch, "project"), Path(scratch, name)
        subprocess.run([*alner, "dataset", name, project], check=True)
        files.mkdir()
        for split, file in (("train", "pool.jsonl"), ("test", "test.jsonl")):
            flags = ["-p", project, "--split", split, "-o", files / file]
            subprocess.run([*alner, "export", "annotations", *flags], check=True)
        files.rename(CORPORA / name)


def remake(page, command, corpora):
    """Run one command, unless it has run before. Gives what became of it."""
    output = WORK / "tables" / page / (re.sub(r"\W+", "-", command) + ".md")
    if output.exists():
        return f"kept in {output}"
    names = corpora.split()
    if lacking := [n for n in names if n not in DATASETS and not (CORPORA / n).is_dir()]:
        return f"passed over, as {CORPORA} lacks {', '.join(lacking)}"
    download_missing(names)
    module, *arguments = (CORPORA / w[1:] if w[0] == "@" else w for w in command.split())
    run = [sys.executable, "-m", f"benchmarks.{module}", *arguments]
    tables = subprocess.run(run, stdout=subprocess.PIPE, check=True).stdout
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_bytes(tables)
    return f"written to {output}"


def main(words=None):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pages", nargs="*", choices=TABLES, help="by default, all")
    parser.add_argument("--list", action="store_true", help="print the commands, and run none")
    parser.add_argument("--download", action="store_true", help="only fetch phee and cases")
    options, failures = parser.parse_args(words), 0
    if options.download:
        return download_missing(DATASETS)
    for page in options.pages or TABLES:
        for command, corpora in TABLES[page]:
            print("python -m benchmarks." + command.replace("@", f"{CORPORA}/"), flush=True)
            try:
                if not options.list:
                    print(f"  {remake(page, command, corpora)}", flush=True)
            except subprocess.CalledProcessError:
                print("  failed; the reason is above", flush=True)
                failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
