from math import sqrt

from pytest import approx

from alner_tui.lexicon import Lexicon
from alner_tui.strategies.rare_first import rare_first
from tests.candidates import Reading, set_candidates

OUT, HALF_ADE, HALF_DRUG = [1, 0, 0, 0, 0], [0.5, 0.5, 0, 0, 0], [0.5, 0, 0, 0.5, 0]
LABELLED = {"fine": Reading([OUT], 1, (1, 0))}


def picks(words, lexicon=()):
    readings = {text: Reading(marginals, 0.5, (1, 0)) for text, marginals in words.items()}
    pool = set_candidates(readings, LABELLED, lexicon=Lexicon.of(lexicon))
    return [(pool.sentences[pick.position].text, pick.score) for pick in rare_first(pool)]


def test_a_repeated_word_and_a_common_type_count_for_less():
    doubt = sqrt(0.5) * 0.5
    found = picks({"rash": [HALF_ADE], "Rash now": [HALF_ADE, OUT], "aspirin": [HALF_DRUG]})
    assert found == [
        ("rash", approx(doubt / 5 / 9)),
        ("Rash now", approx(0.3 * doubt / 5.5 / 10)),
        ("aspirin", approx(0.2 * doubt / 5 / 9)),
    ]


def test_a_lexicon_term_is_found_though_the_model_is_sure_it_is_nothing():
    found = picks({"well": [OUT], "itch": [OUT]}, [("ADE", "itch")])
    assert found == [("itch", approx(sqrt(0.3) * 0.7 / 5 / 9)), ("well", 0)]
