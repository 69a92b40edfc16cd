"""Aiming the checks at the sentences in which the model finds a rare type."""

from collections.abc import Collection

import numpy as np

from alner_tui.active.round import Update
from alner_tui.active.sampling import focused
from alner_tui.evaluation.scores import count_types
from alner_tui.learners import Progress
from alner_tui.store import Project
from alner_tui.store.checks import closed_checks
from alner_tui.store.sample import read_sample, sample_revision, update_strata
from alner_tui.store.sentences import sentences_by_id, with_passages

_FIRST_SPANS, _GROWTH = 10, 3


def focus_checks(
    project: Project, update: Update, rare: Collection[str], due: dict[str, int], progress: Progress
) -> dict[str, int]:
    """Freeze the model's scores as strata, for the rare types that have no precision yet.

    That takes a pass of the model, so it is repeated only once a type has three times the labels.
    `due` holds those numbers of spans, and the result is the next round's `due`.
    """
    model, spans, report = update.model, count_types(update.labelled), update.evaluation.sample
    known = report.precisions if report and not report.other_imports else {}
    types = [t for t in model.types if t in rare and t not in known and spans[t] >= due.get(t, 0)]
    if not types or not (members := read_sample(project.db)):
        return due
    listed = sentences_by_id(project, (member.sentence for member in members))
    found = model.predict(with_passages(project, listed.values()), progress)
    ids = [sentence.id for sentence in found.sentences]
    chances = np.maximum.reduceat(found.type_marginals, found.firsts, axis=0)
    scores = {}
    for label in types:
        # A sentence that the model marks ranks above all others, whatever its threshold is.
        marked = [any(span.label == label for span in own) for own in found.spans]
        own = np.where(marked, 1, 0.99 * chances[:, model.types.index(label)])
        scores[label] = dict(zip(ids, own.tolist(), strict=True))
    members = [member for member in members if member.sentence in listed]
    closed = closed_checks(project, ids)
    update_strata(project, focused(members, closed, scores, sample_revision(project)))
    return due | {label: max(_GROWTH * spans[label], _FIRST_SPANS) for label in types}
