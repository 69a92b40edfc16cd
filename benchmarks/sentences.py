"""Sentence splitters side by side.

    python benchmarks/sentences.py CORPORA [--split pool|test]

CORPORA holds folders with `pool.jsonl` and `test.jsonl`, one sentence a row. The libraries are
not dependencies: `pip install pysbd syntok blingfire sentencex PyRuSH`. Missing ones are left out.
"""

import argparse
import json
import re
import time
from collections import defaultdict
from itertools import accumulate
from pathlib import Path

from alner_tui.text.sentences import split_sentences

NOTES = Path(__file__).parent.parent / "sample_data"
SENTENCES_A_CORPUS = 1_000

# A bar marks each boundary.
CASES = [
    "She was admitted from clinic last week and was found to have acute renal\nfailure.| It eased.",
    "Found to have acute renal\nfailure.",
    "Seen by Dr. Lee today.| He agrees.",
    "Give metoprolol 25 mg p.o. b.i.d. for a week.| Then stop.",
    "Take 0.5 mg at night.| Call if dizzy.",
    "Medications:|\n1. aspirin 81 mg daily|\n2. warfarin 5 mg p.o. q.h.s.|\n3. senna",
    "HPI:|\r\n\r\nfever",
    "Home meds:|\nlisinopril 10 mg daily|\nmetformin 500 mg twice a day",
    "Plan:|\n- hold heparin|\n- repeat platelets",
    "Cultures grew E. coli and S. aureus.| Started cefazolin.",
    "pt afebrile.| denies pain.| tolerating diet.",
    "Continue lasix 40 mg p.o. b.i.d.| She will follow up with Dr. [**Name**] on Monday.",
]


def ours():
    return lambda text: [text[start:end] for start, end, _ in split_sentences(text)]


def pysbd():
    from pysbd import Segmenter

    return Segmenter(language="en", clean=False).segment


def syntok():
    from syntok.segmenter import analyze

    def split(text):
        starts = [sentence[0].offset for paragraph in analyze(text) for sentence in paragraph]
        return [text[a:b] for a, b in zip(starts, [*starts[1:], len(text)], strict=True)]

    return split


def blingfire():
    from blingfire import text_to_sentences

    return lambda text: text_to_sentences(text).split("\n")


def sentencex():
    from sentencex import segment

    return lambda text: segment("en", text)


def pyrush():
    import PyRuSH
    from loguru import logger

    logger.remove()
    rush = PyRuSH.RuSH(str(next(Path(PyRuSH.__file__).parent.parent.rglob("rush_rules.tsv"))))

    def split(text):
        starts = [0, *(span.begin for span in rush.segToSentenceSpans(text)[1:])]
        return [text[a:b] for a, b in zip(starts, [*starts[1:], len(text)], strict=True)]

    return split


def ink(text):
    """Places are counted in visible characters, as libraries differ in the space they keep."""
    return len("".join(text.split()))


def boundaries(sentences):
    ends = list(accumulate(map(ink, sentences)))
    return set(ends) - {0, *ends[-1:]}


def rebuilt(path):
    """Each document's sentences, joined. One with no final stop ends a paragraph."""
    documents = defaultdict(list)
    for line in path.read_text("utf-8").splitlines():
        row = json.loads(line)
        documents[row["doc"]].append((row["id"], " ".join(row["text"].split())))
    count = 0
    for rows in documents.values():
        rows.sort(key=lambda row: [int(number) for number in re.findall(r"\d+", row[0])])
        sentences = [text for _, text in rows[:60]]
        if len(sentences) > 1 and (count := count + len(sentences)) <= SENTENCES_A_CORPUS:
            text = "".join(s + (" " if s[-1] in ".!?" else "\n\n") for s in sentences)
            yield text, boundaries(sentences)


def wrapped(text):
    return re.sub(r"(?m)(?=.{73})(.{1,72}) ", "\\1\n", text)


def boundary_f1(split, documents):
    pairs = [(boundaries(split(text)), gold) for text, gold in documents]
    return 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)


def measure_notes(split):
    """Spans cut, list items run into the line before, and thousands of characters a second."""
    cut = spans = joined = items = size = seconds = 0
    for path in NOTES.rglob("*.txt"):
        text, began = path.read_text("utf-8"), time.process_time()
        found = boundaries(split(text))
        size, seconds = size + len(text), seconds + time.process_time() - began
        for line in path.with_suffix(".ann").read_text("utf-8").splitlines():
            offsets = re.findall(r"\d+", line.split("\t")[1])
            start, end = ink(text[: int(offsets[0])]), ink(text[: int(offsets[-1])])
            spans, cut = spans + 1, cut + any(start < place < end for place in found)
        for item in re.finditer(r"\n *(?:\d{1,2}[.)]|[-*#]) ", text):
            items, joined = items + 1, joined + (ink(text[: item.start()]) not in found)
    return [f"{cut} of {spans:,}", f"{joined} of {items}", f"{size / seconds / 1000:,.0f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--split", default="test")
    options = parser.parse_args()
    paths = sorted(options.corpora.glob(f"*/{options.split}.jsonl"))
    corpora = {path.parent.name: list(rebuilt(path)) for path in paths}
    print("splitter | cases", *corpora, "spans cut | items joined | k characters/s", sep=" | ")
    for make in (ours, pysbd, syntok, blingfire, sentencex, pyrush):
        try:
            split = make()
        except ImportError:
            continue
        right = sum(
            boundaries(split(case.replace("|", ""))) == boundaries(case.split("|"))
            for case in CASES
        )
        scores = [
            f"{boundary_f1(split, documents):.3f} / "
            f"{boundary_f1(split, [(wrapped(text), gold) for text, gold in documents]):.3f}"
            for documents in corpora.values()
        ]
        print(make.__name__, f"{right} of {len(CASES)}", *scores, *measure_notes(split), sep=" | ")


if __name__ == "__main__":
    main()
