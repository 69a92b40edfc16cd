"""A lexicon of a million terms: the time to add it, to load it again, and to match with it.

    python benchmarks/lexicon.py [SENTENCES.jsonl] [--terms N]

The terms are one to five words long. Half of their words come from the sentences (by default, those
of sample_data), so that many partial matches have to be followed up; the rest are made up.
A third of the sentences' vocabulary are terms by themselves.
"""

import argparse
import json
import random
import string
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from alner_tui.store import Project
from alner_tui.store.lexicons import project_lexicon
from alner_tui.text import Sentence
from alner_tui.text.sentences import split_sentences

SENTENCES = 50_000
LOAD = """import sys, pathlib, alner_tui.store.lexicons as store, alner_tui.text as text
project = store.Project(pathlib.Path(sys.argv[1]))
store.project_lexicon(project, project.settings()).match([text.Sentence(0, "a rash")])"""


def read_texts(path):
    if path:
        return [json.loads(line)["text"] for line in path.read_text("utf-8").splitlines()]
    notes = sorted((Path(__file__).parent.parent / "sample_data").rglob("*.txt"))
    texts = [note.read_text("utf-8") for note in notes]
    return [text[start:end] for text in texts for start, end, _ in split_sentences(text)]


def make_terms(texts, count):
    rng, terms = random.Random(0), set()
    real = sorted({word.lower() for text in texts for word in text.split() if word.isalpha()})
    made_up = ["".join(rng.choices(string.ascii_lowercase, k=9)) for _ in range(count // 3)]
    alone = rng.sample(real, len(real) // 3)
    while len(terms) < count:
        length = rng.randint(1, 5)
        sources = (real, made_up) if length > 1 else (alone, made_up)
        terms.add(" ".join(rng.choice(rng.choice(sources)) for _ in range(length)))
    return sorted(terms)


@contextmanager
def timed(name, sentences=0):
    began = time.perf_counter()
    yield
    seconds = time.perf_counter() - began
    figure = f"{sentences / seconds:,.0f} sentences a second" if sentences else f"{seconds:.2f} s"
    print(f"{name}: {figure}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path, nargs="?")
    parser.add_argument("--terms", type=int, default=1_000_000)
    options = parser.parse_args()
    texts = read_texts(options.sentences)
    with TemporaryDirectory() as folder:
        project, file = Project.create(Path(folder, "project"), ["ADE"]), Path(folder, "ADE.txt")
        file.write_text("\n".join(make_terms(texts, options.terms)), "utf-8")
        add = [sys.executable, "-m", "alner_tui", "lexicon", "add", "-p", project.root, file]
        with timed("alner lexicon add"):
            subprocess.run(add, check=True)
        with timed("start Python, load it and match once"):
            subprocess.run([sys.executable, "-c", LOAD, project.root], check=True)
        lexicon = project_lexicon(project, project.settings())
        project.db.close()
    for name, find in (("match", lexicon.match), ("MWOM", lexicon.mwom)):
        sentences = [Sentence(0, text) for text in islice(cycle(texts), SENTENCES)]
        with timed(f"{name}, tokenizing included", SENTENCES):
            found = find(sentences)
        words = sum(len(sentence.words) for sentence in sentences)
        print(f"  {sum(map(len, found)) / SENTENCES:.1f} matches in {words / SENTENCES:.0f} words")


if __name__ == "__main__":
    main()
