import json
import os
import sqlite3
import subprocess
import sys

import pytest
from textual import events

from alner_tui.store.sentences import read_examples
from alner_tui.text import Span
from alner_tui.text.sentences import SentenceMode
from alner_tui.tui.labeller import open_labeller
from alner_tui.workflows.live import LiveEngine
from benchmarks.labelling_typist import keys_for
from tests.tui.labeller.sittings import labelling, project_of, saved, shown, sitting, until

NOTE = "Hospital Course:\nAdmitted. She developed a cough on lisinopril 10 mg. It was held."


def place_of(app, words):
    rows = shown(app).splitlines()
    row = next(n for n, text in enumerate(rows) if words in text)
    return rows[row].index(words), row


async def test_letters_and_a_digit_mark_a_span_and_q_quits(tmp_path):
    project = project_of(tmp_path, ["Took zorb 5 and felt very odd."])
    async with labelling(project) as pilot:
        await pilot.press(*"c1gi2", "enter")
        assert "Nothing is left to label" in shown(pilot.app)
        await pilot.press(*"ax1us!=;", "enter", "q")  # With no sentence, only undo does anything.
    assert pilot.app.return_code == 0
    [stored] = project.db.execute("SELECT spans FROM labels").fetchone()
    assert json.loads(stored) == [
        {"start": 5, "end": 9, "label": 1},
        {"start": 21, "end": 29, "label": 2},
    ]


@pytest.mark.parametrize(
    ("text", "mentions"),
    [
        ("metformin500mg q6h 5mg/kg", ["metformin", "500mg", "q6h", "5mg", "kg"]),
        ("has a abscess", ["a "]),
        ("👩‍⚕️ gave 肺炎 cafe\u0301 aspirin", ["炎", "cafe\u0301", "aspirin"]),
        ("HPI:\r\n\r\nacute renal\nfailure (TNF)-alpha", ["renal\nfailure", "(TNF)"]),
        ("hepatotoxicity " + "stable " * 70 + "warfarin", ["tox", "stable warfarin"]),
    ],
    ids=["inside words", "one letter", "wide", "line ends", "long"],
)
async def test_any_span_can_be_typed_exactly(tmp_path, text, mentions):
    project = project_of(tmp_path, [text])
    gold = {Span(text.index(m), text.index(m) + len(m.strip()), "ADE") for m in mentions}
    async with labelling(project) as pilot:
        for key in keys_for(pilot.app.session.visit.editor, gold, ("Drug", "ADE")):
            await pilot.press(key)
    assert set(read_examples(project)[0].spans) == gold


async def test_arrows_and_vim_keys(tmp_path):
    project = project_of(tmp_path, ["one two three four five"])
    async with labelling(project) as pilot:
        await pilot.press("right", "shift+right", "1", *"lL2", "{", "[", "u", "U", "enter")
    assert saved(project)["one two three four five"] == [
        ("two three", "Drug"),
        ("three four", "ADE"),
    ]


async def test_a_burst_of_keys_goes_into_the_note_that_it_opens(tmp_path):
    async with labelling(project_of(tmp_path, ["Gave aspirin."])) as pilot:
        for character in "!sux":
            pilot.app.post_message(events.Key(character, character))
        await pilot.press("enter")
        assert pilot.app.session.flag.note == "sux"


async def test_a_half_marked_sentence_is_no_label_and_comes_back_after_q(tmp_path):
    project = project_of(tmp_path, [f"Walked {n} metres." for n in range(30)])
    async with labelling(project) as pilot:
        sentence = pilot.app.session.visit.task.sentence
        await pilot.press(*"a2q")
    assert saved(project) == {}
    with sitting(project) as session:
        assert session.visit.task.sentence == sentence
        assert session.visit.editor.spans == [Span(0, 6, "ADE")]


async def test_the_mouse_selects_sets_a_type_and_saves(tmp_path):
    project = project_of(tmp_path, ["She felt very odd today."])
    async with labelling(project) as pilot:
        await pilot.mouse_down(offset=place_of(pilot.app, "very"))
        await pilot.click(offset=place_of(pilot.app, "odd"), shift=True)
        await pilot.click(offset=place_of(pilot.app, "ADE"))
        await pilot.click(offset=place_of(pilot.app, "Enter save"))
    assert saved(project) == {"She felt very odd today.": [("very odd", "ADE")]}


async def test_each_of_18_types_is_reachable(tmp_path):
    types = [f"Kind{n}" for n in range(1, 19)]
    project = project_of(tmp_path, ["one two three"], types)
    async with labelling(project) as pilot:
        assert all(name in shown(pilot.app) for name in types)
        await pilot.press(*"a0c", "f8", "d", "space", *"d15", "enter")
        await pilot.press("enter")
    assert [label for _, label in saved(project)["one two three"]] == ["Kind10", "Kind18", "Kind15"]


async def test_markup_and_control_characters_stay_text_on_every_screen(tmp_path):
    text = "[x] by [NAME] [**2151-7-16**] [/day] a\x1b[2Jb\x07\x08"
    project = project_of(tmp_path, [text], ["[/b]"], guidelines={"[/b]": "see [/i]"})
    async with labelling(project, "[/u]") as pilot:
        await pilot.press("1")
        assert "see [/i]" in shown(pilot.app) and "a␛[2Jb␇␈" in shown(pilot.app)
        await pilot.press("!", *"[/n]", "enter")
        await pilot.press("enter", "b")
        assert "⚑ [/n]" in shown(pilot.app)
        for key, expected in [("/", "[**2151-7-16**] [/day]"), ("%", "[/b]"), ("space", "[/i]")]:
            await pilot.press(key)
            await pilot.pause()
            assert expected in shown(pilot.app) and "\x1b" not in shown(pilot.app)
            await pilot.press("escape")


