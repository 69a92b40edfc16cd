import gzip
import json
import signal
import subprocess
import time

import pytest

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing import files
from alner_tui.store import Project, importing
from alner_tui.store.labels import Label, append_label
from alner_tui.store.sentences import read_examples, read_sentences
from alner_tui.text import Document, Span
from tests.formats.tools import export, lines, project_of, put, row, run
from tests.helpers import alner, command

SECRET = "Mrs Quimby"  # Patient text, which no message may hold.
GOOD = lines(row("new", "Took aspirin.", (5, 12, "Novel")))
BOMB = '<!DOCTYPE collection [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><collection>&b;</collection>'
TASK = {"start": 0, "end": 3, "text": SECRET, "labels": ["A"]}


def bad(*spans, text=SECRET, name="b", **more):
    return {"a.jsonl": GOOD + lines(row(name, text, *spans, **more))}


BAD = {
    "past the end": (bad((0, 99, "A")), "line 2: The span 0-99"),
    "negative": (bad((-1, 2, "A")), "line 2: The span -1-2"),
    "backwards": (bad((3, 1, "A")), "line 2: The span 3-1"),
    "white space": (bad((3, 4, "A")), "only white space"),
    "fragments": (bad((0, 6, "A", [[0, 3], [2, 6]])), "fragments"),
    "no type": (bad((0, 3, "")), "no usable type"),
    "not a number": (bad((True, 3, "A")), "'spans.0.start'"),
    "stretch": (bad(labelled=[{"start": 0, "end": 99}]), "stretch 0-99"),
    "surrogate": (bad(text=SECRET + "\ud83d"), "surrogate"),
    "nul": (bad(text=SECRET + "\0"), "NUL"),
    "escape in id": (bad(name="\x1b[2J"), "id or the group"),
    "misquoted": (
        {"a.jsonl": lines({"text": SECRET, "spans": [{**TASK, "label": "A"}]})},
        "line 1: The offsets 0-3",
    ),
    "no text": ({"a.jsonl": lines({"id": 1, "note": SECRET})}, "'text'"),
    "id in the project": (bad(name="old"), "'old' is already in use, with other text"),
    "id in the file": (bad(name="new"), "'new' is already in use, with other text"),
    "other labels": (bad(name="new", text="Took aspirin."), "'new' comes twice"),
    "cut json": ({"a.jsonl": GOOD + '{"text": "' + SECRET}, "line 2: This is not valid JSON"),
    "cut list": ({"a.json": '[\n{"text": "a"},\n{"te'}, "line 3: This is not valid JSON"),
    "deep json": ({"a.json": "[" * 100_000}, "nested too deeply"),
    "cut gzip": ({"a.jsonl.gz": gzip.compress(GOOD.encode())[:-9]}, "cut short"),
    "gzip bomb": ({"a.jsonl.gz": gzip.compress(b"\n" * 2_000_000)}, "unpacks to more than"),
    "binary": ({"a.txt": b"\x89PNG\0\0"}, "NUL bytes"),
    "no encoding fits": ({"a.txt": b"\x81\x8d"}, "--encoding"),
    "missing txt": ({"a.ann": f"T1\tA 0 3\t{SECRET}"}, "a.txt, is missing"),
    "brat offsets": ({"a.txt": SECRET, "a.ann": "T1\tA 1 4\tMrs"}, "line 1: The offsets 1-4"),
    "cut brat": ({"a.txt": SECRET, "a.ann": "T1\tA 0 3\tMrs\nT2\tA 4"}, "line 2: This is not"),
    "i2b2 offsets": ({"a.txt": SECRET, "a.con": 'c="mrs" 1:1 1:1||t="A"'}, "line 1: The words"),
    "share offsets": ({"a.txt": SECRET, "a.pipe": "a.txt||A||C||5||50"}, "line 1: The offsets"),
    "neither count": ({"a.json": json.dumps([{"text": "🙂 a b", "label": [TASK]}])}, "quoted"),
    "cut conll": ({"a.conll": f"a\tO\n{SECRET}"}, "line 2: This is not a line of CoNLL"),
    "cut tag": ({"a.conll": "a B-Drug\nb B-Dr"}, "line 2: The file seems cut short"),
    "numbered tags": ({"a.jsonl": lines({"tokens": ["a"], "ner_tags": [1]})}, "tags by name"),
    "cut pubtator": ({"a.txt": "1|t|a\n1\t0\t1\ta\tA\n\n2|t|Mrs Qu"}, "line 4: The file seems"),
    "entities": ({"a.xml": BOMB}, "declares entities"),
    "cut xml": ({"a.xml": f"<collection>\n<document><text>{SECRET}"}, "line 2: This is not"),
    "deep xml": ({"a.xml": "<collection>" * 100_000}, "not a BioC"),
    "cut csv": ({"a.csv": f'id,text\n1,a\n2,"{SECRET}'}, "line 3: A quoted cell"),
    "short row": ({"a.csv": "id,text\n1,a\n2"}, "line 3: This row has 1 cells"),
    "unquoted comma": ({"a.csv": f"id,text\n1,{SECRET}, rash"}, "line 2: This row has 3"),
    "no header": ({"a.csv": f"1,{SECRET}\n2,b"}, "needs a header row"),
    "cut workbook": ({"a.xlsx": b"PK\3\4"}, "damaged"),
    "cut parquet": ({"a.parquet": b"PAR1"}, "damaged"),
    "nothing": ({"a.jsonl": "\n"}, "No documents"),
}


