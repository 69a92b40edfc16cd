"""What one pass of a model says of some sentences."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from alner_tui.learners.chain import Floats, Ints
from alner_tui.text import Sentence, Span, bio


def count_words(sentences: Sequence[Sentence]) -> Ints:
    return np.fromiter((len(sentence.tokens) for sentence in sentences), np.intp, len(sentences))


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
        return np.cumsum(self.lengths) - self.lengths

    def words_of(self, index: int) -> slice:
        return slice(self.firsts[index], self.firsts[index] + self.lengths[index])

    def sum_by_sentence(self, values: Floats) -> Floats:
        """Sum an array over words within each sentence."""
        return np.add.reduceat(values, self.firsts, axis=0)

    @cached_property
    def spans(self) -> list[list[Span]]:
        tags = self.tags.tolist()
        bounds = zip(self.sentences, self.firsts.tolist(), self.lengths.tolist(), strict=True)
        return [
            bio.decode(sentence.tokens, own, self.types) if any(own := tags[at : at + n]) else []
            for sentence, at, n in bounds
        ]

    @cached_property
    def type_marginals(self) -> Floats:
        """Words by types: the chance that the word is in a span of the type."""
        return np.minimum(self.marginals[:, 1::2] + self.marginals[:, 2::2], 1)

    @cached_property
    def word_entropy(self) -> Floats:
        entropy: Floats = -(self.marginals * np.log(np.maximum(self.marginals, 1e-12))).sum(axis=1)
        return np.maximum(entropy, 0)

    @cached_property
    def expected_spans(self) -> Floats:
        return self.sum_by_sentence(self.marginals[:, 1::2].sum(axis=1))

    def confidences(self, index: int) -> list[float]:
        """For each span of a sentence, its type's mean marginal over its words."""
        starts = [start for start, _ in self.sentences[index].tokens]
        chances = self.type_marginals[self.words_of(index)]
        return [
            float(chances[first:stop, self.types.index(span.label)].mean())
            for span in self.spans[index]
            for first, stop in [np.searchsorted(starts, (span.start, span.end))]
        ]
