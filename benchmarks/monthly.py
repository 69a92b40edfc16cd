"""A year of monthly imports of an overlapping export, in which 1% of the notes were amended.

    python -m benchmarks.monthly NOTES.jsonl [--notes 20000] [--new 1000]

The notes are made of NOTES' sentences. Each export drops the `--new` oldest and adds as many.
"""

import argparse
import csv
import json
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.importing import cpu_time


def timed(title, *arguments):
    began, cpu = time.monotonic(), cpu_time()
    command = [sys.executable, "-m", "alner_tui", *map(str, arguments)]
    said = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if said.returncode:
        sys.exit(said.stderr)
    took = f"{time.monotonic() - began:.1f} s ({cpu_time() - cpu:.1f} s of CPU)"
    print(title, took, said.stdout.splitlines()[0], sep=" | ", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--notes", type=int, default=20_000)
    parser.add_argument("--new", type=int, default=1_000)
    given, rng, notes = parser.parse_args(), random.Random(0), {}
    texts = (json.loads(line)["text"] for line in given.source.read_bytes().splitlines())
    sentences = [own.rstrip(".") + "." for text in texts for own in text.split(". ")]
    with TemporaryDirectory() as folder:
        project, export = Path(folder, "project"), Path(folder, "export.csv")
        timed("init", "init", project, "--labels", "Drug,ADE")
        for month in range(12):
            window = range(month * given.new, month * given.new + given.notes)
            for number in rng.sample(window[: -given.new], given.notes // 100 if month else 0):
                notes[number][rng.randrange(10)] = rng.choice(sentences)
            notes |= {n: rng.sample(sentences, 10) for n in window if n not in notes}
            with export.open("w", encoding="utf-8", newline="") as file:
                rows = ((n, f"p{n // 4}", f"ward {n % 9}", " ".join(notes[n])) for n in window)
                csv.writer(file).writerows([("note_id", "patient_id", "ward", "text"), *rows])
            timed(f"month {month + 1}", "import", "-p", project, export, "--columns", "ward")
        timed("undo", "imports", "undo", "-p", project, 12)
        timed("remove", "remove", "-p", project, "--patient", "p7", "--yes")
        timed("backup", "backup", "-p", project, "-o", Path(folder, "backup.zip"))
        timed("check", "check", "-p", project)
        print(f"project.db: {(project / 'project.db').stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