@pytest.fixture
def project(tmp_path):
    source = put(tmp_path / "old.jsonl", lines(row("old", "Had a rash.", (6, 10, "ADE"), doc="p")))
    return project_of(tmp_path / "p", source)


def contents(project):
    return [line for line in Project(project).db.iterdump() if "sqlite_sequence" not in line]


@pytest.mark.parametrize("case", BAD)
def test_bad_input_gets_a_message_and_changes_nothing(project, tmp_path, monkeypatch, case):
    monkeypatch.setattr(importing, "BATCH", 1)  # So that earlier rows have been committed.
    monkeypatch.setattr(files, "_FREE_UNPACKING", 1_000_000)
    saved, message = BAD[case]
    for name, content in saved.items():
        put(tmp_path / "in" / name, content)
    before = contents(project)
    with pytest.raises(AlnerError) as raised:
        run("import", "-p", project, tmp_path / "in")
    assert message in str(raised.value)
    assert str(raised.value).startswith(str(tmp_path / "in"))
    assert "Quimby" not in str(raised.value)
    assert contents(project) == before


def test_an_error_is_one_line_and_a_failing_exit(project, tmp_path):
    result = alner("import", "-p", project, put(tmp_path / "a.jsonl", "{"), check=False)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)


def test_the_same_file_again_adds_nothing_and_keeps_a_correction(project, tmp_path):
    opened = Project(project)
    append_label(opened.db, Label(1, "settle", "ann", (Span(4, 10, "ADE"),)), opened.types())
    said = run("import", "-p", project, tmp_path / "old.jsonl", tmp_path / "old.jsonl")
    assert "0 documents, 0 sentences and 0 spans" in said.out
    assert [example.spans for example in read_examples(opened)] == [(Span(4, 10, "ADE"),)]


def test_a_record_that_is_repeated_exactly_counts_once(project, tmp_path):
    said = run("import", "-p", project, put(tmp_path / "a.jsonl", GOOD * 2))
    assert "1 documents, 1 sentences and 1 spans" in said.out


def test_labels_can_follow_their_text_one_type_at_a_time(tmp_path):
    drugs = put(tmp_path / "drugs.jsonl", lines(row("a", "aspirin rash", (0, 7, "Drug"))))
    events = put(tmp_path / "events.jsonl", lines(row("a", "aspirin rash", (8, 12, "ADE"))))
    project = project_of(tmp_path / "p", drugs, "--text-only")
    assert read_examples(Project(project)) == []
    for path, name in ((drugs, "Drug"), (events, "ADE")):
        assert run("import", "-p", project, path, "--covers", name).err == ""
    (example,) = read_examples(Project(project))
    assert (example.spans, example.types) == ((Span(0, 7, "Drug"), Span(8, 12, "ADE")), None)


