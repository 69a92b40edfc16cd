import re

import pytest

from alner_tui.text.notes import sentences_of
from alner_tui.text.suspects import DrugMention, Suspects

CONCEPTS = {"lasix": "furosemide"}


def suspects(note):
    found = re.finditer(r"(?i)amoxicillin|prednisone|lasix|furosemide|codeine", note)
    drugs = [DrugMention(*m.span(), m[0], CONCEPTS.get(m[0].lower(), m[0].lower())) for m in found]
    return Suspects(sentences_of(note), drugs).of(re.search("rash", note).span())


@pytest.mark.parametrize(
    "note",
    [
        "He took amoxicillin for a week. Then he had a rash. It was treated with prednisone.",
        "She is on prednisone. A rash appeared, so amoxicillin was stopped.",
        "He takes prednisone and has an amoxicillin-induced rash.",
        "Allergies: codeine\n\nHPI: He began amoxicillin in May. He is well. He has a rash.",
    ],
)
def test_the_blamed_drug_comes_first(note):
    assert suspects(note)[0] == "amoxicillin"


def test_synonyms_are_one_drug():
    assert suspects("Lasix was begun. The rash was due to furosemide.") == ("Lasix",)


def test_a_note_without_drugs_has_no_suspects():
    assert suspects("He has a rash.") == ()


def test_an_event_in_an_endless_list_weighs_only_the_drugs_near_it():
    text = "warfarin,rash," + "aspirin,rash," * 500
    drugs = [DrugMention(0, 8, "warfarin", "w", 1e3)]  # Weighty enough to win from anywhere.
    drugs += [DrugMention(at, at + 7, "aspirin", "a") for at in range(14, len(text), 13)]
    suspects = Suspects(sentences_of(text), drugs)
    assert suspects.of((9, 13)) == ("warfarin",)
    assert suspects.of((len(text) - 5, len(text) - 1)) == ("aspirin",)
