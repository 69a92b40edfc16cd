from alner_tui.active.suggestions import KeepRates, candidates
from alner_tui.lexicon import Lexicon
from alner_tui.text import Example, Sentence, Span
from tests.candidates import Reading, SetModel

SENTENCE = Sentence(0, "rash itch iron")
MODEL = SetModel({SENTENCE.text: Reading([[0, 1, 0, 0, 0], [1, 0, 0, 0, 0], [1, 0, 0, 0, 0]])})
RASH, IRON = Span(0, 4, "ADE"), Span(10, 14, "Drug")
[OFFERED] = candidates([SENTENCE], MODEL, Lexicon.of([("ADE", "itch"), ("Drug", "iron")]))


def test_a_lexicons_symptom_is_never_suggested_as_an_event():
    assert KeepRates().choose(OFFERED) == (RASH, IRON)


def test_a_kind_that_labellers_delete_is_withheld_until_it_improves():
    rates = KeepRates()
    rates.learn([Example(SENTENCE, (RASH,))] * 3, [OFFERED] * 3)
    assert rates.choose(OFFERED) == (RASH,)
    rates.learn([Example(SENTENCE, (RASH, IRON))] * 2, [OFFERED] * 2)
    assert rates.choose(OFFERED) == (RASH, IRON)