def test_a_declared_project_refuses_other_types_until_they_are_mapped(tmp_path):
    run("init", tmp_path / "p", "--labels", "Drug")
    path = put(tmp_path / "a.jsonl", GOOD)
    with pytest.raises(AlnerError, match=r"line 1: The type 'Novel'.*--map"):
        run("import", "-p", tmp_path / "p", path)
    said = run("import", "-p", tmp_path / "p", path, "--map", "Novel=Drug", "--drop", "Typo")
    assert "1 Novel spans mapped to Drug" in said.err
    assert "no span has the type 'Typo'" in said.err


def test_a_type_in_other_letters_is_the_same_type(project, tmp_path):
    path = put(tmp_path / "a.jsonl", lines(row("a", "rash", (0, 4, " ade"))))
    assert "1 labels of the type ade taken as ADE" in run("import", "-p", project, path).err
    assert Project(project).types().names == ("ADE",)


def test_a_group_in_two_splits_is_warned_of_and_a_document_refused(project, tmp_path):
    path = put(tmp_path / "a.jsonl", lines(row("other", "Fine.", doc="p")))
    assert "also in train" in run("import", "-p", project, path, "--split", "test").err
    with pytest.raises(AlnerError, match="with split test"):
        run("import", "-p", project, path)


def test_files_of_one_name_stay_apart_however_they_are_imported(tmp_path):
    a, b, c = (put(tmp_path / "in" / name / "note.txt", f"Note {name}.") for name in "abc")
    project = project_of(tmp_path / "p", a)
    for paths in ([b], [tmp_path / "in"], [c], [a, b]):
        run("import", "-p", project, *paths)
    found, _ = export(project, tmp_path / "out.jsonl")
    assert [d.id for d in found] == ["note", "b/note", "c/note"]


def test_a_file_that_was_edited_is_a_new_version_of_its_note(tmp_path):
    project = project_of(tmp_path / "p", put(tmp_path / "in/note.txt", "Rash."))
    run("import", "-p", project, put(tmp_path / "in/note.txt", "No rash."))
    found, _ = export(project, tmp_path / "out.jsonl")
    assert [(d.id, d.text) for d in found] == [("note", "No rash.")]


def test_documents_from_python_are_checked_too(project):
    with pytest.raises(AlnerError, match="Document 'x': The span 0-9"):
        importing.import_documents(Project(project), [Document("x", "a", (Span(0, 9, "A"),))])


def test_more_notes_leave_the_held_out_groups_as_they_were(tmp_path):
    def held_out():
        return {s.group for s in read_sentences(Project(tmp_path / "p"), held_out=True)}

    notes = [{"id": n, "doc": n % 60, "text": f"Note {n}."} for n in range(120)]
    project_of(tmp_path / "p", put(tmp_path / "a.jsonl", lines(*notes[:60])))
    before = held_out()
    run("import", "-p", tmp_path / "p", put(tmp_path / "a.jsonl", lines(*notes)))
    assert before and held_out() == before


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs kill -9")
def test_a_running_import_is_unseen_and_a_killed_one_is_cleared(project, tmp_path):
    many = lines(*(row(f"n{n}", "Took aspirin.", (5, 12, "Drug")) for n in range(30_000)))
    opened, arguments = Project(project), ("import", "-p", project)
    with subprocess.Popen(command(*arguments, put(tmp_path / "a.jsonl", many))) as process:
        while opened.db.execute("SELECT count(*) FROM documents").fetchall()[0][0] == 1:
            assert process.poll() is None
            time.sleep(0.005)
        append_label(opened.db, Label(1, "settle", "ann"), opened.types())
        process.kill()
    assert opened.types().names == ("ADE",)
    assert len(list(read_sentences(opened))) == 1
    run(*arguments, put(tmp_path / "a.jsonl", lines(row("n0", "Other text."))))
    assert [example.spans for example in read_examples(opened)] == [(), ()]
    assert opened.db.execute("SELECT count(*) FROM sentences").fetchone()[0] == 2
