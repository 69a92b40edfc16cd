"""Through a project and out again, including the inputs that other tools get wrong."""

import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alner_tui.formats.plumbing.base import Outgoing, labelled_document
from alner_tui.formats.plumbing.offsets import span_of
from alner_tui.formats.writing import WRITERS, write_documents
from alner_tui.store import Project
from alner_tui.store.exporting import whole_documents
from alner_tui.store.importing import import_documents
from alner_tui.store.sentences import read_examples
from alner_tui.text import Span
from alner_tui.text.bio import tag
from alner_tui.text.sentences import SentenceMode
from tests.formats.tools import export, lines, mentions, project_of, put, read, row, rows_of
from tests.helpers import marked

TRAPS = [
    "HPI:\r\n\r\n{ADE|fever}",
    "38.5°C, {Strength|50 µg}",
    "🙂 denies {ADE|pain}",
    "👩‍⚕️ gave {Drug|aspirin} for {ADE|頭痛} and {ADE|cafe\u0301 spots}",
    "{Drug|metformin}{Strength|500mg} {Route|q}{Frequency|6h} {Dosage|5}{Strength|mg/kg}",
    "has {ADE|a} abscess",
    "{ADE|fever} today",
    "{ADE|chest pain} {ADE|cough}",
    "stable " * 700 + "{Drug|warfarin}",
    "Seen by Dr. Lee, who gave 0.5 mg p.o. b.i.d. because of his {ADE|acute renal\nfailure} today.",
    "Medications:\n1. {Drug|aspirin} 81 mg\n2. {Drug|warfarin} 5 mg\n",
    "had \u200b \x07 {ADE|rash} \u2028 \x85 after # -DOCSTART- {Drug|heparin}",
    " \ufeff{ADE|Rash. It spread}. ",
]
DOCUMENTS = [marked(f"trap {n}", text) for n, text in enumerate(TRAPS)]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    made = Project.create(tmp_path_factory.mktemp("traps"))
    import_documents(made, DOCUMENTS)
    return made


@pytest.mark.parametrize("format_", WRITERS)
def test_text_and_spans_come_back_identical(project, tmp_path, format_):
    again, said = export(project.root, tmp_path / "out", format_)
    assert sorted(again, key=lambda d: d.id) == sorted(DOCUMENTS, key=lambda d: d.id)
    assert said == ""


def tagged_words(project, number):
    examples = [e for e in read_examples(project) if e.sentence.document == f"trap {number}"]
    views = [tag(example, project.types().names) for example in examples]
    return [[w for w, t in zip(view.words, view.tags, strict=True) if t] for view in views]


def test_training_sees_the_spans_on_their_words(project):
    assert tagged_words(project, 0) == [[], ["fever"]]
    assert tagged_words(project, 4) == [
        ["metformin", "500", "mg", "q", "6", "h", "5", "mg", "/", "kg"]
    ]
    assert tagged_words(project, 6) == [["fever"]]
    assert tagged_words(project, 8)[-1] == ["warfarin"]
    assert tagged_words(project, 9) == [["acute", "renal", "failure"]]
    assert tagged_words(project, 10) == [[], ["aspirin"], ["warfarin"]]


def test_a_span_with_its_trailing_space_does_not_tag_the_next_word(tmp_path):
    source = put(tmp_path / "in.jsonl", lines(row("a", "fever today", (0, 6, "ADE"))))
    project = project_of(tmp_path / "p", source)
    assert export(project, tmp_path / "out.jsonl")[0] == read(source)
    _, said = export(project, tmp_path / "out.conll", "conll")
    assert "fever\tB-ADE\ntoday\tO\n" in (tmp_path / "out.conll").read_text()
    assert "1 spans trimmed" in said


@pytest.fixture
def tangled(tmp_path):
    put(tmp_path / "in/a.txt", "left and right arm; lung cancer")
    ann = "T1\tSite 0 4;15 18\tleft arm\nT2\tSite 20 24\tlung\nT3\tADE 20 31\tlung cancer\n"
    put(tmp_path / "in/a.ann", ann)
    return project_of(tmp_path / "p", tmp_path / "in")


@pytest.mark.parametrize("format_", ["jsonl", "brat"])
def test_nested_and_discontinuous_spans_are_kept_whole(tangled, tmp_path, format_):
    (again,), said = export(tangled, tmp_path / "out", format_)
    assert mentions(again) == [("Site", "left arm"), ("Site", "lung"), ("ADE", "lung cancer")]
    assert said == ""


