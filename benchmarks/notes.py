"""Sentences and sections of real notes, as they are and in each rewriting.

    python -m benchmarks.notes CORPORA

CORPORA holds `visits/notes.jsonl` and `negex/cases.jsonl`.
"""

import argparse
import json
import re
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path

from alner_tui.text.sentences import split_sentences
from benchmarks.rewritings import FORMS


def read(note, form):
    """The words that open a sentence, and each word's section."""
    text, places = form.write(note)
    segments = split_sentences(text)
    starts = [segment.start for segment in segments]
    owners = [bisect_right(starts, end - 1) - 1 for _, end in places]
    openers = {n for n in range(1, len(owners)) if owners[n] != owners[n - 1]}
    return openers, [segments[owner].section.casefold() for owner in owners]


def f1(pairs):
    return 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)


def negex_notes(rows):
    """Ten sentences a note, two a line, with the words that open a sentence or lie in a finding."""
    findings = {}
    for row in rows:
        findings.setdefault(row["text"], []).extend(row["spans"])
    texts = [text for text in findings if text.endswith(".")]
    for first in range(0, len(texts), 10):
        own = texts[first : first + 10]
        bases = list(accumulate((len(text.split()) for text in own), initial=0))
        inside = [
            {
                base + n
                for n, word in enumerate(re.finditer(r"\S+", text))
                if span["start"] < word.start() < span["end"]
            }
            for base, text in zip(bases, own, strict=False)
            for span in findings[text]
        ]
        note = "".join(text + " \n"[n % 2] for n, text in enumerate(own))
        yield note.strip(), set(bases[1:-1]), inside


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    folder = parser.parse_args().corpora
    visits, negex = (
        [json.loads(line) for line in (folder / name).read_bytes().splitlines()]
        for name in ("visits/notes.jsonl", "negex/cases.jsonl")
    )
    plain = [read(row["text"], FORMS["plain"]) for row in visits]
    notes = list(negex_notes(negex))
    print("form | visits: boundary F1 | words in the same section", end=" | ")
    print("negex: boundaries found | further cuts | of them within a section | findings cut")
    for name, form in FORMS.items():
        pairs = list(zip(plain, (read(row["text"], form) for row in visits), strict=True))
        same = [x == y for a, b in pairs for x, y in zip(a[1], b[1], strict=True)]
        found = [(*read(note, form), gold, inside) for note, gold, inside in notes]
        hits = [n in openers for openers, _, gold, _ in found for n in gold]
        further = [own[n] == own[n - 1] for openers, own, gold, _ in found for n in openers - gold]
        cut = [bool(openers & words) for openers, *_, inside in found for words in inside]
        print(
            name,
            f"{f1([(a[0], b[0]) for a, b in pairs]):.3f}",
            f"{sum(same) / len(same):.1%}",
            f"{sum(hits)} of {len(hits)}",
            len(further),
            sum(further),
            f"{sum(cut)} of {len(cut):,}",
            sep=" | ",
        )


if __name__ == "__main__":
    main()
