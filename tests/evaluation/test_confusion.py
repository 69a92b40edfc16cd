from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from alner_tui.evaluation.confusion import confusion
from alner_tui.evaluation.scores import MATCHES, tally_examples
from alner_tui.text import Example, Sentence, Span


def spans(limit):
    return st.lists(
        st.builds(
            lambda start, length, label: Span(start, min(start + length, limit), label),
            st.integers(0, limit - 1),
            st.integers(1, 6),
            st.sampled_from("AB"),
        ),
        max_size=8,
    )


@given(spans(20), spans(10), spans(10), st.sampled_from(MATCHES))
def test_the_matrix_agrees_with_the_scorer_across_sentences(gold, first, second, match):
    examples = [
        Example(
            Sentence(n, "x" * 10, "note", 10 * n),
            tuple(s.shifted(-10 * n) for s in gold if s.clipped(10 * n, 10 * n + 10)),
        )
        for n in range(2)
    ]
    cells = confusion(zip(examples, (first, second), strict=True), match)
    size = Counter({cell: len(outcomes) for cell, outcomes in cells.items()})
    for label, counts in tally_examples(examples, (first, second))[match].items():
        others = {"A", "B", None} - {label}
        assert size[label, label] == counts.tp
        assert sum(size[label, other] for other in others) == counts.fn
        assert sum(size[other, label] for other in others) == counts.fp


def test_a_wrong_type_is_one_mistake_and_a_wrong_edge_counts_only_when_strict():
    example = Example(
        Sentence(1, "dry cough on ramipril"), (Span(0, 9, "ADE"), Span(13, 21, "Drug"))
    )
    reading = (example, [Span(4, 9, "ADE"), Span(13, 21, "Reason")])
    assert set(confusion([reading], "lenient")) == {("ADE", "ADE"), ("Drug", "Reason")}
    assert set(confusion([reading], "strict")) == {("ADE", None), (None, "ADE"), ("Drug", "Reason")}


def test_a_type_that_was_not_on_offer_is_no_mistake():
    example = Example(Sentence(1, "rash"), (), frozenset({"Drug"}))
    assert confusion([(example, [Span(0, 4, "ADE")])], "lenient") == {}
