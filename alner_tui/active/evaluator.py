"""Scoring a model on labels that it never sees: a test split, or a sample of held-out checks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from alner_tui.active.sampling import SampleMember, stratum_sizes
from alner_tui.active.seeds import generator
from alner_tui.evaluation.estimates import Observation, StratifiedSample
from alner_tui.evaluation.scores import F1Estimate, Tally, tally_examples
from alner_tui.learners import Progress, TrainedModel, silent
from alner_tui.text import Example, Span


@dataclass(frozen=True)
class Evaluation:
    """A model's counts, its spans by sentence id and, from a sample, its estimated F1."""

    counts: Tally
    predicted: dict[int, list[Span]]
    estimates: dict[str, F1Estimate | None] = field(default_factory=dict)


class Evaluator(Protocol):
    """It holds the labels that score, and gives out only the scores."""

    def score(self, model: TrainedModel, progress: Progress = silent) -> Evaluation: ...


@dataclass(frozen=True)
class SplitEvaluator:
    """Exact scores on labelled sentences, such as the test split."""

    examples: Sequence[Example]

    def score(self, model: TrainedModel, progress: Progress = silent) -> Evaluation:
        predicted = _predict(model, self.examples, progress)
        return Evaluation(tally_examples(self.examples, list(predicted.values())), predicted)


@dataclass(frozen=True)
class CheckEvaluator:
    """Estimated scores, from those members of the held-out sample that have been labelled."""

    examples: Sequence[Example]
    members: Sequence[SampleMember]
    types: Sequence[str]

    def score(self, model: TrainedModel, progress: Progress = silent) -> Evaluation:
        predicted = _predict(model, self.examples, progress)
        strata = {member.sentence: member.stratum for member in self.members}
        observations = [
            Observation(strata[example.sentence.id], example, predicted[example.sentence.id])
            for example in self.examples
        ]
        sample = StratifiedSample(observations, stratum_sizes(self.members), self.types)
        estimates = sample.estimates(generator(0, 0, "intervals"))
        return Evaluation(sample.counts(), predicted, estimates)


def _predict(
    model: TrainedModel, examples: Sequence[Example], progress: Progress
) -> dict[int, list[Span]]:
    sentences = [example.sentence for example in examples]
    spans = model.predict(sentences, progress).spans if sentences else []
    return {sentence.id: own for sentence, own in zip(sentences, spans, strict=True)}
