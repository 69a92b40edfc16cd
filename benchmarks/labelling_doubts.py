"""How many slips the first tenth of `alner doubts` holds, beside cleanlab's ranking.

python -m benchmarks.labelling_doubts CORPUS_FOLDER... [--seeds 3] [--cleanlab PYTHON]

The pool is shuffled. Its first thousand sentences were used for tuning, and the next thousand are
measured. PYTHON is an interpreter that has cleanlab, which is given the same probabilities.
"""

import argparse
import json
import random
import subprocess
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from alner_tui.store import Project
from alner_tui.store.importing import import_documents
from alner_tui.store.sentences import sentences_by_id
from alner_tui.text import Document, Span, Stretch
from alner_tui.text.sentences import SentenceMode
from alner_tui.text.tokens import tokenize
from alner_tui.workflows import doubts

SIZE, SLIPS = 1_000, 50
CLEANLAB = """
import json, sys, numpy as np
from cleanlab.token_classification.rank import get_label_quality_scores as score
tags, chances = json.load(sys.stdin)
chances = [np.array(own) for own in chances]
print(json.dumps([
    np.argsort(score(tags, chances, token_score_method=token, sentence_score_method=whole)[0],
               kind="stable").tolist()
    for token in ("self_confidence", "normalized_margin", "confidence_weighted_entropy")
    for whole in ("min", "softmin")
]))
"""


def read(folder, tuning):
    rows = list(map(json.loads, (folder / "pool.jsonl").read_text("utf-8").splitlines()))
    random.Random(0).shuffle(rows)
    return [
        Document(
            row["id"],
            row["text"],
            tuple(Span(s["start"], s["end"], s["label"]) for s in row["spans"]),
            (Stretch(0, len(row["text"])),),
            row["doc"],
        )
        for row in rows[0 if tuning else SIZE :][:SIZE]
    ]


def slipped(document, types, rng):
    """One of its spans is dropped, given another type, or has one end moved by a word."""
    while True:
        span, kind = rng.choice(document.spans), rng.choice(["dropped", "retyped", "shifted"])
        others = [other for other in document.spans if other != span]
        if kind == "dropped":
            return kind, others
        if kind == "retyped":
            label = rng.choice([label for label in types if label != span.label])
            return kind, [*others, replace(span, label=label)]
        ends, side, step = [span.start, span.end], rng.randrange(2), rng.choice([-1, 1])
        if edges := [t[side] for t in tokenize(document.text) if (t[side] - ends[side]) * step > 0]:
            ends[side] = edges[0 if step > 0 else -1]
            moved = Span(*ends, span.label)
            if moved.start < moved.end and not any(map(moved.overlaps, others)):
                return kind, [*others, moved]


def cleanlab_rankings(python, readings):
    """Under each of its six ways to score; the first is its default."""
    given = json.dumps([[r.tags for r in readings], [r.marginals.tolist() for r in readings]])
    done = subprocess.run([python, "-c", CLEANLAB], input=given, text=True, stdout=subprocess.PIPE)
    names = [reading.example.sentence.document for reading in readings]
    return [[names[row] for row in ranking] for ranking in json.loads(done.stdout)]


def measure(folder, seed, options):
    documents, rng, kinds = read(folder, options.tuning), random.Random(seed), {}
    types = sorted({span.label for document in documents for span in document.spans})
    for row in rng.sample([row for row, d in enumerate(documents) if d.spans], SLIPS):
        kinds[documents[row].id], spans = slipped(documents[row], types, rng)
        documents[row] = replace(documents[row], spans=tuple(sorted(spans)))
    with tempfile.TemporaryDirectory() as scratch:
        project = Project.create(Path(scratch))
        import_documents(project, documents, "train", SentenceMode.RECORD)
        began, cpu = time.perf_counter(), time.process_time()
        with patch.object(doubts, "likeliest_slips", wraps=doubts.likeliest_slips) as ranker:
            found = doubts.find_doubts(project, project.settings({"learner": options.learner}))
        took = f"{time.perf_counter() - began:.0f} s ({time.process_time() - cpu:.0f} s of CPU)"
        first = sentences_by_id(project, (doubt.sentence for doubt in found[: SIZE // 10]))
    held = Counter(kinds[s.document] for s in first.values() if s.document in kinds)
    by_kind = ", ".join(f"{held[k]} of {n} {k}" for k, n in sorted(Counter(kinds.values()).items()))
    line = f"{folder.name}, seed {seed}: {held.total() / SLIPS:.0%} ({by_kind}) in {took}"
    if options.cleanlab:
        rankings = cleanlab_rankings(options.cleanlab, ranker.call_args.args[0])
        shares = [len(kinds.keys() & ranking[: SIZE // 10]) / SLIPS for ranking in rankings]
        line += f"; cleanlab {shares[0]:.0%}, and {max(shares):.0%} at best"
    print(line, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--cleanlab", metavar="PYTHON")
    parser.add_argument("--learner")
    parser.add_argument("--tuning", action="store_true", help="Use the first thousand sentences.")
    options = parser.parse_args()
    for folder in options.corpora:
        for seed in range(1, options.seeds + 1):
            measure(folder, seed, options)


if __name__ == "__main__":
    main()
