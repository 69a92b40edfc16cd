import numpy as np

from alner_tui.learners.swapping import swap_mentions, terms_in
from alner_tui.lexicon import Lexicon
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


def test_lexicon_terms_that_the_text_uses_are_swapped_in():
    lexicon = Lexicon.of([("Drug", "apixaban"), ("Drug", "edoxaban")])
    terms = terms_in([Sentence(0, "Apixaban was held.")], lexicon)
    assert terms == {"Drug": ["Apixaban"]}
    examples = [Example(Sentence(0, d.text), d.spans) for d in toy_documents(100)]
    swapped = swap_mentions(examples, 1, np.random.default_rng(0), terms)
    marked = [e.sentence.text[s.start : s.end] for e in swapped for s in e.spans]
    assert 0.3 < marked.count("Apixaban") / len(marked) < 0.7
