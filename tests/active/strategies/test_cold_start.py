from alner_tui.active.strategies.cold_start import cold_start, premark
from alner_tui.lexicon import Lexicon
from alner_tui.text import Sentence, Span


def order(texts, lexicon):
    sentences = [Sentence(n, text) for n, text in enumerate(texts)]
    return [texts[pick.position] for pick in cold_start(sentences, lexicon)]


def test_terms_come_first_and_a_new_type_before_a_term_already_met():
    lexicon = Lexicon.of([("Drug", "aspirin"), ("ADE", "rash")])
    texts = ["walked far", "gave aspirin", "took aspirin", "a faint rash today"]
    assert set(order(texts, lexicon)[:2]) == {"gave aspirin", "a faint rash today"}


def test_with_no_lexicon_each_sentence_comes_once_and_near_repeats_last():
    texts = ["vitals are stable today", "vitals are stable", "slept badly"]
    assert order(texts, Lexicon()) == [texts[0], texts[2], texts[1]]


def test_premarks_never_overlap_and_the_longest_term_wins():
    terms = [Span(0, 5, "A"), Span(0, 9, "B"), Span(10, 14, "A")]
    assert premark(terms, [Span(12, 20, "C")]) == (Span(0, 9, "B"), Span(12, 20, "C"))
