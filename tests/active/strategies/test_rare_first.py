from pytest import approx

from alner_tui.active.strategies.rare_first import Tuning, rare_first
from alner_tui.lexicon import Lexicon
from tests.candidates import Reading, set_candidates

OUT, HALF_ADE, HALF_DRUG = [1, 0, 0, 0, 0], [0.5, 0.5, 0, 0, 0], [0.5, 0, 0, 0.5, 0]
LABELLED = {"fine": Reading([OUT], 1, (1, 0))}


def picks(words, levelling=0, **fields):
    readings = {text: Reading(marginals, 0.5, (1, 0)) for text, marginals in words.items()}
    pool = set_candidates(readings, LABELLED, **fields)
    found = rare_first(pool, Tuning(hunting=False, levelling=levelling))
    return [(pool.sentences[pick.position].text, pick.score) for pick in found]


def test_a_repeated_word_and_a_common_type_count_for_less():
    found = picks({"rash": [HALF_ADE], "Rash now": [HALF_ADE, OUT], "aspirin": [HALF_DRUG]})
    assert found == [
        ("rash", approx(0.25 / 5 / 9)),
        ("aspirin", approx(0.5 * 0.25 / 5 / 9)),
        ("Rash now", approx(0.6 * 0.25 / 5.5 / 10)),
    ]


def test_a_lexicon_term_is_found_though_the_model_is_sure_it_is_nothing():
    lexicon = Lexicon.of([("ADE", "itch"), ("ADE", "fine")])
    found = picks({"well": [OUT], "fine": [OUT], "itch": [OUT]}, lexicon=lexicon)
    assert found == [
        ("itch", approx(0.3 * 0.7 / 5 / 9)),
        ("fine", approx(0.15 * 0.85 / 5.3 / 9)),  # Once labelled already, and as nothing.
        ("well", 0),
    ]


def test_a_type_with_no_labels_is_sought_by_its_name():
    found = picks({"well": [OUT], "Animals": [OUT]}, types=("ADE", "LabAnimal"))
    assert found == [("Animals", approx(0.5 * 0.3 * 0.7 / 5 / 9)), ("well", 0)]


def test_levelling_lifts_a_type_that_the_model_hardly_doubts():
    words = {"itch": [[0.9, 0.1, 0, 0, 0]], "aspirin": [HALF_DRUG]}
    assert picks(words)[0][0] == "aspirin"
    assert picks(words, 1)[0] == ("itch", approx(0.09 / 9 / 5 / (0.09 / 9 / 2 + 0.003)))
