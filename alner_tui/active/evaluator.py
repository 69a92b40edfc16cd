"""Scoring a model on labels that it never sees: a test split, or a sample of held-out checks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from alner_tui.active.sampling import SampleMember, checks_lacking, sampled_part, stratum_sizes
from alner_tui.active.seeds import generator
from alner_tui.evaluation.copies import families
from alner_tui.evaluation.estimates import Observation, StratifiedSample
from alner_tui.evaluation.records import SampleReport
from alner_tui.evaluation.scores import F1Estimate, Tally, tally_examples
from alner_tui.learners import Progress, TrainedModel, silent
from alner_tui.text import Example, Span


@dataclass(frozen=True)
class Evaluation:
    """A model's counts, its spans by sentence id and, from a sample, its estimated F1."""

    counts: Tally
    predicted: dict[int, list[Span]]
    estimates: dict[str, F1Estimate | None] = field(default_factory=dict)
    sample: SampleReport | None = None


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
    """Estimated scores, from those members of the held-out sample that have a blind answer."""

    examples: Sequence[Example]
    members: Sequence[SampleMember]
    types: Sequence[str]
    imports: Sequence[int] = ()  # All that brought notes for training.
    skipped: int = 0

    def score(self, model: TrainedModel, progress: Progress = silent) -> Evaluation:
        found = _predict(model, self.examples, progress)
        # A check may yet be asked for another type, so that type's answer must not be shown.
        predicted = {
            example.sentence.id: [s for s in found[example.sentence.id] if example.offers(s.label)]
            for example in self.examples
        }
        population = sampled_part(self.members, predicted.keys())
        sample = self._sample(population, predicted)
        estimates = sample.estimates(rng := generator(0, 0, "intervals"))
        # Before any wave has enough checks, the shortfall is that of all of them.
        begun = sample if population else self._sample(self.members, predicted)
        fewest = max(checks_lacking(self.members, predicted.keys()), 1)
        needed = {t: max(begun.shortfall(t), fewest) for t in self.types if not estimates[t]}
        spoken_for = {member.importing for member in population}
        report = SampleReport(
            checks=len(sample.observations),
            sentences=round(sum(sample.sizes.values())),
            imports=tuple(sorted(spoken_for)),
            other_imports=tuple(n for n in self.imports if n not in spoken_for),
            needed=needed | ({"micro": max(needed.values())} if needed else {}),
            skipped=self.skipped,
            unasked=len(self.members) - sum(e.types is None for e in self.examples),
            precisions=dict(sample.precisions(rng)),
            recalls=dict(sample.recalls(rng)),
        )
        return Evaluation(sample.counts(), predicted, estimates, report)

    def _sample(
        self, members: Sequence[SampleMember], predicted: Mapping[int, Sequence[Span]]
    ) -> StratifiedSample:
        strata = {member.sentence: member.stratum for member in members}
        family = families({e.sentence.id: e.sentence.text for e in self.examples})
        observations = [
            Observation(strata[number], example, predicted[number], family[number])
            for example in self.examples
            if (number := example.sentence.id) in strata
        ]
        return StratifiedSample(observations, stratum_sizes(members), self.types)


def _predict(
    model: TrainedModel, examples: Sequence[Example], progress: Progress
) -> dict[int, list[Span]]:
    sentences = [example.sentence for example in examples]
    spans = model.predict(sentences, progress).spans if sentences else []
    return {sentence.id: own for sentence, own in zip(sentences, spans, strict=True)}
