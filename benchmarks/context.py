"""Context rules on the NegEx test kit, beside medspaCy's ConText.

    python -m benchmarks.context --peer PYTHON_WITH_MEDSPACY

A hash of each sentence splits the kit in two. The cues were revised with one half in view, and the
other is the one to report. The time is that of all rows, from text to attributes, once loaded.
"""

import argparse
import json
import subprocess
import time
from pathlib import Path
from zlib import crc32

from alner_tui import api
from benchmarks.corpora import CORPORA, print_table

KIT = CORPORA / "negex" / "cases.jsonl"
SCORED = ("negated", "historical", "hypothetical")


def own(rows):
    api.context("No rash.", [(3, 7)])
    began = time.process_time()
    found = [api.context(r["text"], [(s["start"], s["end"]) for s in r["spans"]]) for r in rows]
    return found, time.process_time() - began


def peer(python):
    side = Path(__file__).parent / "sides" / "medspacy_context.py"
    return json.loads(subprocess.run([python, side, KIT], stdout=subprocess.PIPE).stdout)


def f1(rows, found, name, half):
    pairs = [
        (bool(span.get("attributes", {}).get(name)), bool(said.get(name)))
        for row, answers in zip(rows, found, strict=True)
        for span, said in zip(row["spans"], answers, strict=True)
        if crc32(row["text"].encode()) % 2 == half
    ]
    return 2 * sum(map(all, pairs)) / sum(map(sum, pairs))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", help="a Python that has medspaCy")
    python = parser.parse_args().peer
    rows = list(map(json.loads, KIT.read_text("utf-8").splitlines()))
    sides = {"alner": own(rows)} | ({"medspaCy": peer(python)} if python else {})
    for half, title in enumerate(("The half in view", "The other half")):
        table = [
            [side, *(f"{f1(rows, found, n, half):.3f}" for n in SCORED), f"{len(rows) / took:,.0f}"]
            for side, (found, took) in sides.items()
        ]
        print_table(title, ["F1", *SCORED, "Rows a second"], table)


if __name__ == "__main__":
    main()
