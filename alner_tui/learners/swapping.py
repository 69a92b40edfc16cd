"""More training sentences from the same labels: mentions change places within their type."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from alner_tui.lexicon import Lexicon
from alner_tui.text import Example, Sentence, Span, bio
from alner_tui.text.view import readable

Terms = Mapping[str, Sequence[str]]  # By type.


def terms_in(text: Sequence[Sentence], lexicon: Lexicon) -> Terms:
    """The lexicon's terms that the text uses, as it spells them."""
    found = defaultdict(set)
    for sentence, spans in zip(text, lexicon.match(text), strict=True):
        for span in spans:
            found[span.label].add(readable(sentence.text[span.start : span.end]))
    return {label: sorted(terms) for label, terms in found.items()}


def swap_mentions(
    examples: Sequence[Example], share: float, rng: np.random.Generator, terms: Terms | None = None
) -> list[Example]:
    """Each example again, with about this share of its mentions drawn from the other examples.

    For a type that has `terms`, half of the draws are from those.
    """
    flat = [bio.flatten(example.spans, example.sentence.text) for example in examples]
    mentions = defaultdict(list)
    for example, spans in zip(examples, flat, strict=True):
        for span in spans:
            mentions[span.label].append(example.sentence.text[span.start : span.end])

    def drawn(label: str) -> str:
        own = terms[label] if terms and label in terms and rng.random() < 0.5 else mentions[label]
        return own[int(rng.integers(len(own)))]

    def rewritten(example: Example, spans: Sequence[Span]) -> Example:
        if example.rejected:  # Their offsets would move.
            return example
        old, text, done, moved = example.sentence.text, "", 0, []
        for span in spans:
            mention = drawn(span.label) if rng.random() < share else old[span.start : span.end]
            text += old[done : span.start] + mention
            moved.append(Span(len(text) - len(mention), len(text), span.label))
            done = span.end
        sentence = replace(example.sentence, text=text + old[done:])
        return Example(sentence, tuple(moved), example.types)

    return [rewritten(*pair) for pair in zip(examples, flat, strict=True)]
