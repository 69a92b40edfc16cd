"""The scores on a model's card."""

from collections.abc import Sequence

from alner_tui.active.evaluator import SplitEvaluator
from alner_tui.evaluation.scores import Tally, count_types, score_table, tally_examples
from alner_tui.learners import Progress, TrainedModel
from alner_tui.store import Project
from alner_tui.store.checks import read_checks
from alner_tui.store.models import CardScores, TypeScores
from alner_tui.store.sentences import read_examples
from alner_tui.store.training import TrainingData
from alner_tui.text import Example
from alner_tui.workflows.provenance import data_fingerprint, short_hash


class CardScorer:
    """It scores on the test split; failing that, on the labellers' checks of held-out groups."""

    def __init__(self, project: Project) -> None:
        test, self._verdicts = read_examples(project, "test"), TrainingData(project).verdicts()
        self._checks = None if test else read_checks(project)
        self.examples = self._checks.examples if self._checks else test
        listed = (len(self._checks.members), self._checks.imports) if self._checks else 0
        self.fingerprint = short_hash(data_fingerprint([self.examples]), listed)

    def score(
        self, model: TrainedModel, trained_on: Sequence[Example], progress: Progress
    ) -> CardScores | None:
        if not self.examples:
            return None
        evaluation = (self._checks or SplitEvaluator(self.examples)).score(model, progress)
        table = self._tabulate(evaluation.counts)
        estimated = {
            label: estimate
            and table[label].model_copy(update={"f1": estimate.f1, "interval": estimate[1:]})
            for label, estimate in evaluation.estimates.items()
        }
        # The test split may be older than a type, and an average without it would hide that.
        unread = [t for t in model.types if not any(e.offers(t) for e in self.examples)]
        unscored = dict.fromkeys([*unread, "micro", "macro"] if unread else ())
        unseen = _unseen(self.examples, [*trained_on, *self._verdicts])
        is_flattered = 0 < len(unseen) < len(self.examples)
        found = [evaluation.predicted[example.sentence.id] for example in unseen]
        rest = score_table(tally_examples(unseen, found)["lenient"]) if is_flattered else {}
        return CardScores(
            source="held-out" if self._checks else "test",
            fingerprint=self.fingerprint,
            sentences=evaluation.sample.checks if evaluation.sample else len(self.examples),
            seen_in_training=len(self.examples) - len(unseen),
            unseen_f1={t: rest[t].f1 for t in rest if t in table and t not in unscored},
            types=estimated or {t: table[t] for t in table if t not in unscored} | unscored,
            sample=evaluation.sample,
        )

    def _tabulate(self, counts: Tally) -> dict[str, TypeScores]:
        gold, strict = count_types(self.examples), score_table(counts["strict"])
        return {
            label: TypeScores(
                spans=gold.total() if label in ("micro", "macro") else gold[label],
                precision=score.precision,
                recall=score.recall,
                f1=score.f1,
                strict_f1=strict[label].f1,
            )
            for label, score in score_table(counts["lenient"]).items()
            if label != "rare"
        }


def _unseen(examples: Sequence[Example], trained_on: Sequence[Example]) -> list[Example]:
    """Those that share neither text nor a patient with training. An imported test split may."""
    texts = {example.sentence.text for example in trained_on}
    groups = {example.sentence.group for example in trained_on}
    return [e for e in examples if e.sentence.text not in texts and e.sentence.group not in groups]
