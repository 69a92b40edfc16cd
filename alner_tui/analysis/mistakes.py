"""A run's latest predictions beside the gold labels that score them."""

from dataclasses import replace

from alner_tui.analysis.results import Result
from alner_tui.evaluation.confusion import Reading
from alner_tui.store import Project
from alner_tui.store.runs import RunStore
from alner_tui.store.sentences import examples_by_id


def readings(project: Project, result: Result) -> dict[int, Reading]:
    """By sentence, in today's type names."""
    predictions, former = RunStore(project).predictions(result.run.id), project.types().former
    return {
        sentence: (
            example,
            [replace(s, label=former.get(s.label, s.label)) for s in predictions[sentence]],
        )
        for sentence, example in sorted(examples_by_id(project, predictions).items())
    }
