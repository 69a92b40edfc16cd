from pathlib import Path

import pytest

from alner_tui.formats.reading import read_documents
from alner_tui.text.headings import section_kind
from alner_tui.text.sentences import split_sentences
from alner_tui.text.tokens import split_words

NOTES = Path(__file__).parents[1] / "inputs" / "notes"


@pytest.mark.parametrize(
    ("note", "section"),
    [
        ("FHx: mother had a stroke.\nWe gave @.", ""),
        ("FHx: mother had a stroke.\n\nWe gave @.", ""),
        ("FHx: mother had a stroke. Will start @.", ""),
        ("FHx: mother had a stroke. Father took @.", "FHx"),
        ("FHx: as below\n- father took @", "FHx"),
        ("Plan:\n1. Rest.\nFHx: none.\n\n2. Give @.", "Plan"),
        ("Allergies: penicillin\nShe takes @.", ""),
        ("Allergies:\nPenicillin: rash\n@: hives", "Allergies"),
        ("Allergies:\nPENICILLIN\nCODEINE\n@", "Allergies"),
        ("ALLERGIES\n\nPENICILLIN\n\nCODEINE\n\n@", "ALLERGIES"),
        ("Allergies: penicillin Home Medications: @ 5 mg", "Home Medications"),
        ("Allergies:\nnone\nmedications:\n@", "medications"),
        ("Allergies:\nnone\nCurrent Medications\n@", "Current Medications"),
        ("Well. ALLERGIES none MEDICATIONS @ 5 mg", "MEDICATIONS"),
        ("Cardiac Medications: @", "Cardiac Medications"),
        ("Medications: aspirin 81 mg\n@ 5 mg", "Medications"),
        ("## Past Medical History\n@", "Past Medical History"),
        ("**Allergies:** @", "Allergies"),
        ("FHx: father had a stroke\n1. Start @", ""),
        ("Family History:\nMother had a stroke.\n\nShe bled on @.", ""),
        ("Family History:\nMother had a stroke.\n\nFather bled on @.", "Family History"),
        ("ALLERGIES  Penicillin    CURRENT MEDICATIONS  @ 5 mg", "CURRENT MEDICATIONS"),
        ("Allergies:\tPenicillin\tMEDICATIONS\t@ 5 mg", "MEDICATIONS"),
        ("Plan - give @", "Plan"),
        ("Results:\nPartial response (HCV RNA: 12) on @.", "Results"),
        ("Жалобы:\n@", "Жалобы"),
    ],
)
def test_the_section_of_a_drug(note, section):
    text, at = note.replace("@", "Warfarin"), note.index("@")
    assert [name for start, end, name in split_sentences(text) if start <= at < end] == [section]


@pytest.mark.parametrize(
    ("kind", "headings"),
    [
        ("allergies", ["ALLERGIES", "Drug Allergies", "Allergies/Adverse Reactions"]),
        ("family history", ["FHx", "Family Hx", "Family Medical History"]),
        ("medications", ["Meds", "Medications on Admission", "Medications stopped this stay"]),
        ("past history", ["PMH", "Past Medical/Surgical History", "MEDICAL HISTORY"]),
        ("plan", ["A/P", "Assessment & Plan", "Recommendations"]),
        ("other", ["", "Skin"]),
    ],
)
def test_kinds(kind, headings):
    assert {section_kind(heading) for heading in headings} == {kind}


def test_no_term_is_cut_at_its_short_form():
    english, german = read_documents([NOTES / "short-forms"])
    for document, count in ((english, 3), (german, 2)):
        found = split_sentences(document.text)
        assert len(found) == count
        assert all(any(a <= s.start and s.end <= b for a, b, _ in found) for s in document.spans)


@pytest.mark.parametrize(
    "note",
    [
        "Grew Enterob. cloacae and Cand. albicans.| Has musc. pain.",
        "Gave Inj. Ceftriaxone and Sod. Valproate.| Take 1 Tab.| Rest well.",
    ],
)
def test_short_forms_of_other_wards(note):
    text = note.replace("|", "")
    assert [text[a:b] for a, b, _ in split_sentences(text)] == note.split("| ")


def test_other_scripts():
    hebrew, hindi = (document.text for document in read_documents([NOTES / "other-scripts"]))
    assert [len(split_sentences(text)) for text in (hebrew, hindi)] == [1, 3]
    assert split_words(hindi) == hindi.replace("।", " ।").split()
    assert split_words("مَرِيض வாந்தி می\u200cشود") == ["مَرِيض", "வாந்தி", "می\u200cشود"]
