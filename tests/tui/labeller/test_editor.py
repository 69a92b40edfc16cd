from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from alner_tui.text import Sentence, Span
from alner_tui.tui.labeller.drawing import draw, wrap
from alner_tui.tui.labeller.editor import LETTERS, Editor
from alner_tui.tui.safe import visible
from benchmarks.labelling_typist import ACTIONS


def editor_of(text, *spans, suggested=False):
    return Editor(Sentence(1, text), spans, suggested)


def mentions(editor):
    return [(editor.text[span.start : span.end], span.label) for span in editor.spans]


def mark(editor, letters, label):
    for letter in letters:
        editor.jump(letter)
    editor.mark(label)


def test_no_letter_is_also_a_command():
    assert not set(LETTERS) & set(ACTIONS)


def test_a_mark_replaces_the_suggestions_that_it_touches():
    editor = editor_of("acute renal failure", Span(6, 11, "Drug"), suggested=True)
    mark(editor, "ad", "ADE")
    assert mentions(editor) == [("acute renal failure", "ADE")]


def test_a_span_nests_in_a_confirmed_one_and_with_plus_in_any():
    editor = editor_of("lung cancer")
    mark(editor, "ac", "Disease")
    mark(editor, "a", "Organ")
    editor.toggle_nesting()
    mark(editor, "c", "Disease")
    assert mentions(editor) == [
        ("lung", "Organ"),
        ("lung cancer", "Disease"),
        ("cancer", "Disease"),
    ]


def test_a_discontinuous_span_survives_marking_retyping_and_nudging():
    gapped = Span(0, 18, "Site", ((0, 4), (15, 18)))
    editor = editor_of("left and right arm pain", gapped)
    mark(editor, "de", "Site")
    assert gapped in editor.spans
    editor.hop(-1)
    editor.mark("Part")
    editor.nudge(1, 1)
    assert editor.spans[0] == Span(0, 23, "Part", ((0, 4), (15, 23)))


def test_a_span_that_began_in_the_sentence_before_stays_whole():
    editor = editor_of("failure today", Span(-6, 7, "ADE"))
    editor.hop(1)
    editor.mark("Reason")
    assert editor.spans == [Span(-6, 7, "Reason")]


def test_characters_inside_a_word():
    editor = editor_of("hepatotoxicity")
    editor.move_character(1)
    for _ in range(5):
        editor.move_character(1, extend=True)
    editor.mark("Organ")
    assert mentions(editor) == [("hepato", "Organ")]


def test_an_accent_is_not_parted_from_its_letter():
    editor = editor_of("cafe\u0301s")
    editor.move_character(-1, extend=True)
    assert editor.selection == (0, 5)


def test_letters_reach_every_word_of_a_long_sentence():
    editor = editor_of("stable " * 40 + "warfarin")
    editor.turn_page()
    mark(editor, LETTERS[40 - len(LETTERS)], "Drug")
    assert mentions(editor) == [("warfarin", "Drug")]


WAYS = st.sampled_from([-1, 1])
STEPS = st.one_of(
    st.tuples(st.sampled_from(["move_word", "move_character"]), WAYS, st.booleans()),
    st.tuples(st.just("nudge"), st.sampled_from([0, 1]), WAYS),
    st.tuples(st.just("jump"), st.sampled_from("acde")),
    st.tuples(st.just("mark"), st.sampled_from("AB")),
    st.tuples(st.just("hop"), WAYS),
    st.tuples(st.sampled_from(["delete", "toggle_nesting", "turn_page", "cancel"])),
)  # fmt: skip
TEXTS = st.text("ab1 .\n\x1b\u0301\u200d\u200b肺🙂", min_size=1, max_size=40).filter(str.strip)


@given(TEXTS, st.lists(STEPS, max_size=25))
def test_any_keys_leave_valid_spans_and_can_all_be_undone(text, steps):
    editor = editor_of(text)
    for name, *arguments in steps:
        getattr(editor, name)(*arguments)
        assert 0 <= editor.selection[0] < editor.selection[1] <= len(text)
    final = editor.spans
    assert all(0 <= span.start < span.end <= len(text) for span in final)
    rows = [draw(line, editor, (), "AB") for line in wrap(text, 12)]
    assert "".join(row[1].plain for row in rows) == visible(text)
    while editor.undo():
        pass
    assert editor.spans == []
    while editor.redo():
        pass
    assert editor.spans == final


def test_a_tag_stands_under_its_span_after_wide_characters():
    text = "👩‍⚕️ 肺炎 gave aspirin"
    editor = editor_of(text, Span(text.index("aspirin"), len(text), "Drug"))
    _, line, tags = draw(wrap(text, 60)[0], editor, (), ["Drug"])
    assert tags.plain.index("Drug") == cell_len(line.plain.removesuffix("aspirin"))
