"""spaCy's default NER, from scratch.

python spacy_ner.py train LABELLED.jsonl MODEL
python spacy_ner.py predict MODEL TEXT.jsonl OUTPUT.jsonl
"""

import json
import random
import sys
from pathlib import Path

import spacy
from spacy.training import Example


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


def predict(folder, source, target):
    with source.open(encoding="utf-8") as lines, target.open("w", encoding="utf-8") as file:
        rows = ((row["text"], row) for row in map(json.loads, lines))
        for doc, row in spacy.load(folder).pipe(rows, as_tuples=True, batch_size=256):
            spans = [
                {"start": e.start_char, "end": e.end_char, "label": e.label_} for e in doc.ents
            ]
            print(json.dumps(row | {"spans": spans}), file=file)


{"train": train, "predict": predict}[sys.argv[1]](*map(Path, sys.argv[2:]))
