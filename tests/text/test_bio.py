import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from alner_tui.text import Example, Sentence, Span, bio
from alner_tui.text.arrays import tagged_runs, word_offsets
from alner_tui.text.tokens import count_cost_tokens, split_words, tokenize
from alner_tui.text.view import readable

TYPES = ("A", "B")


def decode(tokens, tags):
    runs = zip(*tagged_runs(np.array(tags), np.array([0])), strict=True)
    return [Span(tokens[first][0], tokens[last][1], TYPES[kind]) for first, last, kind in runs]


@given(st.text())
def test_tokens_hold_every_character_but_white_space_in_order(text):
    text = text if readable(text).strip() else readable(text)
    words = [readable(text[start:end]) for start, end in tokenize(text)]
    assert words == split_words(text)
    assert "".join(words) == "".join(readable(text).split())


def test_letters_part_from_digits_but_cost_counts_whole_words():
    text = "metformin500mg q6h 0.5mg/kg"
    assert split_words(text) == ["metformin", "500", "mg", "q", "6", "h", "0.5", "mg", "/", "kg"]
    assert count_cost_tokens(text) == 7


def test_accents_and_emoji_stay_whole():
    assert split_words("cafe\u0301s 👩\u200d⚕\ufe0f 发热") == [
        "cafe\u0301s",
        "👩\u200d⚕\ufe0f",
        "发",
        "热",
    ]


@given(st.text("ab1.", min_size=1, max_size=30), st.data())
def test_flat_spans_survive_tagging_even_inside_words(text, data):
    edges = sorted(data.draw(st.lists(st.integers(0, len(text)), max_size=8)))
    pairs = [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=False) if a < b]
    spans = [Span(a, b, data.draw(st.sampled_from(TYPES))) for a, b in pairs]
    tagged = bio.tag(Example(Sentence(1, text), tuple(spans)), TYPES)
    assert decode(tagged.tokens, tagged.tags) == spans


def test_a_span_that_ends_on_a_space_leaves_the_next_word_alone():
    assert bio.encode(tokenize("fever today"), [Span(0, 6, "A")], TYPES) == [1, 0]


def test_an_inside_tag_that_continues_nothing_opens_a_span():
    spans = decode(tokenize("chest pain cough"), [2, 2, 1])
    assert spans == [Span(0, 10, "A"), Span(11, 16, "A")]


def test_no_span_runs_on_into_the_next_sentence():
    runs = tagged_runs(np.array([1, 2, 2, 4, 0]), np.array([0, 2]))
    assert np.array(runs).T.tolist() == [[0, 1, 0], [2, 2, 0], [3, 3, 1]]


@given(st.lists(st.text(), max_size=4))
def test_offsets_in_arrays_are_the_tokens(texts):
    starts, ends = word_offsets(texts, list(map(split_words, texts)))
    assert list(zip(starts, ends, strict=True)) == [t for text in texts for t in tokenize(text)]


def test_flattening_keeps_the_shorter_span_and_parts_fragments():
    nested = [Span(0, 11, "A"), Span(0, 4, "B")]
    assert bio.flatten(nested, "lung cancer") == [Span(0, 4, "B")]
    gapped = [Span(0, 18, "A", ((0, 4), (15, 18)))]
    assert bio.flatten(gapped, "left and right arm") == [Span(0, 4, "A"), Span(15, 18, "A")]


def test_flattening_joins_a_wrapped_line_and_clips_to_the_sentence():
    wrapped = [Span(0, 13, "A", ((0, 5), (6, 13)))]
    assert bio.flatten(wrapped, "renal\nfailure") == [Span(0, 13, "A")]
    assert bio.flatten([Span(-9, 4, "A"), Span(20, 24, "B")], "pain now") == [Span(0, 4, "A")]
