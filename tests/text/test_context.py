import re

import pytest

from alner_tui.config.context import ContextSettings
from alner_tui.text.context import ContextRules
from alner_tui.text.notes import sentences_of

# Each span is written {words|attributes}. A language model wrote the sentences and labelled them.
NOTES = [
    "No evidence of {GI bleed|negated}.",
    "Denies {nausea|negated}, {vomiting|negated} or {rash|negated}, but has {diarrhea|}.",
    "She didn't have any {bleeding|negated} on apixaban.",
    "{Pneumonitis|negated} was ruled out.",
    "{Rash|negated}: none. {Itch|}: mild.",
    "No {fever|negated}, and she developed a {rash|} on day 3.",
    "No {fevers|negated}, new {rash|} since starting lamotrigine.",
    "Denies {fever|negated}, new {rashes|negated} or {cough|negated}.",
    "No {distress|negated}, {tremor|} worse on lithium.",
    "Metoprolol 25 mg, hold for {hypotension|hypothetical}.",
    "There was no improvement in the {neuropathy|}.",
    "Tolerated vancomycin without {flushing|negated} or {hypotension|negated}.",
    "Not taking lisinopril because of {cough|}.",
    "He was not able to tolerate metformin due to {diarrhea|}.",
    "Gram-negative {sepsis|} followed chemotherapy.",
    "ROS: negative for {chest pain|negated}, positive for {dizziness|}.",
    "Neither {hives|negated} nor {wheeze|negated} was seen.",
    "{Hepatotoxicity|uncertain} cannot be excluded.",
    "Possible {serotonin syndrome|uncertain}.",
    "Concern for {HIT|uncertain}, so heparin was held.",
    "The {rash|} is likely due to amoxicillin.",
    "Call the clinic if you notice {bleeding|hypothetical} or {black stools|hypothetical}.",
    "We discussed the risks of {tendon rupture|hypothetical} and {neuropathy|hypothetical}.",
    "Amiodarone can cause {thyroid disease|hypothetical}.",
    "Counseled on {hypoglycemia|hypothetical}.",
    "Monitor for {QT prolongation|hypothetical}.",
    "Ondansetron as needed for {nausea|hypothetical}.",
    "Stop the drug should {a rash|hypothetical} appear.",
    "Return to the ED for {fever|hypothetical} or {chills|hypothetical}.",
    "Side effects such as {drowsiness|hypothetical} were reviewed.",
    "Call us if you have:\n- {Fever|hypothetical}\n- {A new rash|hypothetical}",
    "History of {angioedema|historical} on lisinopril, now with {cough|}.",
    "A 3-day history of {vomiting|} after starting codeine.",
    "She had {pancreatitis|historical} in 2014.",
    "He had {myalgia|historical} on simvastatin five years ago.",
    "PAST MEDICAL HISTORY:\n{Statin myopathy|historical}\n\nPLAN:\nTreat the {rash|}.",
    "Her mother had {anaphylaxis|family} to penicillin.",
    "His wife reports that he had a {seizure|}.",
    "Family history of {malignant hyperthermia|family}.",
    "FAMILY HISTORY:\n{Stroke|family} at 60.",
    "Allergies: penicillin ({hives|allergy}), codeine ({nausea|allergy}).",
    "ALLERGIES:\nSulfa - {rash|allergy}\n\nHPI:\nShe has a {rash|}.",
    "No known drug allergies, but she developed {hives|} after cefazolin.",
    "<p>No <b>{rash|negated}</b>.</p><p>Has {nausea|}.</p>",
]


def cues_of(marked, rules=None):
    head, *rest = re.split(r"\{(.*?)\|(.*?)\}", marked)
    spans = []
    for words, tail in zip(rest[::3], rest[2::3], strict=True):
        spans.append((len(head), len(head) + len(words)))
        head += words + tail
    return (rules or ContextRules()).in_note(sentences_of(head), spans), rest[1::3]


@pytest.mark.parametrize("note", NOTES)
def test_attributes(note):
    found, expected = cues_of(note)
    assert [" ".join(cues) for cues in found] == expected


def test_each_attribute_names_its_cue():
    found, _ = cues_of("No evidence of {bleeding|}.\n\nFamily History:\n{Gout|}")
    assert found == [{"negated": "No evidence of"}, {"family": "Family History"}]


def test_a_projects_cues_add_to_and_overrule_the_built_in_ones():
    settings = ContextSettings(
        before={"negated": ["kein"]}, stops={"negated": ["aber"]}, ignore={"negated": ["no end of"]}
    )
    note = "Kein {Fieber|negated}, aber {Husten|}. No end of {nausea|}. No {rash|negated}."
    found, expected = cues_of(note, ContextRules(settings))
    assert [" ".join(cues) for cues in found] == expected
