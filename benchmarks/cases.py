"""The real job: bare notes and a person's time in, a list of adverse events out.

    python -m benchmarks.cases --seeds 0,1,2

A script that knows the gold spans answers the live engine, through the labeller's own queue. At
each stop a model is trained, run on the test notes and scored. Checks count as sentences asked.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import fmean

import yaml

from alner_tui import api
from alner_tui.evaluation.scores import Counts, count_notes, count_spans, tally
from alner_tui.formats.reading import read_documents
from alner_tui.store import Project
from alner_tui.store.importing import import_documents
from alner_tui.text import Document, Span
from alner_tui.tui.labeller import open_labeller
from alner_tui.workflows.live import LiveEngine
from alner_tui.workflows.provenance import short_hash, versions
from benchmarks.corpora import CORPORA, WORK, numbers, print_table

RARE, SURE = "ADE", 0.9
COLUMNS = {
    "found": "Events found",
    "span": "Span F1",
    "note": "Note F1",
    "right": "Suggestions right",
    "sure": "Right at confidence 0.9",
    "alarms": "Quiet visits flagged",
    "seconds": "Seconds a round",
}


def load_notes(folder, tuning):
    """For tuning, every third note of the pool stands in for the test notes."""
    pool = list(read_documents([folder / "pool.jsonl"]))
    if tuning:
        return [note for n, note in enumerate(pool) if n % 3], pool[::3]
    return pool, list(read_documents([folder / "test.jsonl"]))


def answer(session, gold):
    """Mark the gold events, and keep what is suggested of other types. Gives the event counts."""
    sentence, shown = session.visit.task.sentence, session.visit.task.spans
    inside = (span.clipped(sentence.start, sentence.end) for span in gold[sentence.document])
    events = [Span(s.start, s.end, RARE).shifted(-sentence.start) for s in inside if s]
    others = [s for s in shown if s.label != RARE and not any(map(s.overlaps, events))]
    session.visit.editor.replace_all([*events, *others])
    session.accept()
    return count_spans(events, shown, "lenient").get(RARE, Counts())


def score(project, test, quiet):
    """The saved model on the test notes, and on `quiet` notes of another kind with no event."""
    try:
        model = api.train(project.root)
    except api.AlnerError as error:
        print(f"No model: {error.problem}")
        return dict.fromkeys(("span", "note", "sure", "alarms"), 0.0)
    found, alarms = (
        [[m for m in own if m.label == RARE] for own in model.predict_many(n.text for n in notes)]
        for notes in (test, quiet)
    )

    def pairs(least):
        for note, own in zip(test, found, strict=True):
            yield note.spans, [Span(m.start, m.end, RARE) for m in own if m.confidence >= least]

    return {
        "span": tally(pairs(0))["lenient"][RARE].score.f1,
        "note": count_notes(pairs(0))[RARE].score.f1,
        "sure": tally(pairs(SURE))["lenient"][RARE].score.precision,
        "alarms": sum(map(bool, alarms)) / max(len(quiet), 1),
    }


def play(folder, pool, test, quiet, types, settings, stops):
    """One row of figures for each stop."""
    project = Project.create(folder / "project", types, settings)
    import_documents(project, (Document(note.id, note.text) for note in pool))
    engine, gold = LiveEngine(project, project.settings()), {note.id: note.spans for note in pool}
    suggested, seconds = Counts(), []

    def let_the_engine_work():
        began = time.perf_counter()
        if engine.step():
            seconds.append(time.perf_counter() - began)

    let_the_engine_work()
    with open_labeller(Project(project.root), "script", runs_engine=False) as app:
        for asked in range(max(stops) + 1):
            if asked in stops:
                row = {"found": suggested.tp + suggested.fn, "right": suggested.score.precision}
                yield {
                    "asked": asked,
                    "seconds": fmean(seconds),
                    **row,
                    **score(project, test, quiet),
                }
            if asked < max(stops):
                app.session.tasks.poll()
                suggested += answer(app.session, gold)
                let_the_engine_work()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--corpus", type=Path, default=CORPORA / "cases")
    parser.add_argument("--seeds", type=numbers, default=[0])
    parser.add_argument("--stops", type=numbers, default=[0, 30, 100, 300])
    parser.add_argument("--types", default=RARE, help="the project's, such as ADE,Drug")
    parser.add_argument("--settings", type=yaml.safe_load, default={}, help="as YAML")
    parser.add_argument("--tuning", action="store_true", help="leave the test notes unread")
    parser.add_argument("--work", type=Path, default=WORK, help="finished seeds are kept here")
    options = parser.parse_args()
    pool, test = load_notes(options.corpus, options.tuning)
    visits = [] if options.tuning else sorted(options.corpus.parent.glob("visits/*.jsonl"))
    quiet = [note for path in visits for note in read_documents([path]) if not note.spans]
    totals = {stop: Counter() for stop in options.stops}
    for seed in options.seeds:
        settings, types = options.settings | {"seeds": [seed]}, options.types.split(",")
        job = (options.corpus.name, options.tuning, options.stops, types, settings)
        kept = options.work / f"cases-{short_hash(job, versions('transformer'))}.json"
        if not kept.exists():
            with tempfile.TemporaryDirectory() as folder:
                rows = list(play(Path(folder), pool, test, quiet, types, settings, options.stops))
            options.work.mkdir(parents=True, exist_ok=True)
            kept.write_text(json.dumps(rows))
        for row in json.loads(kept.read_bytes()):
            totals[row["asked"]].update(row)
    means = [
        [stop, *(f"{total[name] / len(options.seeds):.2f}" for name in COLUMNS)]
        for stop, total in totals.items()
    ]
    print_table(f"Mean of seeds {options.seeds}", ["Sentences", *COLUMNS.values()], means)


if __name__ == "__main__":
    main()
