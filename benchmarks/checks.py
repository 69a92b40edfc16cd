"""Do 60 checks give a rare type's precision, with the default model and no other label?

    python -m benchmarks.checks NOTES.jsonl [--checks 60] [--trials 200]

NOTES are whole notes labelled for ADE. They are imported without their labels, and the engine plays
one round. Each trial then draws the checks afresh, and answers them from the gold.
"""

import argparse
import random
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from alner_tui.active.evaluator import CheckEvaluator
from alner_tui.active.sampling import asking_order
from alner_tui.evaluation.scores import score_table, tally_examples
from alner_tui.formats.plumbing.base import ReadOptions
from alner_tui.formats.reading import read_documents
from alner_tui.store import Project
from alner_tui.store.importing import import_documents
from alner_tui.store.sample import read_sample
from alner_tui.store.sentences import sentences_by_id, with_passages
from alner_tui.text import Document, Example
from alner_tui.workflows.live import LiveEngine


def answered(sentence, notes):
    spans = (span.shifted(-sentence.start) for span in notes[sentence.document].spans)
    return Example(sentence, tuple(s for s in spans if 0 <= s.start < len(sentence.text)))


def first_round(folder, notes):
    """The sample as that round leaves it, the gold answers, and a model that repeats its spans."""
    project = Project.create(folder, ["ADE"], {"labelling": {"shortlist": 200}})
    import_documents(project, [Document(d.id, d.text, group=d.group) for d in notes.values()])
    (engine := LiveEngine(project, project.settings())).step()
    members = read_sample(project.db)
    listed = with_passages(
        project, sentences_by_id(project, (m.sentence for m in members)).values()
    )
    found = dict(zip((s.id for s in listed), engine.model.predict(listed).spans, strict=True))
    model = SimpleNamespace(
        predict=lambda sentences, _=None: SimpleNamespace(spans=[found[s.id] for s in sentences])
    )
    return members, {sentence.id: answered(sentence, notes) for sentence in listed}, model


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notes", type=Path)
    parser.add_argument("--checks", type=int, default=60)
    parser.add_argument("--trials", type=int, default=200)
    given, rng = parser.parse_args(), random.Random(0)
    notes = {note.id: note for note in read_documents([given.notes], ReadOptions())}
    with TemporaryDirectory() as folder:
        members, gold, model = first_round(Path(folder), notes)
    spans = model.predict([example.sentence for example in gold.values()]).spans
    truth = score_table(tally_examples(list(gold.values()), spans)["lenient"])["ADE"]
    print(f"{len(gold):,} sentences, {sum(map(bool, spans))} of them marked: {truth}")
    plain = [m._replace(stratum="", boost=1) for m in members]
    print("sample | figure | stated in | covers | mean error | width")
    for name, design in {"by the model": members, "plain": plain}.items():
        rows = {"precision": [], "recall": [], "f1": []}
        for _ in range(given.trials):
            drawn = [member._replace(lot=rng.random()) for member in design]
            checks = [gold[number] for number in list(asking_order(drawn))[: given.checks]]
            stated = CheckEvaluator(checks, drawn, ["ADE"]).score(model)
            figures = stated.sample.precisions, stated.sample.recalls, stated.estimates
            for figure, estimates in zip(rows, figures, strict=True):
                if estimate := estimates.get("ADE"):
                    (value, low, high), true = estimate, getattr(truth, figure)
                    rows[figure].append((low <= true <= high, value - true, high - low))
        for figure, own in rows.items():
            means = map(fmean, zip(*own, strict=True))
            cells = "{:.1%} | {:+.3f} | {:.2f}".format(*means) if own else ""
            print(name, figure, len(own), cells, sep=" | ")


if __name__ == "__main__":
    main()
