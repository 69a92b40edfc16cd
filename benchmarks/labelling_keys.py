"""Keys a span, when a script types a corpus's gold spans through the real screen.

python -m benchmarks.labelling_keys CORPUS.jsonl [--learner features] [--sentences 300]

Give --notes if a row is a whole note, and --no-starter if the starter model has seen the corpus.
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
from alner_tui.store.sentences import read_examples
from alner_tui.text import Span
from alner_tui.tui.labeller import open_labeller
from benchmarks.labelling_typist import count_keys, keys_for


class Typed(NamedTuple):
    sentence: int
    gold: set[Span]
    keys: list[str]
    unaided: int  # The keys that it would have taken with no suggestions.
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
            own = (span.clipped(sentence.start, sentence.end) for span in gold[sentence.document])
            spans = {span.shifted(-sentence.start) for span in own if span}
            types, helped = session.tasks.ledger.types.names, visit.task.are_suggestions
            for key in keys_for(visit.editor, spans, types):
                keys.append(key)
                await pilot.press(key)
            unaided = count_keys(sentence, (), spans, types)
            typed.append(Typed(sentence.id, spans, keys, unaided, helped))
            if len(typed) % 10 == 1:  # The first sentence is there before the engine is.
                await let_the_model_catch_up(app)
    return typed


def report(name, typed):
    keys, spans = [key for one in typed for key in one.keys], sum(len(one.gold) for one in typed)
    if not spans:
        print(f"{name:36}{len(typed):4} sentences, with no span: {len(keys)} keys")
        return
    shifted = sum(key.isupper() or key == "<" for key in keys)
    print(
        f"{name:36}{len(typed):4} sentences{spans:4} spans  {len(keys) / spans:.2f} keys a span"
        f"  ({(len(keys) + shifted) / spans:.2f} counting Shift;"
        f" {sum(one.unaided for one in typed) / spans:.2f} unaided)"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--learner")
    parser.add_argument("--sentences", type=int, default=300)
    parser.add_argument("--notes", action="store_true")
    parser.add_argument("--no-starter", action="store_true")
    parser.add_argument("--keep", type=Path, help="Make the project in this folder.")
    options = parser.parse_args()
    gold = read_gold(options.corpus)
    types = sorted({span.label for spans in gold.values() for span in spans})
    with tempfile.TemporaryDirectory() as scratch:
        folder, mode = options.keep or Path(scratch), "auto" if options.notes else "record"
        flags = {"learner": options.learner, "starter": not options.no_starter}
        alner("init", folder, "--labels", ",".join(types))
        alner("import", "-p", folder, options.corpus, "--text-only", "--sentences", mode)
        with open_labeller(Project(folder), "script", flags) as app:
            typed = asyncio.run(type_gold(app, gold, options.sentences))
        saved = {
            example.sentence.id: {Span(s.start, s.end, s.label) for s in example.spans}
            for example in read_examples(Project(folder))
        }
    is_gold = saved == {one.sentence: one.gold for one in typed}
    print(f"Labels equal to the gold: {is_gold}")
    print(f"Models trained: {app.session.tasks.feed.latest.number}")
    helped = [one for one in typed if one.had_suggestions]
    report("Without suggestions (held out)", [one for one in typed if not one.had_suggestions])
    report("With suggestions, the first half", helped[: len(helped) // 2])
    report("With suggestions, the second half", helped[len(helped) // 2 :])
    sys.exit(not is_gold)


if __name__ == "__main__":
    main()
