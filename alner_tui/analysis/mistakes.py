"""A run's latest predictions beside the gold labels that score them."""

from dataclasses import replace

from alner_tui.analysis.results import Result
from alner_tui.evaluation.confusion import Reading
from alner_tui.store import Project
from alner_tui.store.checks import blind_examples
from alner_tui.store.runs import RunStore
from alner_tui.store.sentences import examples_by_id


def readings(project: Project, result: Result) -> dict[int, Reading]:
    """By sentence, in today's type names."""
    predictions, types = RunStore(project).predictions(result.run.id), project.types()
    examples = (blind_examples if result.is_labelling else examples_by_id)(project, predictions)
    return {
        sentence: (
            example,
            [
                replace(s, label=types.current(s.label))
                for s in predictions[sentence]
                if s.label in types
            ],
        )
        for sentence, example in sorted(examples.items())
    }
