"""What the search index adds to an import, and how quickly a search answers.

python -m benchmarks.labelling_search NOTES.jsonl [--sentences 1000000] [--keep FOLDER]

The notes' sentences are dealt into new notes under headings, each with a number that makes it
distinct. A folder that was kept is searched again without a new import.
"""

import argparse
import json
import random
import re
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

from alner_tui.formats.reading import read_documents
from alner_tui.labelling.search import Search
from alner_tui.labelling.task_maker import TaskMaker
from alner_tui.store import Project
from alner_tui.store.importing import import_documents
from alner_tui.store.search_index import SearchIndex, update_index
from alner_tui.store.sentences import sentences_by_id
from alner_tui.text.sentences import SentenceMode

HEADINGS = ("History", "Hospital Course", "Plan")
QUERIES = (
    "warfarin",
    "patient",
    "zorbitol",
    '"acute renal failure"',
    '"the patient was"',
    '"of was"',
    "hepat*",
    "in*",
    "th*",
    "rash OR pruritus OR urticaria",
    "(induced OR toxicity) NOT no",
    "fever section:plan",
    "the NOT section:plan",
    "fever type:ADE",
    "note-50000",
    "pain patient:p123*",
)


def write_notes(source, path, count):
    texts = (json.loads(line)["text"] for line in source.read_text("utf-8").splitlines())
    sentences = [own.rstrip(".") for text in texts for own in re.split(r"(?<=\.) (?=[A-Z])", text)]
    rng = random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        for n in range(count // 12):
            text = "\n\n".join(
                f"{heading}:\n" + " ".join(f"{own} ({n})." for own in rng.sample(sentences, 4))
                for heading in HEADINGS
            )
            file.write(json.dumps({"id": f"note-{n}", "doc": f"p{n // 4}", "text": text}) + "\n")


def timed(work):
    began, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - began, time.process_time() - cpu


def build(folder, source, count):
    project, path = Project.create(folder, ["ADE"]), folder / "notes.jsonl"
    write_notes(source, path, count)
    notes = read_documents([path])
    importing = timed(lambda: import_documents(project, notes, "train", SentenceMode.AUTO))
    indexing = timed(lambda: update_index(project))
    for clock, first, second in zip(("elapsed", "of CPU"), importing, indexing, strict=True):
        print(f"Import {first:.0f} s, index {second:.0f} s {clock}: {second / first:.0%} more")


def search(project):
    tasks = TaskMaker(project, project.settings(), "script")
    with closing(SearchIndex(project)) as index:
        finder, size = Search(tasks, index), index.last_sentence
        print(f"{size:,} sentences; the first of five searches, and their median")
        work = {query: partial(finder.find, query) for query in QUERIES}
        for sentence in sentences_by_id(project, random.Random(0).sample(range(size), 4)).values():
            work[f"more like one of {len(sentence.words)} words"] = partial(finder.like, sentence)
        for name, one in work.items():
            times = [1000 * timed(one)[0] for _ in range(5)]
            print(f"{name:36}{times[0]:5.0f} ms{median(times):5.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notes", type=Path)
    parser.add_argument("--sentences", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="Make the project in this folder.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        if not (folder / "project.db").exists():
            build(folder, options.notes, options.sentences)
        search(Project(folder))


if __name__ == "__main__":
    main()
