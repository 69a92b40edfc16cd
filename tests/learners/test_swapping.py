import numpy as np

from alner_tui.learners.swapping import swap_mentions
from alner_tui.text import Example, Sentence
from tests.helpers import DRUGS, EVENTS, toy_documents


def test_a_swapped_span_still_marks_a_mention_of_its_type():
    examples = [Example(Sentence(0, d.text), d.spans, frozenset("A")) for d in toy_documents(100)]
    assert swap_mentions(examples, 0, np.random.default_rng(0)) == examples
    swapped = swap_mentions(examples, 1, np.random.default_rng(0))
    assert swapped != examples
    for old, new in zip(examples, swapped, strict=True):
        assert ([s.label for s in new.spans], new.types) == (
            [s.label for s in old.spans],
            old.types,
        )
        for span in new.spans:
            mention = new.sentence.text[span.start : span.end]
            assert mention in {"Drug": DRUGS, "ADE": EVENTS}[span.label]
