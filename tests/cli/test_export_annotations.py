import pytest

from alner_tui.errors import AlnerError
from alner_tui.formats.writing import WRITERS
from alner_tui.store import Project
from alner_tui.store.labels import Label, append_label
from alner_tui.store.types import add_type, rename_type
from alner_tui.text import Span
from tests.formats.tools import export, lines, mentions, project_of, put, row, rows_of, run

TEXT = "Took aspirin. Vitals stable. Has sepsis. Had a rash."
OTHERS = [name for name in WRITERS if name != "jsonl"]


def answer(project, sentence, *spans, by="ann", action="accept"):
    label = Label(sentence, action, by, tuple(Span(*span) for span in spans))
    append_label(project.db, label, project.types())


@pytest.fixture
def project(tmp_path):
    """Of the first note, two sentences are labelled, one is skipped and one untouched."""
    run("init", tmp_path / "p", "--labels", "Drug,ADE")
    notes = lines({"id": "a", "doc": "p1", "text": TEXT}, {"id": "b", "text": "Unread."})
    run("import", "-p", tmp_path / "p", put(tmp_path / "in.jsonl", notes))
    opened = Project(tmp_path / "p")
    answer(opened, 1, (5, 12, "Drug"))
    answer(opened, 2)
    answer(opened, 3, action="skip")
    return opened


def exported(project, *flags):
    _, said = export(project.root, project.root.parent / "out.jsonl", "jsonl", *flags)
    return rows_of(project.root.parent / "out.jsonl"), said


def test_jsonl_holds_every_document_and_says_what_was_read(project, tmp_path):
    read = [{"start": 0, "end": 28, "types": ["ADE", "Drug"]}]
    rows, _ = exported(project)
    assert rows == [
        row("a", TEXT, (5, 12, "Drug"), doc="p1", labelled=read),
        {"id": "b", "text": "Unread."},
    ]
    assert "0 spans" in run("import", "-p", project.root, tmp_path / "out.jsonl").out
    answer(project, 3)
    answer(project, 4, (6, 10, "ADE"))
    assert exported(project)[0][0] == row("a", TEXT, (5, 12, "Drug"), (47, 51, "ADE"), doc="p1")


def test_partial_labels_come_back_as_they_went_in(tmp_path):
    read = [
        {"start": 0, "end": 20, "types": ["Drug"]},
        {"start": 41, "end": 52, "types": ["ADE", "Drug"]},
    ]
    rows = [row("a", TEXT, (5, 12, "Drug"), (33, 39, "ADE"), labelled=read)]
    project = Project(project_of(tmp_path / "p", put(tmp_path / "in.jsonl", lines(*rows))))
    assert exported(project)[0] == rows


@pytest.mark.parametrize("format_", OTHERS)
def test_a_sentence_that_nobody_labelled_is_never_written(project, tmp_path, format_):
    found, said = export(project.root, tmp_path / "out", format_)
    assert [(d.id, d.text, mentions(d)) for d in found] == [
        ("a@0-13", "Took aspirin.", [("Drug", "aspirin")]),
        ("a@14-28", "Vitals stable.", []),
    ]
    assert "3 unlabelled sentences left out" in said


def test_earlier_sentences_are_no_negatives_for_a_new_type(project, tmp_path):
    add_type(project.db, "Route")
    rename_type(project.db, "Drug", "Medicine")
    answer(project, 4, (6, 10, "ADE"))
    assert [stretch["types"] for stretch in exported(project)[0][0]["labelled"]] == [
        ["ADE", "Medicine"],
        ["ADE", "Medicine", "Route"],
    ]
    found, said = export(project.root, tmp_path / "all", "conll")
    assert [d.text for d in found] == ["Had a rash."]
    assert "2 sentences left out" in said
    found, _ = export(project.root, tmp_path / "some", "conll", "--types", "Medicine")
    assert [mentions(d) for d in found] == [[("Medicine", "aspirin")], [], []]


def test_a_disputed_type_is_not_exported_as_labelled(project):
    answer(project, 1, (0, 12, "Drug"), by="bo")
    (first, _), said = exported(project)
    assert first["spans"] == []
    assert first["labelled"][0] == {"start": 0, "end": 13, "types": ["ADE"]}
    assert "1 sentences with a disputed type" in said


def test_a_span_over_two_sentences_is_cut_back_only_by_a_label_without_it(project):
    answer(project, 2, (7, 25, "ADE"))
    assert {"start": 21, "end": 39, "label": "ADE"} in exported(project)[0][0]["spans"]
    answer(project, 3)
    assert {"start": 21, "end": 28, "label": "ADE"} in exported(project)[0][0]["spans"]


def test_a_split_can_be_chosen(project, tmp_path):
    path = put(tmp_path / "test.jsonl", lines(row("t", "Fine.")))
    run("import", "-p", project.root, path, "--split", "test")
    assert exported(project, "--split", "test")[0] == [row("t", "Fine.", split="test")]
    with pytest.raises(AlnerError, match="no documents"):
        exported(project, "--split", "validation")


def test_other_files_are_left_alone(project, tmp_path):
    mine = put(tmp_path / "out/a@0-13.txt", "mine")
    for format_, path in (
        ("brat", mine.parent),
        ("brat", mine),
        ("jsonl", mine.parent),
        ("jsonl", project.root / "project.db"),
    ):
        with pytest.raises(AlnerError):
            export(project.root, path, format_)
    assert [(path, path.read_text()) for path in mine.parent.iterdir()] == [(mine, "mine")]