@pytest.mark.parametrize("format_", ["conll", "hf", "prodigy", "doccano", "label-studio"])
def test_a_format_that_cannot_hold_a_span_says_what_changed(tangled, tmp_path, format_):
    (again,), said = export(tangled, tmp_path / "out", format_)
    is_flat = format_ in ("conll", "hf")
    assert [text for _, text in mentions(again)] == ["left", "arm", "lung", "lung cancer"][
        : 4 - is_flat
    ]
    assert "1 discontinuous spans" in said
    assert ("1 spans left out" in said) == is_flat


def test_a_long_note_in_conll_is_not_taken_for_plain_text(tmp_path):
    document = marked("a", "{ADE|rash}\n" * 2_000)
    write_documents([Outgoing(document)], "conll", tmp_path / "out.txt", Counter())
    assert read(tmp_path / "out.txt") == [document]


def test_prodigy_gets_tokens_that_its_spans_fit(project, tmp_path):
    export(project.root, tmp_path / "out.jsonl", "prodigy")
    for task in rows_of(tmp_path / "out.jsonl"):
        for span in task["spans"]:
            assert task["tokens"][span["token_start"]]["start"] == span["start"]
            assert task["tokens"][span["token_end"]]["end"] == span["end"]


def test_ids_are_safe_as_file_names_and_come_back(tmp_path):
    names = ["../up", "/root", "a\\b", "CON", "nul.x", ".hid", "50%25", "Note", "note", "é", "a. "]
    documents = [marked(name, f"{{Drug|aspirin}} {n}") for n, name in enumerate(names)]
    notes = Counter()
    write_documents(
        map(Outgoing, [*documents, marked("x" * 400, "y")]), "brat", tmp_path / "o", notes
    )
    assert [path.name for path in tmp_path.iterdir()] == ["o"]
    assert len({path.name.lower() for path in (tmp_path / "o").glob("*.txt")}) == len(names) + 1
    assert set(read(tmp_path / "o")) > set(documents)
    assert +notes == {"ids shortened to fit a file name": 1}


TEXTS = st.lists(
    st.sampled_from([*'ab5.,#"\\%é痛🙂\u0301\u200d\xa0\t \n', " ", ". A", "\r\n", "\n\n", "\x1c"]),
    min_size=1,
    max_size=25,
).map("".join)


@st.composite
def documents(draw, tangled):
    text = draw(TEXTS.filter(lambda text: text.replace("\u200d", "").strip()))
    solid = [at for at, character in enumerate(text) if character.strip().strip("\u200d")]

    def pieces():
        edges = sorted(draw(st.sets(st.sampled_from(solid), min_size=1, max_size=6)))
        return [
            (own[0], own[-1] + 1) for own in (edges[n : n + 2] for n in range(0, len(edges), 2))
        ]

    label = st.sampled_from(["Drug", "A-B"])
    if tangled:
        spans = {span_of(pieces(), draw(label)) for _ in range(draw(st.integers(0, 3)))}
    else:
        spans = {Span(start, end, draw(label)) for start, end in pieces()}
    return labelled_document("d 1", text, sorted(spans), "", draw(st.sampled_from([None, "p/1"])))


@pytest.mark.parametrize("format_", WRITERS)
@settings(max_examples=40)
@given(data=st.data())
def test_any_document_that_a_format_can_hold_comes_back(format_, data):
    document = data.draw(documents(tangled=format_ in ("jsonl", "brat")))
    starts = data.draw(st.lists(st.integers(0, len(document.text))))
    with tempfile.TemporaryDirectory() as folder:
        write_documents([Outgoing(document, starts)], format_, Path(folder, "out"), Counter())
        expected = replace(document, group=None) if format_ == "brat" else document
        assert read(Path(folder, "out"), format=format_) == [expected]


@settings(max_examples=15)
@given(st.lists(documents(tangled=True), min_size=5, max_size=10), st.sampled_from(SentenceMode))
def test_the_store_gives_back_what_it_was_given(drawn, mode):
    drawn = [replace(document, id=str(n)) for n, document in enumerate(drawn)]
    with tempfile.TemporaryDirectory() as folder:
        project = Project.create(Path(folder))
        assert import_documents(project, drawn, mode=mode).spans == sum(len(d.spans) for d in drawn)
        assert [record.document for record in whole_documents(project, Counter())] == drawn
        assert import_documents(project, drawn, mode=mode).already_there == len(drawn)
        project.db.close()
