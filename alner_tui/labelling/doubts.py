"""The doubted labels that are still to be looked at, and how one is put to a person."""

from collections.abc import Mapping
from dataclasses import replace

from alner_tui.labelling.task import Task
from alner_tui.labelling.task_maker import TaskMaker
from alner_tui.store.doubts import DOUBT, Doubt, is_confirmed, read_doubts
from alner_tui.store.ledger import Ledger

LIKELY = 0.1  # The least chance of a slip that is worth a person's time.


def open_doubts(ledger: Ledger) -> dict[int, Doubt]:
    """By sentence, likeliest first: those of the last search whose labels have not changed."""

    def stands(doubt: Doubt) -> bool:
        if (entry := ledger.entries.get(doubt.sentence)) is None or not entry.consensus.is_usable:
            return False
        spans, new = entry.consensus.spans, doubt.new
        is_there = (
            doubt.old in spans if doubt.old else not any(new and new.overlaps(s) for s in spans)
        )
        return is_there and not is_confirmed(doubt, entry.rows, spans)

    _, doubts = read_doubts(ledger.project, ledger.types, LIKELY)
    return {doubt.sentence: doubt for doubt in doubts if stands(doubt)}


def doubt_task(tasks: TaskMaker, doubts: Mapping[int, Doubt], sentence: int) -> Task:
    """The labels are shown as they are, so that saving confirms them and the mend takes a key."""
    task, doubt = tasks.reopen(sentence, as_reviewer=True), doubts[sentence]
    if tasks.is_blind(sentence):
        return task
    task = replace(task, origin=DOUBT, is_complete=False)
    if task.versions or sentence not in open_doubts(tasks.ledger):
        return task
    # A span that is mended keeps the context that it was given.
    new = [s if doubt.old else tasks.in_context(task.sentence, s) for s in [doubt.new] if s]
    mended = tuple(sorted([*(span for span in task.spans if span != doubt.old), *new]))
    versions = {"As labelled": task.spans, "As proposed": mended}
    return replace(task, reason=doubt.describe(task.sentence.text), versions=versions)
