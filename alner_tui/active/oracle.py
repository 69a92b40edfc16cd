"""Who answers a round's questions: a person, or in a simulation the hidden gold labels."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol

from alner_tui.config import Settings
from alner_tui.config.budget import Budget
from alner_tui.evaluation.cost import Cost, cost_of
from alner_tui.text import Example, Sentence
from alner_tui.text.documents import repeat_key


class Oracle(Protocol):
    """The source of labels. Rounds are counted from 0."""

    types: tuple[str, ...]  # Sorted: those that it is asked about.

    @property
    def buy(self) -> Callable[[Sequence[Sentence]], list[Example]] | None:
        """If it can answer at once: labels that are paid for, but join no training set."""

    def labelled(self) -> Sequence[Example]:
        """Its answers so far, in the order of their sentences' ids."""

    def unanswered(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Those that it can still be asked. An answer stands for a sentence's repeats too."""

    def batch_size(self, number: int) -> int:
        """About how many sentences it will answer after this round."""

    def ask(self, number: int, ranked: Iterable[Sentence]) -> int:
        """Take sentences from the top of a round's ranking, and say how many."""


class GoldOracle:
    """One simulated run's oracle. It reveals a sentence's labels only once they are paid for."""

    def __init__(self, pool: Sequence[Example], types: tuple[str, ...], settings: Settings) -> None:
        self.types, self._settings = types, settings
        self._hidden = {example.sentence.id: example for example in pool}
        self.sentences = [example.sentence for example in pool]
        self.pool_size = len(pool)  # What a budget in per cent is a share of.
        self.answered: list[int] = []
        self.validation: list[int] = []  # Set aside from the pool, and never asked.
        self.bought: set[int] = set()

    def reveal(self, ids: Iterable[int]) -> list[Example]:
        return [self._hidden[sentence] for sentence in ids]

    def labelled(self) -> list[Example]:
        return self.reveal(sorted(self.answered))

    def paid_for(self) -> list[Example]:
        return self.reveal(sorted({*self.answered, *self.bought}))

    def buy(self, sentences: Sequence[Sentence]) -> list[Example]:
        self.bought.update(sentence.id for sentence in sentences)
        return self.reveal(sentence.id for sentence in sentences)

    def unanswered(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        known = (example.sentence for example in self.reveal([*self.answered, *self.validation]))
        closed = {repeat_key(sentence.section, sentence.text) for sentence in known}
        for sentence in sentences:
            if (
                sentence.id in self._hidden
                and repeat_key(sentence.section, sentence.text) not in closed
            ):
                yield sentence

    def batch_size(self, number: int) -> int:
        known = cost_of(self.labelled(), self._settings.cost)
        return known.sentences_for(self._settings.batches[number], self.pool_size)

    def ask(self, number: int, ranked: Iterable[Sentence]) -> int:
        return self.answer(ranked, self._settings.batches[number])

    def answer(self, sentences: Iterable[Sentence], budget: Budget) -> int:
        """Label in order, ending with the sentence that reaches the budget."""
        spent = Cost()
        for sentence in sentences:
            self.answered.append(sentence.id)
            spent += cost_of(self.reveal([sentence.id]), self._settings.cost)
            if spent.reaches(budget, self.pool_size):
                break
        return spent.sentences
