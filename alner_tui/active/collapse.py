"""Telling a model that has gone wrong, from the labelled sentences and a probe of the pool."""

from collections.abc import Sequence

from alner_tui.evaluation.scores import Counts, tally_examples
from alner_tui.learners import TrainedModel
from alner_tui.text import Example, Sentence

SCARCE = 0.15  # A rare type is marked in no more than this share of sentences.
_FLOOD = 0.5
_FEWEST_SPANS = 10
_WORKING_F1 = 0.3
_MOST_COMPARED = 100


def marked_share(model: TrainedModel, probe: Sequence[Sentence]) -> dict[str, float]:
    """For each of the model's types, the share of the sentences in which it marks one."""
    found = [{span.label for span in spans} for spans in model.predict(probe).spans]
    return {t: sum(t in own for own in found) / max(len(found), 1) for t in model.types}


def is_scarce(model: TrainedModel, label: str, probe: Sequence[Sentence]) -> bool:
    return marked_share(model, probe).get(label, 0) <= SCARCE


def has_collapsed(
    model: TrainedModel, last: TrainedModel, labelled: Sequence[Example], probe: Sequence[Sentence]
) -> bool:
    """Whether a type that the last model had learned is now marked nowhere, or everywhere.

    Only the labels can show that the last one worked. So a change of guideline is no collapse.
    """
    some = labelled[:: 1 + len(labelled) // _MOST_COMPARED]
    now, before = (
        tally_examples(some, own.predict([example.sentence for example in some]).spans)["lenient"]
        for own in (model, last)
    )
    for label, counts in before.items():
        if counts.score.support >= _FEWEST_SPANS and counts.score.f1 >= _WORKING_F1:
            if now.get(label, Counts()).score.f1 < counts.score.f1 / 2:
                return True
            if marked_share(model, probe)[label] > _FLOOD and is_scarce(last, label, probe):
                return True
    return False
