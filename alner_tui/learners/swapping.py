"""More training sentences from the same labels: mentions change places within their type."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from alner_tui.text import Example, Span, bio


def swap_mentions(
    examples: Sequence[Example], share: float, rng: np.random.Generator
) -> list[Example]:
    """Each example again, with about this share of its mentions drawn from the other examples."""
    flat = [bio.flatten(example.spans, example.sentence.text) for example in examples]
    mentions = defaultdict(list)
    for example, spans in zip(examples, flat, strict=True):
        for span in spans:
            mentions[span.label].append(example.sentence.text[span.start : span.end])

    def rewritten(example: Example, spans: Sequence[Span]) -> Example:
        old, text, done, moved = example.sentence.text, "", 0, []
        for span in spans:
            mention = old[span.start : span.end]
            if rng.random() < share:
                mention = mentions[span.label][rng.integers(len(mentions[span.label]))]
            text += old[done : span.start] + mention
            moved.append(Span(len(text) - len(mention), len(text), span.label))
            done = span.end
        sentence = replace(example.sentence, text=text + old[done:])
        return Example(sentence, tuple(moved), example.types)

    return [rewritten(*pair) for pair in zip(examples, flat, strict=True)]
