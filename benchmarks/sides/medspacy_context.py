"""medspaCy's default pipeline on the rows of a file. It prints the attributes and the seconds."""

import json
import sys
import time
from pathlib import Path

import medspacy
from loguru import logger
from spacy.util import filter_spans

NAMES = ("negated", "historical", "hypothetical")


def attributes(nlp, row):
    doc = nlp(row["text"], disable=["medspacy_context"])
    spans = [
        doc.char_span(s["start"], s["end"], "X", alignment_mode="expand") for s in row["spans"]
    ]
    doc.ents = filter_spans(spans)
    nlp.get_pipe("medspacy_context")(doc)
    return [{name: getattr(span._, f"is_{name}") for name in NAMES} for span in spans]


if __name__ == "__main__":
    logger.remove()  # Its sentence splitter logs each token, which would slow it.
    nlp = medspacy.load()
    rows = list(map(json.loads, Path(sys.argv[1]).read_text("utf-8").splitlines()))
    attributes(nlp, rows[0])
    began = time.process_time()
    found = [attributes(nlp, row) for row in rows]
    print(json.dumps([found, time.process_time() - began]))
