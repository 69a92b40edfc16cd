"""spaCy's default NER, from scratch.

python spacy_ner.py train LABELLED.jsonl MODEL
python spacy_ner.py predict MODEL TEXT.jsonl OUTPUT.jsonl
"""

import json
import random
import sys
from functools import cache, partial
from itertools import batched
from multiprocessing import Pool
from pathlib import Path

import spacy
from spacy.training import Example

load = cache(spacy.load)


def train(source, folder):
    spacy.util.fix_random_seed(0)
    nlp, examples = spacy.blank("en"), []
    nlp.add_pipe("ner")
    for row in map(json.loads, source.read_text("utf-8").splitlines()):
        gold = nlp.make_doc(row["text"])
        spans = (
            gold.char_span(s["start"], s["end"], s["label"], alignment_mode="expand")
            for s in row["spans"]
        )
        gold.ents = spacy.util.filter_spans(spans)
        examples.append(Example(nlp.make_doc(row["text"]), gold))
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(12):
        random.shuffle(examples)
        for batch in spacy.util.minibatch(examples, 8):
            nlp.update(batch, drop=0.2, sgd=optimizer)
    nlp.to_disk(folder)


def marked(folder, lines):
    rows = ((row["text"], row) for row in map(json.loads, lines))
    found = []
    for doc, row in load(folder).pipe(rows, as_tuples=True, batch_size=32):
        spans = [{"start": e.start_char, "end": e.end_char, "label": e.label_} for e in doc.ents]
        found.append(json.dumps(row | {"spans": spans}) + "\n")
    return "".join(found)


def predict(folder, source, target):
    """Two processes that pass only lines, which costs less than `n_process` with its documents."""
    with source.open(encoding="utf-8") as lines, Pool(2) as pool:
        found = pool.imap(partial(marked, folder), batched(lines, 128, strict=False))
        target.write_text("".join(found), "utf-8")


if __name__ == "__main__":
    {"train": train, "predict": predict}[sys.argv[1]](*map(Path, sys.argv[2:]))
