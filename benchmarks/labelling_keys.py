"""Keys a span, when a script types a corpus's gold spans through the real screen.

python -m benchmarks.labelling_keys CORPUS.jsonl [--learner features] [--sentences 300]
"""

import argparse
import asyncio
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from alner_tui.store import Project
from alner_tui.text import Span
from alner_tui.tui.labeller import open_labeller
from benchmarks.labelling_typist import count_keys, keys_for


class Typed(NamedTuple):
    document: str
    keys: list[str]
    unaided: int  # The keys that it would have taken with no suggestions.
    spans: int
    had_suggestions: bool


def alner(*arguments):
    subprocess.run([sys.executable, "-m", "alner_tui", *map(str, arguments)], check=True)


def read_gold(path):
    rows = map(json.loads, path.read_text("utf-8").splitlines())
    return {
        row["id"]: {Span(s["start"], s["end"], s["label"]) for s in row["spans"]}
        for row in rows
        if "spans" in row
    }


async def let_the_model_catch_up(app):
    """A script is far quicker than a person, who gives the model minutes for ten sentences."""
    quiet = 0
    while quiet < 8:
        await asyncio.sleep(0.25)
        assert not app.engine.problem, app.engine.problem
        quiet = quiet + 1 if app.session.tasks.feed.phase == "waiting for labels" else 0


async def type_gold(app, gold, sentences):
    typed, session = [], app.session
    async with app.run_test(size=(80, 24)) as pilot:
        while len(typed) < sentences and (visit := session.visit):
            sentence, keys = visit.task.sentence, []
            spans = {span.shifted(-sentence.start) for span in gold[sentence.document]}
            types, helped = session.tasks.ledger.types.names, visit.task.are_suggestions
            for key in keys_for(visit.editor, spans, types):
                keys.append(key)
                await pilot.press(key)
            unaided = count_keys(sentence, (), spans, types)
            typed.append(Typed(sentence.document, keys, unaided, len(spans), helped))
            if len(typed) % 10 == 0:
                await let_the_model_catch_up(app)
    return typed


def report(name, typed):
    keys, spans = [key for one in typed for key in one.keys], sum(one.spans for one in typed)
    shifted = sum(key.isupper() or key == "<" for key in keys)
    print(
        f"{name:36}{len(typed):4} sentences  {len(keys) / spans:.2f} keys a span"
        f"  ({(len(keys) + shifted) / spans:.2f} counting Shift;"
        f" {sum(one.unaided for one in typed) / spans:.2f} unaided)"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--learner")
    parser.add_argument("--sentences", type=int, default=300)
    parser.add_argument("--keep", type=Path, help="Make the project in this folder.")
    options = parser.parse_args()
    gold = read_gold(options.corpus)
    types = sorted({span.label for spans in gold.values() for span in spans})
    with tempfile.TemporaryDirectory() as scratch:
        folder, export = options.keep or Path(scratch, "project"), Path(scratch, "export.jsonl")
        alner("init", folder, "--labels", ",".join(types))
        alner("import", "-p", folder, options.corpus, "--text-only", "--sentences", "record")
        with open_labeller(Project(folder), "script", {"learner": options.learner}) as app:
            typed = asyncio.run(type_gold(app, gold, options.sentences))
        alner("export", "annotations", "-p", folder, "--format", "jsonl", "-o", export)
        is_gold = read_gold(export) == {one.document: gold[one.document] for one in typed}
    print(f"Export equal to the gold: {is_gold}")
    print(f"Models trained: {app.session.tasks.feed.latest.number}")
    helped = [one for one in typed if one.had_suggestions]
    report("Without suggestions (held out)", [one for one in typed if not one.had_suggestions])
    for part in range(4):
        own = helped[part * len(helped) // 4 : (part + 1) * len(helped) // 4]
        report(f"With suggestions, quarter {part + 1}", own)
    report("With suggestions, the last hundred", helped[-100:])
    sys.exit(not is_gold)


if __name__ == "__main__":
    main()
