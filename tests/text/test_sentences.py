import pytest
from hypothesis import given
from hypothesis import strategies as st

from alner_tui.errors import AlnerError
from alner_tui.text.markup import masked
from alner_tui.text.sentences import SentenceMode, split_sentences
from alner_tui.text.tokens import count_cost_tokens
from alner_tui.text.view import readable

WRAPPED = "She came to the clinic on Monday with a week of nausea and poor intake,"

# A bar marks each boundary.
CASES = [
    "Found to have acute renal\nfailure.",
    f"{WRAPPED}\nand was sent in from there once all the labs had shown acute renal\nfailure.",
    f"{WRAPPED}\nlike most of those whom the service has seen between the ages of 18 and\n64.",
    "Seen by Dr. Lee today.| He agrees.",
    "Give 0.5 mg p.o. b.i.d. for a week.| Then stop.",
    "Continue lasix p.o. b.i.d.| She will call.",
    "TYLENOL NO. 3, ONE Q.6H. P.R.N. PAIN.",
    "PERCOCET TWO TABLETS Q.4-6H. P.R.N. PAIN.",
    "Latanoprost 0.005% Ophth. Soln. 1 DROP BOTH EYES",
    "Gave 5 mg./kg. i.v. at once.",
    "Medications:|\n1. aspirin 81 mg daily|\n2. warfarin 5 mg p.o. q.h.s.|\n3. senna",
    "Home meds:|\nlisinopril 10 mg daily|\nmetformin 500 mg twice a day",
    "HPI:|\r\n\r\nfever",
    "Cultures grew E. coli and S. aureus.| Started cefazolin.",
    "pt afebrile.| denies pain.",
    "Stop it if a rash appears. ( 5.2 )|\n\nCall us.",
    "He started ART.| Viral load fell.| It grew staph.| Cefazolin was given.",
    "Has intermit. claudication and Strep. Pyogenes.",
    "It was stopped.|She is well.",
    "She  was given  Aspirin by Dr.  Lee.",
    "aspirin 81 mg|  senna 2 tablets|  warfarin 5 mg",
    "NO E. COLI WAS SEEN.| GAVE 5 MG. DAILY.",
    "هل تتألم؟| لا.",
    "发热。|咳嗽。",
]


def pieces(text, mode=SentenceMode.AUTO):
    return [readable(masked(text)[start:end]) for start, end, _ in split_sentences(text, mode)]


@pytest.mark.parametrize("case", CASES)
def test_boundaries(case):
    assert pieces(case.replace("|", "")) == [part.strip() for part in case.split("|")]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_sections(newline):
    lines = [
        *["Allergies:", "", "Penicillin", "Sulfa", ""],
        *["EXAM", "Skin: clear.", "Warm.", "", "Rash.", ""],
        *["Hospital Course", "Improved.", ""],
        *["Plan: home.", "", "Call us."],
    ]
    text = newline.join(lines)
    sections = {text[start:end]: section for start, end, section in split_sentences(text)}
    assert sections["Sulfa"] == "Allergies"
    assert sections["Warm."] == "Skin"
    assert sections["Rash."] == "EXAM"
    assert sections["Improved."] == "Hospital Course"
    assert sections["Call us."] == "Plan"


def test_other_modes():
    assert pieces("One. Two\nthree\n", SentenceMode.LINE) == ["One. Two", "three"]
    assert pieces("One. Two\nthree\n", SentenceMode.RECORD) == ["One. Two\nthree"]
    with pytest.raises(AlnerError, match="--sentences auto"):
        split_sentences("word " * 20_000, SentenceMode.RECORD)


@given(
    st.lists(st.sampled_from([*"a1.:-( \n\r。\u200b\x0c", "Dr", "HPI", "word " * 14])).map("".join)
    | st.text(),
    st.sampled_from(SentenceMode),
)
def test_every_visible_character_is_in_one_sentence(text, mode):
    found = pieces(text, mode)
    assert "".join("".join(found).split()) == "".join(readable(masked(text)).split())
    assert all(piece and piece == piece.strip() for piece in found)


@pytest.mark.parametrize("unit", ["stable ", "a", " ", ".", ". ", "a. ", ".)", "-", "A\n", "( 1.1"])
def test_hostile_text_is_cut_to_size(unit):
    """Were any rule quadratic, this would not end."""
    found = pieces(f"x. {unit * (200_000 // len(unit))} warfarin")
    assert max(map(len, found)) <= 1_500
    assert found[-1].endswith("warfarin")


@given(st.text(st.characters(max_codepoint=127)))
def test_ascii_text_costs_what_any_other_would(text):
    assert count_cost_tokens(text) + 1 == count_cost_tokens(f"{text} é")
