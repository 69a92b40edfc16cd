from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alner_tui.lexicon import Lexicon, starter_lexicon
from alner_tui.lexicon.index import FUNCTION_WORDS, stem
from alner_tui.text import Example, Sentence, Span
from alner_tui.text.tokens import split_words

WORDS = st.sampled_from("acute Acute renal failure failures rash of the , - 5".split())
ENTRIES = st.lists(
    st.tuples(st.sampled_from("AB"), st.lists(WORDS, max_size=4).map(" ".join)), max_size=8
)
TEXTS = st.lists(st.lists(WORDS, max_size=12).map(" ".join), max_size=4)


def sentences(*texts):
    return [Sentence(n, text) for n, text in enumerate(texts)]


def stems(text):
    return [stem(word) for word in split_words(text)]


def is_content(word):
    return word.isalnum() and word not in FUNCTION_WORDS


def slow_match(entries, sentence):
    words, found = stems(sentence.text), []
    for label in {label for label, _ in entries}:
        terms, at = [stems(term) for own, term in entries if own == label], 0
        while at < len(words):
            length = max((len(t) for t in terms if words[at : at + len(t)] == t), default=0)
            if length:
                start, end = sentence.tokens[at][0], sentence.tokens[at + length - 1][1]
                found.append(Span(start, end, label))
            at += length or 1
    return sorted(found)


def slow_mwom(entries, sentence):
    words, found = stems(sentence.text), set()
    for label, term in entries:
        content = sorted(filter(is_content, stems(term)))
        for centre in range(len(words)) if len(content) > 1 else ():
            window = range(max(centre - 3, 0), min(centre + 4, len(words)))
            for places in combinations(window, len(content)):
                if sorted(words[place] for place in places) == content:
                    parts = tuple(sentence.tokens[place] for place in places)
                    found.add(Span(parts[0][0], parts[-1][1], label, parts))
    return sorted(found)


@given(ENTRIES, TEXTS)
def test_matching_agrees_with_brute_force(entries, texts):
    lexicon, given_ = Lexicon.of(entries), sentences(*texts)
    assert lexicon.match(given_) == [slow_match(entries, sentence) for sentence in given_]
    assert lexicon.mwom(given_) == [slow_mwom(entries, sentence) for sentence in given_]
    known = [stems(term) for label, term in entries if label == "A" and term]
    assert lexicon.holds("A", texts) == [stems(text) in known for text in texts]


@given(ENTRIES, ENTRIES, TEXTS)
def test_a_union_is_the_lexicon_of_all_its_terms(first, second, texts):
    joined, whole = Lexicon.of(first) | Lexicon.of(second), Lexicon.of(first + second)
    assert joined.digest() == whole.digest()
    assert joined.mwom(sentences(*texts)) == whole.mwom(sentences(*texts))


@given(
    st.lists(
        st.text()
        | st.lists(st.sampled_from("a1.\0\x1c\x85\xa0\u200b\u200d\u0301\ud800🙂痛 ")).map("".join),
        max_size=3,
    )
)
def test_any_word_is_found_at_its_offsets(texts):
    lexicon, given_ = Lexicon.of(("A", w) for t in texts for w in split_words(t)), sentences(*texts)
    found = [[(span.start, span.end) for span in spans] for spans in lexicon.match(given_)]
    assert found == [sentence.tokens for sentence in given_]


@pytest.mark.parametrize(
    "pair",
    """rash/Rashes headache/headaches allergy/allergies calorie/calories abscess/abscesses
    virus/viruses cause/causes thrombosis/thromboses dose/doses SSRI/SSRIs uti/UTIs patch/patches
    NSAID/NSAIDS NSAIDs/NSAID
    reflex/reflexes Barré/barre Barre\u0301/BARRÉ Crohn's/Crohn’s µg/μg""".split(),
)
def test_spellings_that_are_one(pair):
    term, mention = pair.split("/")
    assert Lexicon.of([("A", term)]).holds("A", [mention]) == [True]


@pytest.mark.parametrize("pair", "as/a has/ha loss/lose use/us stroke/stroked".split())
def test_spellings_that_are_two(pair):
    term, mention = pair.split("/")
    assert Lexicon.of([("A", term)]).holds("A", [mention]) == [False]


def test_mwom_takes_any_order_within_seven_tokens():
    lexicon = Lexicon.of([("ADE", "acute renal failure")])
    texts = ["renal failure, acute", "acute a b c d renal failure", "acute a b c d e renal failure"]
    turned, near, far = lexicon.mwom(sentences(*texts))
    assert turned == [Span(0, 20, "ADE", ((0, 5), (6, 13), (15, 20)))]
    assert near
    assert not far


def test_no_match_crosses_sentences_or_passes():
    given_ = sentences(*["failure renal"] * 2_001, "renal failure")
    found = Lexicon.of([("ADE", "renal failure")]).match(given_)
    assert found == [*[[]] * 2_001, [Span(0, 13, "ADE")]]


def test_it_grows_with_whole_labelled_spans_only():
    examples = [
        Example(Sentence(0, "left and right arm"), (Span(0, 18, "A", ((0, 4), (15, 18))),)),
        Example(Sentence(1, "had acute"), (Span(4, 23, "A"),)),  # It ends in the next sentence.
    ]
    assert Lexicon().grown(examples).holds("A", ["left arm", "acute"]) == [True, False]


def test_saving_keeps_the_hashes_that_exported_models_rely_on(tmp_path):
    Lexicon.of([("ADE", "Acute renal failures"), ("Drug", "Cétuximab")]).save(tmp_path / "saved")
    assert Lexicon.load(tmp_path / "saved").digest()[:12] == "292ccf3c731f"


def test_starters_go_by_the_name_of_the_type():
    lexicon = starter_lexicon(["drug", "Animal"])
    assert list(lexicon.indexes) == ["drug"]
    assert lexicon.holds("drug", ["warfarin", "rash"]) == [True, False]
