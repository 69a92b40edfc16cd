"""The two holders of hidden labels: the oracle for the pool, the evaluator for the test set."""

from collections.abc import Iterable, Sequence

from alner_tui.config.budget import Budget
from alner_tui.config.settings import CostSettings
from alner_tui.evaluation.cost import Cost, cost_of
from alner_tui.evaluation.scores import Tally, tally_examples
from alner_tui.learners import Progress, TrainedModel, silent
from alner_tui.text import Example, Sentence, Span


class Oracle:
    def __init__(self, pool: Sequence[Example], rates: CostSettings) -> None:
        self.sentences = [example.sentence for example in pool]
        self._hidden = {example.sentence.id: example for example in pool}
        self._rates = rates

    def reveal(self, ids: Iterable[int]) -> list[Example]:
        return [self._hidden[sentence] for sentence in ids]

    def label(self, ranked: Iterable[Sentence], budget: Budget, pool_size: int) -> list[Example]:
        """Label in order, ending with the sentence that reaches the budget."""
        batch, spent = [], Cost()
        for sentence in ranked:
            batch.append(self._hidden[sentence.id])
            spent += cost_of(batch[-1:], self._rates)
            if spent.reaches(budget, pool_size):
                break
        return batch


class Evaluator:
    def __init__(self, test: Sequence[Example]) -> None:
        self._test = test

    def score(
        self, model: TrainedModel, progress: Progress = silent
    ) -> tuple[Tally, dict[int, list[Span]]]:
        """The counts, and the spans predicted for each sentence."""
        sentences = [example.sentence for example in self._test]
        spans = model.predict(sentences, progress).spans
        by_id = {sentence.id: own for sentence, own in zip(sentences, spans, strict=True)}
        return tally_examples(self._test, spans), by_id
