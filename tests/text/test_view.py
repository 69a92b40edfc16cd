"""Notes as systems hand them over read as their plain text does."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alner_tui.formats.reading import read_documents
from alner_tui.lexicon import Lexicon
from alner_tui.text import Example, Sentence, Span, bio
from alner_tui.text.arrays import word_offsets
from alner_tui.text.markup import masked
from alner_tui.text.sentences import split_sentences
from alner_tui.text.view import View, readable
from benchmarks.rewritings import FORMS, LOSSY

NOTES = Path(__file__).parents[1] / "inputs" / "notes"
TERMS = ["rash", "warfarin", "éruption", "Guillain-Barré", "сыпь", "chest pain"]
WORDS = [*TERMS[:-1], "chest", "pain", "<5", "R&D", "{x}", "5", "mg.", "Plan:", "🙁", "Dr.", "She"]
LEXICON = Lexicon.of(("Term", term) for term in TERMS)

notes = st.lists(
    st.tuples(st.sampled_from(WORDS), st.sampled_from([" ", " ", "\n", "\n\n"])), min_size=1
).map(lambda pairs: "Seen.\n\n" + "".join(map("".join, pairs)).strip())


def sentences(text):
    return [Sentence(0, masked(text)[a:b], "", a, name) for a, b, name in split_sentences(text)]


def reading(text):
    return [([w.lower() for w in s.words], s.section.lower()) for s in sentences(text)]


@pytest.mark.parametrize(
    "folder", ["spaces-for-breaks", "escaped-breaks", "html-rtf", "invisible", "all-caps"]
)
def test_each_form_of_a_note_reads_as_the_plain_one(folder):
    plain, *others = (reading(document.text) for document in read_documents([NOTES / folder]))
    assert others and all(other == plain for other in others)
    assert folder == "invisible" or {name for words, name in plain if "warfarin" in words} <= {
        "medications",
        "hospital course",
    }


@pytest.mark.parametrize("form", FORMS)
@given(notes)
def test_spans_found_in_the_view_map_back_to_the_same_words(form, note):
    text, places = FORMS[form].write(note)
    found = sentences(text)
    spans = [
        (s.start + span.start, s.start + span.end)
        for s, own in zip(found, LEXICON.match(found), strict=True)
        for span in own
    ]
    words = note.split()
    singles = [place for word, place in zip(words, places, strict=True) if word in TERMS]
    phrases = {
        (places[n][0], places[n + 1][1])
        for n in range(len(words) - 1)
        if words[n : n + 2] == ["chest", "pain"]
    }
    assert [span for span in spans if span not in phrases] == singles
    if form not in LOSSY:
        assert reading(text) == reading(note)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("BP <120 and HR >60, seen by <NAME>. R&D; &notes;", None),
        ("See C:\\notes\\new.txt for vomiting\\nausea", None),
        ("Dose &lt; 5&nbsp;mg &amp; caf&#xe9;", "Dose < 5 mg & café"),
        (
            "<div>Rash<!-- x --> <5 cm, <NAME></div><div><br></div><DIV>b</DIV>",
            "Rash <5 cm, <NAME>||b",
        ),
        ("<table><tr><td>aspirin</td><td>81</td></tr><tr><td>b</td></tr></table>", "aspirin 81|b"),
        ("<p>She had a\n   Rash</p><script>a<b</script><ul><li>x<li>y</ul>", "She had a Rash||x|y"),
        ("<b>Meds:</b>\naspirin\nsenna", "Meds:|aspirin|senna"),
        ("&lt;p&gt;a &amp;amp; b&lt;/p&gt;", "a & b"),
        ("<p><![if !supportLists]>1.<![endif]> a<o:p></o:p></p>", "1. a"),
        (r"{\rtf1{\*\generator W;}a\v secret\v0 b{\pict 0a1b}\line\{c\}\tab d}", "ab|{c} d"),
        (r"{\rtf1\ansicpg936 \'c6\'a4\'d5\'ee \uc2\u233\'a8\'a6x}", "皮疹 éx"),
        (r"{\rtf1{\fonttbl{\f1\fcharset204 A;}}\f1\'e4\'e0}", "да"),
        (r"\pard\fs20 a\par b}\par", "a|b"),
        (r"{\\rtf1{\\fonttbl A;}a\\par\nb}", "a|b"),
        (r"{\rtf1 10{\super 9}/L}", "10^9/L"),
        ('<span style="a: b">10<sup>9</sup>/L', "10^9/L"),
        ('<font face="Arial">Rash', "Rash"),
        ("Meds:~a ~5 mg~~b¶\x1b[1mc\x1b[0m", "Meds:|a ~5 mg||b|c"),
        ("About ~5 mg for 2~3 days, or 4~5", None),
        (r"{\E\rtf1 a\E\par b}", "a|b"),
        (r"\H\H\T\P\N\\X0D\\X0A\a\.sp2\b", "H&P|a||b"),
        ("a_x000D_\nb\u2028c vanco\xad\nmycin", "a|b|c vancomycin"),
    ],
)
def test_what_is_read(text, lines):
    shown = readable(masked(text)).strip()
    assert "|".join(" ".join(line.split()) for line in shown.splitlines()) == (lines or text)


SCRAPS = r"<p> </p> <b <!-- --> <![ <style> </style> &amp; &#0; {\rtf1 { } \par \u-10179? \'81"
scraps = st.sampled_from([*SCRAPS.split(), *"a \n\\\xad\u034f", r"\.br\\", r"\n", r"\bin3 "])


@given(st.lists(scraps).map("".join))
def test_no_markup_however_broken_moves_an_offset(text):
    assert len(masked(text)) == len(text)
    view = View(masked(text))
    for index, character in enumerate(view.text):
        start, end = view.back(index, index + 1)
        assert readable(view.masked[start:end]) == character and view.index(start) == index
    if found := sentences(text):
        edges = word_offsets([s.text for s in found], [s.words for s in found])
        assert list(zip(*edges, strict=True)) == [token for s in found for token in s.tokens]


def test_a_model_trains_on_the_readable_words():
    (sentence,) = sentences("<p>On vanco<b>mycin</b> caf&eacute;</p>")
    tagged = bio.tag(Example(sentence, (Span(3, 16, "Drug"),)), ["Drug"])
    assert (tagged.words, tagged.tags) == (["On", "vancomycin", "café"], [0, 1, 0])


@pytest.mark.parametrize(
    "unit", ["<a b='", "<!--", "<p ", "<p>", "<style>", "{", "\\", "&", "a:  ", "C:\\", "A "]
)
def test_unfinished_markup_takes_no_quadratic_time(unit):
    for opening in ("<p>x</p>", "{\\rtf1 "):
        assert sentences(f"Well. {opening}{unit * (60_000 // len(unit))}")[0].words[0] == "Well"


def test_html_and_rtf_files_are_notes(tmp_path):
    note = "Allergies:\nPenicillin\n\nMedications:\nwarfarin"
    forms = {"a.txt": "plain", "a.rtf": "RTF", "b.HTML": "HTML with <br>", "c.rtf": "RTF"}
    for name, form in forms.items():
        (tmp_path / name).write_text(FORMS[form].write(note)[0])
    found = {document.id: reading(document.text) for document in read_documents([tmp_path])}
    assert found == dict.fromkeys("abc", reading(note))
