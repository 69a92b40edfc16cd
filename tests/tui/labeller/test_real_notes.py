"""The screen on marked-up notes, and under other keyboard layouts."""

from pathlib import Path

import pytest

from alner_tui.text import Span
from alner_tui.text.markup import masked
from alner_tui.tui.labeller.panels import tagged
from tests.tui.labeller.sittings import labelling, project_of, saved, shown

NOTES = Path(__file__).parents[2] / "inputs" / "notes" / "keyboard"


def test_marks_follow_the_readable_text():
    text = masked("<i>An</i> &eacute;ruption<b>!</b>")
    assert tagged(text, [Span(10, 25, "ADE")], ["ADE"]).plain == "An éruption[ADE]!"


@pytest.mark.parametrize("letter", ["с", "ψ"])
async def test_a_letter_of_another_layout_marks_no_word(tmp_path, letter):
    project = project_of(tmp_path, [(NOTES / "note.txt").read_text("utf-8")])
    async with labelling(project) as pilot:
        await pilot.press(letter, "1")
        assert "Latin layout" in shown(pilot.app)
        await pilot.press("d", "1", "enter")
    assert list(saved(project).values()) == [[("варфарин", "Drug")]]


async def test_azerty_is_told_to_hold_shift(tmp_path):
    project = project_of(tmp_path, [(NOTES / "fr.txt").read_text("utf-8")])
    async with labelling(project) as pilot:
        await pilot.press("a", "é")
        assert "hold Shift" in shown(pilot.app)
        await pilot.press("e", "&", "1", "enter")
    assert list(saved(project).values()) == [[("amoxicilline", "Drug")]]
