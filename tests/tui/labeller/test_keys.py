import pytest

from alner_tui.errors import AlnerError
from alner_tui.store.sentences import read_examples
from alner_tui.text import Span
from alner_tui.tui.labeller import open_labeller
from alner_tui.tui.labeller.editor import LETTERS
from alner_tui.tui.labeller.guide import farewell
from tests.tui.labeller.sittings import labelling, project_of, saved, shown


async def test_rebound_keys_act_and_the_footer_help_and_letters_follow(tmp_path):
    keys = {"save": "ctrl+s", "delete": "c", "type_1": "&"}
    project = project_of(tmp_path, ["one two three"], keys=keys)
    async with labelling(project) as pilot:
        assert "Ctrl+S save" in shown(pilot.app) and " &  Drug" in shown(pilot.app)
        assert list(pilot.app.session.visit.editor.letters) == ["a", "d", "e"]
        await pilot.press("enter")
        assert "Enter does nothing here" in shown(pilot.app)
        await pilot.press("?")
        assert "c       delete the span" in shown(pilot.app)
        await pilot.press("escape", *"a&d&c", "ctrl+s")
    assert saved(project) == {"one two three": [("one", "Drug")]}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"safe": "f11"}, "Did you mean 'save'"),
        ({"skip": "x"}, "both 'skip' and 'delete'"),
        ({"skip": "control-s"}, "is not a key"),
        ({"skip": " "}, "has no key"),
    ],
)
def test_a_wrong_binding_is_refused(tmp_path, keys, message):
    project = project_of(tmp_path, ["Well."], keys=keys)
    with pytest.raises(AlnerError, match=message), open_labeller(project, "ana"):
        pass


async def test_a_key_that_does_nothing_says_why(tmp_path):
    async with labelling(project_of(tmp_path, ["one two"])) as pilot:
        assert pilot.app.session.visit.editor.alphabet == LETTERS
        for key, why in [
            ("x", "no span is selected"),
            ("7", "no type has that key"),
            ("U", "nothing was undone"),
            ("b", "no earlier sentence"),
            ("=", "only one version"),
            ("home", "Home does nothing"),
            ("z", "No word has the letter z"),
        ]:
            await pilot.press(key)
            assert why in shown(pilot.app)
        await pilot.press("a", "1")
        assert "nothing" not in shown(pilot.app)


async def test_a_span_with_a_gap_is_made_and_grown(tmp_path):
    project = project_of(tmp_path, ["left and right upper arm sore"])
    async with labelling(project) as pilot:
        await pilot.press(*"a|f2", *"|g2", "enter")
    assert read_examples(project)[0].spans == (Span(0, 29, "ADE", ((0, 4), (21, 29))),)


async def test_the_cues_give_a_span_its_context_and_a_key_corrects_it(tmp_path):
    project = project_of(tmp_path, ["Denies zorbing."])
    async with labelling(project) as pilot:
        await pilot.press("c", "2")
        assert "ADE negated" in shown(pilot.app) and "“Denies”" in shown(pilot.app)
        await pilot.press(":", "n", "enter")
        await pilot.press(":", "h", "i", "enter")
        await pilot.press("enter")
    assert read_examples(project)[0].spans[0].attributes == (("historical", True),)


async def test_quitting_says_what_was_done_and_what_is_next(tmp_path):
    project = project_of(tmp_path, [f"Walked {n} metres." for n in range(5)])
    async with labelling(project) as pilot:
        await pilot.press("a", "2", "enter", "s", "a", "1", "q")
    said = farewell(pilot.app.session)
    assert "saved 1 sentence" in said and "1 ADE, and skipped 1" in said
    assert "come first next time" in said and "Next: `alner label`" in said
