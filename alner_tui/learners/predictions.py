"""What one pass of a model says of some sentences."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from alner_tui.learners.chain import Floats, Ints
from alner_tui.text import Sentence, Span
from alner_tui.text.arrays import tagged_runs, word_offsets


def count_words(sentences: Sequence[Sentence]) -> Ints:
    return np.fromiter((len(sentence.words) for sentence in sentences), np.intp, len(sentences))


@dataclass(frozen=True)
class Predictions:
    """Arrays over words hold all the sentences' words end to end."""

    sentences: Sequence[Sentence] = field(repr=False)
    types: tuple[str, ...]
    tags: Ints  # The chosen BIO tag of each word; see `text.bio`.
    marginals: Floats  # Words by tags.
    log_probability: Floats  # Of each sentence's best tag sequence.
    embeddings: Floats  # Sentences by dimensions.

    @cached_property
    def lengths(self) -> Ints:
        return count_words(self.sentences)

    @cached_property
    def firsts(self) -> Ints:
        firsts: Ints = np.cumsum(self.lengths) - self.lengths
        return firsts

    def words_of(self, index: int) -> slice:
        return slice(self.firsts[index], self.firsts[index] + self.lengths[index])

    def sum_by_sentence(self, values: Floats) -> Floats:
        """Sum an array over words within each sentence."""
        return np.add.reduceat(values, self.firsts, axis=0)

    def per_word(self, values: Floats) -> Floats:
        """Divide an array over sentences by their lengths."""
        means: Floats = values / self.lengths
        return means

    @cached_property
    def offsets(self) -> tuple[Ints, Ints]:
        """Where each word starts and ends in its sentence."""
        return word_offsets([s.text for s in self.sentences], [s.words for s in self.sentences])

    @cached_property
    def _runs(self) -> tuple[Ints, Ints, Ints]:
        return tagged_runs(self.tags, self.firsts)

    def _by_sentence[Item](self, for_each_span: list[Item]) -> list[list[Item]]:
        bounds = [*np.searchsorted(self._runs[0], self.firsts).tolist(), len(for_each_span)]
        return [for_each_span[first:stop] for first, stop in pairwise(bounds)]

    @cached_property
    def spans(self) -> list[list[Span]]:
        (firsts, lasts, kinds), (starts, ends) = self._runs, self.offsets
        labels = map(self.types.__getitem__, kinds.tolist())
        return self._by_sentence(
            [*map(Span, starts[firsts].tolist(), ends[lasts].tolist(), labels, strict=True)]
        )

    @cached_property
    def type_marginals(self) -> Floats:
        """Words by types: the chance that the word is in a span of the type."""
        return np.minimum(self.marginals[:, 1::2] + self.marginals[:, 2::2], 1)

    @cached_property
    def word_entropy(self) -> Floats:
        entropy: Floats = -(self.marginals * np.log(np.maximum(self.marginals, 1e-12))).sum(axis=1)
        return np.maximum(entropy, 0)

    @cached_property
    def sentence_chances(self) -> Floats:
        """Sentences by types: the chance of the sentence's likeliest word."""
        return np.maximum.reduceat(self.type_marginals, self.firsts, axis=0)

    @cached_property
    def expected_spans(self) -> Floats:
        """Sentences by types: how many spans begin there, on average over all readings."""
        return self.sum_by_sentence(self.marginals[:, 1::2])

    def marked_from(self, threshold: float) -> Predictions:
        """With each word in a span if its likeliest type has at least this chance."""
        words, begins = np.arange(len(self.tags)), 1 + 2 * self.type_marginals.argmax(axis=1)
        continues = self.marginals[words, begins + 1] > self.marginals[words, begins]
        is_marked = self.type_marginals.max(axis=1) >= threshold
        return replace(self, tags=(begins + continues) * is_marked)

    @cached_property
    def confidences(self) -> list[list[float]]:
        """For each span of each sentence, its type's mean marginal over its words."""
        (firsts, lasts, _), inside = self._runs, np.flatnonzero(self.tags)
        chances = self.type_marginals[inside, (self.tags[inside] - 1) // 2]
        sums = np.add.reduceat(chances, np.searchsorted(inside, firsts))
        return self._by_sentence((sums / (lasts - firsts + 1)).tolist())
