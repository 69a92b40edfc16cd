import pytest
from typer.testing import CliRunner

from alner_tui.cli import app
from alner_tui.errors import AlnerError
from alner_tui.store.importing import import_documents
from alner_tui.store.imports import undo_import
from alner_tui.store.removal import remove
from alner_tui.store.search_index import update_index
from alner_tui.store.sentences import sentences_by_id
from alner_tui.text import Document
from alner_tui.text.sentences import SentenceMode
from alner_tui.text.view import readable
from tests.helpers import marked
from tests.tui.labeller.sittings import (
    add_notes,
    labelling,
    project_of,
    saved,
    search,
    shown,
    sitting,
    until,
)

AUTO = SentenceMode.AUTO
NOTES = {
    "wrapped": "She had acute renal\nfailure on vancomycin.",
    "crash": "A crash cart was near.",
    "rash": "Rash after warfarin.",
    "itch": "Itching, no rash, on heparin 2.5mg.",
    "html": "<p>An &eacute;ru<b>ption</b> with hepatitis on warfarin5mg.</p>",
    "allergy": "Allergies:\nPenicillin gives a rash.",
    "chinese": "患者有肺炎。",
}


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    notes = [Document(name, text, group=f"p-{name[0]}") for name, text in NOTES.items()]
    notes.append(marked("done", "A {ADE|rash} is gone."))
    with sitting(project_of(tmp_path_factory.mktemp("search"), notes, mode=AUTO)) as own:
        yield own


def found(session, words):
    ids = search(session, words).sentences
    sentences = sentences_by_id(session.tasks.project, ids)
    return [sentences[sentence] for sentence in ids]


@pytest.mark.parametrize(
    ("words", "notes"),
    [
        ("RASH.", "rash itch allergy done"),
        ('"renal failure"', "wrapped"),
        ("“failure renal”", ""),
        ("hepa*", "itch html"),
        ('"acute ren*"', "wrapped"),
        ("warfarin rash OR eruption", "rash html"),
        ("(rash AND heparin) OR cart", "crash itch"),
        ('rash NOT "no rash" NOT gone', "rash allergy"),
        ('"5 mg"', "html"),
        ("2.5", "itch"),
        ("肺炎", "chinese"),
        ("rash section:allerg", "allergy"),
        ("rash NOT section:allergies NOT type:ade", "rash itch"),
        ("type:ADE OR type:Drug", "done"),
        ("note:cra*", "crash"),
        ("patient:p-c NOT cart", "chinese"),
        ("wrapped", "wrapped"),
        ("p-i", "itch"),
        ("text:NEAR(rash", ""),
    ],
)
def test_a_search_finds(session, words, notes):
    assert [sentence.document for sentence in found(session, words)] == notes.split()


@pytest.mark.parametrize(
    "words",
    [
        "rash OR",
        "NOT rash",
        "rash)",
        "%",
        "type:Dose",
        "note:nobody",
        "rash OR type:ADE",
        "(" * 99,
        "a*",
    ],
)
def test_a_search_that_makes_no_sense_is_explained(session, words):
    with pytest.raises(AlnerError):
        search(session, words)


def test_held_out_matches_are_counted_and_repeats_are_listed_once(tmp_path):
    project = project_of(tmp_path, ["No rash."] * 3)
    import_documents(project, [Document("kept", "A rash.")], "held-out")
    import_documents(project, [marked("gold", "{ADE|Rash} again.")], "test")
    with sitting(project) as session:
        result = search(session, "rash")
        assert (len(result.sentences), result.hidden, result.repeats) == (1, 2, 2)
        assert (search(session, "kept").sentences, search(session, "kept").hidden) == ([], 1)


def test_the_index_follows_amendments_undoing_and_removal(tmp_path):
    first = Document("n", "Plan:\nStop the zorbitol. See her in a week. Check the bloods.")
    project = project_of(tmp_path, [first, "Walked."], mode=AUTO)

    def texts(words):
        with sitting(project) as session:
            return [readable(sentence.text) for sentence in found(session, words)]

    def files_with(word):
        return [p.name for p in tmp_path.rglob("*") if p.is_file() and word in p.read_bytes()]

    assert texts("zorbitol") == ["Stop the zorbitol."]
    second = first.text.replace("zorbitol", "quuxamide").replace("Plan", "Instructions")
    add_notes(project, [Document("n", second)], mode=AUTO)
    assert (texts("zorbitol"), texts("quuxamide")) == ([], ["Stop the quuxamide."])
    assert (texts("week section:plan"), len(texts("week section:instructions"))) == ([], 1)
    undo_import(project, 2)
    assert not files_with(b"uuxamide")
    assert (len(texts("zorbitol")), len(texts("week section:plan"))) == (1, 1)
    remove(project, "n", is_patient=False)
    update_index(project)
    assert not files_with(b"orbitol")
    assert (texts("zorbitol"), texts("walked")) == ([], ["Walked."])


def test_the_import_command_makes_the_index(tmp_path):
    project = project_of(tmp_path / "project", ["Walked."])
    (tmp_path / "note.txt").write_text("Zorbitol was given.")
    CliRunner().invoke(app, ["import", "-p", str(project.root), str(tmp_path / "note.txt")])
    [index] = (project.root / "cache").glob("search-*.db")
    assert b"zorbitol" in index.read_bytes()


async def test_a_large_or_damaged_index_is_made_behind_the_screen(tmp_path, monkeypatch):
    monkeypatch.setattr("alner_tui.tui.labeller.indexing._AT_ONCE", 2)
    project = project_of(tmp_path, [f"Walked {n} metres." for n in range(9)])
    update_index(project)
    next((tmp_path / "cache").glob("search-*.db")).write_bytes(b"not a database" * 99)
    async with labelling(project) as pilot:
        await pilot.press("/", "7", "enter")
        await until(lambda: "Walked 7 metres." in shown(pilot.app))


async def test_more_like_a_sentence_is_labelled_as_a_queue(tmp_path):
    notes = [f"The patient walked {n} metres." for n in range(20)]
    notes += ["Nausea after warfarin, blamed on it.", "The patient blamed her zorbing on it."]
    project = project_of(tmp_path, notes)
    async with labelling(project) as pilot:
        await pilot.press("/", *"nausea", "enter")
        await pilot.press("~", "enter")
        assert "More like it 1 of" in shown(pilot.app)
        await pilot.press("f", "2", "enter")
    assert saved(project) == {notes[-1]: [("zorbing", "ADE")]}


async def test_the_whole_note_shows_its_labels_and_opens_any_sentence(tmp_path):
    lines = [f"Walked {n} metres." for n in range(40)]
    project = project_of(tmp_path, [" ".join(["Gave aspirin.", *lines])], mode=AUTO)
    async with labelling(project) as pilot:
        assert "Walked 8 metres." in shown(pilot.app)  # In the spare rows.
        await pilot.press("enter", "#", *["pageup"] * 4)
        assert "aspirin[Drug]" in shown(pilot.app)
        await pilot.press("down", "down", "enter", "a", "2", "enter")
    assert saved(project)["Walked 1 metres."] == [("Walked", "ADE")]


async def test_a_check_steers_nothing(tmp_path):
    project = project_of(tmp_path, ["Walked."], check_share=1)
    import_documents(project, [Document("kept", "A rash. It itched.")], "held-out")
    async with labelling(project) as pilot:
        await pilot.press("enter", "~")
        assert "must not steer" in shown(pilot.app)
        is_first = pilot.app.session.visit.task.sentence.start == 0
        await pilot.press("#", "down" if is_first else "up", "enter")
        assert "come by lot" in shown(pilot.app)
