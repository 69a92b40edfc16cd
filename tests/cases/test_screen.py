from textual.events import MouseMove

from alner_tui.tui.cases import open_review
from tests.cases.sittings import BLEED, RASH, decided, project_of, searched, subject_of

SIZE = (80, 24)
LONG = "\n".join(f"Line {n} is routine." for n in range(60))


def screen_text(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def test_keys_decide_and_correct_a_case(tmp_path):
    project = project_of(tmp_path, ("a", f"{LONG}\nOn digoxin. [bold]\x1b{RASH}\n{LONG}"))
    searched(project)
    with open_review(project, "me", runs_engine=False) as app:
        async with app.run_test(size=SIZE) as pilot:
            await pilot.pause()
            assert f"[bold]␛{RASH}" in screen_text(app)
            await pilot.press("d", *"digoxin; zinc", "enter", "2", "h", "y")
            assert "1 case in 1 patient" in screen_text(app)
            (case,) = subject_of(project).book.cases()
            assert (case.drugs, case.is_past) == (("digoxin",), True)
            await pilot.press("u", "n", "percent_sign")
            assert "rejected 1" in " ".join(screen_text(app).split())
    assert decided(project) == [("a", "rash", "rejected")]


async def test_an_event_is_added_by_typing_or_dragging(tmp_path):
    project = project_of(tmp_path, ("a", f"Felt wobbly and queer. {BLEED}"))
    searched(project)
    with open_review(project, "me", runs_engine=False) as app:
        async with app.run_test(size=SIZE) as pilot:
            await pilot.press("a", *"zzz", "enter")
            assert "does not hold those words" in screen_text(app)
            await pilot.press("a", *"queer", "enter", "y")
            assert "Already confirmed for this patient: queer" in screen_text(app)
            await pilot.mouse_down("NoteView", (8, 0))
            app.screen.view.on_mouse_move(_dragging_to(app, 10))
            await pilot.mouse_up("NoteView", (10, 0))
            await pilot.press("y")
    assert [words for _, words, _ in decided(project)] == ["queer", "wobbly"]


def _dragging_to(app, x):
    return MouseMove(app.screen.view, x, 0, 0, 0, 1, False, False, False)


async def test_an_audited_note_counts_only_once_its_end_was_shown(tmp_path):
    project = project_of(tmp_path, ("a", LONG))
    searched(project)
    with open_review(project, "me", runs_engine=False) as app:
        async with app.run_test(size=SIZE) as pilot:
            await pilot.press("A", "n")
            assert "0 patients read" in screen_text(app)
            while "Line 59" not in screen_text(app):
                await pilot.press("n")
            await pilot.press("n")
            assert "No note of the audit is left" in screen_text(app)