async def test_a_full_disk_gives_a_message_and_keeps_the_sentence(tmp_path):
    project = project_of(tmp_path, ["aspirin " * 600])
    async with labelling(project) as pilot:
        db, visit = pilot.app.session.tasks.project.db, pilot.app.session.visit
        db.execute("PRAGMA max_page_count = 1")
        await pilot.press("a", "2", "enter")
        assert "Not saved" in shown(pilot.app) and "disk is full" in shown(pilot.app)
        assert pilot.app.session.visit is visit and saved(project) == {}
        db.execute("PRAGMA max_page_count = 100000")
        await pilot.press("enter")
        assert "Not saved" not in shown(pilot.app)
    assert next(iter(saved(project).values()))[0] == ("aspirin", "ADE")


async def test_no_key_waits_for_the_engines_database(tmp_path):
    project = project_of(tmp_path, ["Gave aspirin.", "Gave heparin."])
    async with labelling(project) as pilot:
        engine = sqlite3.connect(project.root / "runs.db")
        engine.execute("BEGIN EXCLUSIVE")
        pilot.app.screen.poll()
        await pilot.press("enter", "enter")
        engine.close()
    assert len(saved(project)) == 2


async def test_search_opens_a_sentence_and_types_change_midway(tmp_path):
    project = project_of(tmp_path, ["Nausea after warfarin.", "Walked today."])
    async with labelling(project) as pilot:
        await pilot.press("%", "r", *"Med", "enter")
        await pilot.press("a", *"ADE", "enter")
        assert "already a type" in shown(pilot.app)
        await pilot.press("a", *"Act", "enter")
        await pilot.press("escape")
        await pilot.press("/", *"walked", "enter")
        await pilot.press("enter")
        await pilot.press("a", "3", "enter", "enter")
    assert saved(project) == {
        "Nausea after warfarin.": [("warfarin", "Med")],
        "Walked today.": [("Walked", "Act")],
    }


async def test_the_engine_retrains_behind_the_sentence_and_its_death_stops_nothing(tmp_path):
    project = project_of(
        tmp_path, [f"Gave aspirin on day {n}." for n in range(20)], retrain_every=3
    )
    async with labelling(project, runs_engine=True) as pilot:
        session, engine = pilot.app.session, pilot.app.engine
        await until(lambda: session.tasks.feed.queue)
        await pilot.press("enter", "enter", "enter", "tab", "x")
        visit = session.visit
        await until(lambda: "model 1" in shown(pilot.app))
        assert session.visit is visit and visit.editor.spans == []
        await pilot.press("enter", "b")
        assert session.visit.editor.spans == []  # A deleted suggestion stays deleted.
        await pilot.press("escape")
        assert session.visit.task.sentence.id in [
            item.sentence for item in session.tasks.feed.queue
        ]
        engine._child.kill()
        await until(lambda: "killed" in shown(pilot.app))
        await pilot.press("enter")
    assert len(saved(project)) == 5


async def test_a_missing_encoder_is_reported_before_any_label(tmp_path):
    (tmp_path / "empty").mkdir()
    flags = {"learner": "transformer", "transformer.encoder": str(tmp_path / "empty")}
    project = project_of(tmp_path / "project", ["Gave aspirin."])
    async with labelling(project, runs_engine=True, **flags) as pilot:
        await until(lambda: "config.json" in shown(pilot.app))
        assert "Gave aspirin." in shown(pilot.app)


async def test_the_starter_model_suggests_an_event_before_any_label(tmp_path, default_encoder):
    project = project_of(tmp_path, ["She developed a severe rash caused by amoxicillin."])
    LiveEngine(project, project.settings({"learner": "transformer"})).step()
    async with labelling(project) as pilot:
        assert "starter model" in shown(pilot.app) and "ADE?" in shown(pilot.app)


def test_the_screen_imports_no_learner():
    code = (
        "import sys, alner_tui.tui.labeller; print({'torch', 'scipy', 'sklearn'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("name", ["sentence", "no-colour", "help", "review", "progress", "dispute"])
def test_snapshot(tmp_path, snap_compare, monkeypatch, name):
    monkeypatch.setitem(os.environ, "NO_COLOR", "1")
    if name != "no-colour":
        monkeypatch.delenv("NO_COLOR")
    guidelines = {"Drug": "A medicine, by any name."}
    project = project_of(tmp_path, [NOTE], mode=SentenceMode.AUTO, overlap=1, guidelines=guidelines)
    if name in ("review", "progress", "dispute"):
        for annotator in ("ben", "ana"):
            with sitting(project, annotator) as session:
                while session.visit:
                    session.accept()
    keys = {
        "help": ["?"],
        "review": ["/"],
        "progress": ["%"],
        "dispute": ["/", "down", "down", "down", "enter", "enter", "="],
    }
    with open_labeller(project, "ana", runs_engine=False) as app:
        monkeypatch.setattr("textual.widgets.Input.cursor_blink", False)
        assert snap_compare(app, press=keys.get(name, ["i", "1"]), terminal_size=(80, 24))
