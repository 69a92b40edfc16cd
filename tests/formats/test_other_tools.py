"""Files as other tools really write them."""

import json
from collections import Counter
from pathlib import Path

import pytest

from alner_tui.errors import AlnerError
from alner_tui.store import Project
from alner_tui.text import Stretch
from tests.formats.tools import export, lines, mentions, project_of, put, read, row, rows_of, run

INPUTS = Path(__file__).parents[1] / "inputs"
FORMATS = INPUTS / "formats"
NOTE = "Rash after aspirin today."
RASH, ASPIRIN = ("ADE", "Rash"), ("Drug", "aspirin")


@pytest.mark.parametrize(
    ("name", "text", "spans"),
    [
        ("conll_index3.conll", "Rash after aspirin .", [RASH, ASPIRIN]),
        ("conll_index_first.tsv", "Rash after oral aspirin today .", [RASH, ASPIRIN]),
        ("conllu_plus.conllup", "Rash faded", [RASH]),
        ("kaggle_words.csv", "Rash faded", [RASH]),
        ("doccano_emoji.jsonl", f"🙁🙁 {NOTE}", [RASH, ASPIRIN]),
        ("prodigy_two_passes.jsonl", NOTE, [RASH, ASPIRIN]),
        ("prodigy_review_binary.jsonl", NOTE, [RASH]),
        ("medcat_two_projects.json", NOTE, [("C1", "Rash"), ("C2", "aspirin")]),
        ("ls_taxonomy.json", NOTE, [RASH]),
        ("ls_old_skipped.json", NOTE, []),
        ("ls_export.csv", NOTE, [RASH]),
        ("bioc_text_and_sentences.xml", "Rash after aspirin. It faded.", [RASH]),
        ("bioc.json", NOTE, [RASH]),
        (
            "pubtator_quotes.txt",
            'A case. She had " red man " syndrome.',
            [("Disease", '" red man " syndrome')],
        ),
        ("hf.parquet", "Rash faded", [RASH]),
        ("epic_versions.csv", "Rash after aspirin. It faded.", []),
    ],
)
def test_one_note_comes_in_and_goes_out(tmp_path, name, text, spans):
    (given,) = read(FORMATS / name)
    (stored,), _ = export(project_of(tmp_path / "p", FORMATS / name), tmp_path / "out.jsonl")
    for document in (given, stored):
        assert (document.text, mentions(document)) == (text, spans)
        assert bool(document.labelled) == bool(spans)


@pytest.mark.parametrize(
    "content",
    [
        "0 4 Rash B-ADE\n5 10 after O\n11 12 5 O\n",
        "n1\t1\tRash\tB-ADE\nn1\t2\tafter\tO\nn1\t3\t5\tO\n",
        "1-1\tRash\tB-ADE\n1-2\tafter\tO\n1-3\t5\tO\n",
        "# global.columns = ID UPOS FORM NER\n1\tN\tRash\tB-ADE\n2\tP\tafter\tO\n3\tX\t5\tO\n",
        "Rash NN B-NP B-ADE\nafter IN B-PP O\n5 CD B-NP O\n",
        "Rash B-ADE B-NP\nafter O B-PP\n5 O B-NP\n",
    ],
)
def test_the_words_are_found_among_other_columns(tmp_path, content):
    (document,) = read(put(tmp_path / "a.conll", content))
    assert (document.text, mentions(document)) == ("Rash after 5", [RASH])


@pytest.mark.parametrize(
    ("name", "stretches"),
    [
        ("prodigy_two_passes.jsonl", {(25, "ADE"), (25, "Drug")}),
        ("medcat_two_projects.json", {(25, "C1"), (25, "C2")}),
        ("prodigy_review_binary.jsonl", {(4, "ADE")}),
    ],
)
def test_labels_speak_only_for_what_was_asked(name, stretches):
    (document,) = read(FORMATS / name)
    assert {(s.end, label) for s in document.labelled for label in s.types} == stretches


def test_a_note_that_one_pass_missed_is_unknown_for_its_types(tmp_path):
    passes = (FORMATS / "prodigy_two_passes.jsonl").read_text()
    only = row("", "Hives after senna.", (0, 5, "ADE"), answer="accept")
    _, missed = read(put(tmp_path / "a.jsonl", passes + lines(only)))
    assert missed.labelled == (Stretch(0, 18, frozenset({"ADE"})),)


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("ls_min_two_annotators.json", {}, {"user 1": [RASH], "user 2": [RASH, ASPIRIN]}),
        ("doccano_members", {}, {"admin": [], "reader1": [RASH]}),
        (
            "doccano_old.jsonl",
            {"mapping": {"2": "ADE", "3": "Sign"}},
            {"user 1": [RASH], "user 2": [("Sign", "Rash after")]},
        ),
    ],
)
def test_annotators_are_kept_apart(tmp_path, name, options, expected):
    assert {d.annotator: mentions(d) for d in read(FORMATS / name, **options)} == expected
    flags = [f"--map={old}={new}" for old, new in options.get("mapping", {}).items()]
    db = Project(project_of(tmp_path / "p", FORMATS / name, *flags)).db
    assert db.execute("SELECT count(*) FROM documents").fetchone()[0] == 1
    stored = {annotator for (annotator,) in db.execute("SELECT annotator FROM labels")}
    assert stored == expected.keys() - {"admin"}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("formats/doccano_old.jsonl", "--map 2=ADE"),
        ("formats/ls_url.json", "path or URL"),
        ("formats/hf_int.jsonl", "--tag-names"),
        ("notes/ansi-encodings/ru-cp1251.txt", "--encoding"),
        ("notes/ansi-encodings/zh-gbk.txt", "--encoding"),
    ],
)
def test_what_cannot_be_known_is_asked_for(name, message):
    with pytest.raises(AlnerError, match=message):
        read(INPUTS / name)


def test_numbered_tags_and_encodings_take_a_flag(tmp_path):
    names = "--tag-names=O,B-ADE,I-ADE,B-Drug"
    project = project_of(tmp_path / "p", FORMATS / "hf_int.jsonl", names)
    assert mentions(export(project, tmp_path / "out.jsonl")[0][0]) == [RASH, ASPIRIN]
    for name, codec in (("fr-cp1252", None), ("ru-cp1251", "cp1251"), ("zh-gbk", "gbk")):
        path = INPUTS / "notes" / "ansi-encodings" / f"{name}.txt"
        assert read(path, encoding=codec)[0].text == path.read_bytes().decode(codec or "cp1252")


@pytest.mark.parametrize("name", ["notes.tsv", "swallow.tsv"])
def test_an_unquoted_table_has_a_note_a_line(name):
    path = INPUTS / "notes" / "tsv-quotes" / name
    expected = [line.split("\t") for line in path.read_text().splitlines()[1:]]
    assert [[d.id, d.group, d.text] for d in read(path)] == expected


def test_a_quoted_header_shows_that_cells_are_quoted(tmp_path):
    content = '"id"\t"text"\n"n1"\t"Dizzy\nn2\tstill"\n"n3"\t"Well"\n'
    assert [d.id for d in read(put(tmp_path / "a.tsv", content))] == ["n1", "n3"]


def test_versions_as_a_european_spreadsheet_saves_them(tmp_path):
    content = (FORMATS / "epic_versions.csv").read_text().replace(",", ";").replace("00.", "00,")
    (document,) = read(put(tmp_path / "a.csv", content))
    assert document.text.endswith("It faded.")


def test_a_null_text_is_skipped_and_counted(tmp_path):
    notes = Counter()
    assert [d.id for d in read(INPUTS / "notes" / "jsonl-null-text", notes=notes)] == ["a"]
    assert +notes == {"notes without text skipped": 1}
    with pytest.raises(AlnerError, match="No row has any text"):
        read(put(tmp_path / "a.csv", "note_id,text\n1,\n2,NULL\n"))


@pytest.mark.parametrize(
    "value",
    [
        {"start": "/p[1]/text()[1]", "end": "/p[1]/text()[1]", "hypertextlabels": ["ADE"]},
        {"start": "0", "end": "0", "startOffset": 0, "endOffset": 4, "paragraphlabels": ["ADE"]},
        {"start": 0, "end": 4, "text": "Rash"},
        {"choices": ["Event"]},
    ],
)
def test_labels_that_cannot_be_read_leave_the_note_unlabelled(tmp_path, value):
    task = {"data": {"text": NOTE}, "annotations": [{"result": [{"value": value}]}]}
    (document,) = read(put(tmp_path / "a.json", json.dumps([task])))
    assert not (document.labelled or document.spans)


def test_a_region_of_html_is_found_by_its_words(tmp_path):
    value = {"start": "/p[1]/text()[1]", "text": "chest pain", "htmllabels": ["ADE"]}
    task = {"data": {"html": "<p>No chest <b>pain</b></p>"}}
    task["annotations"] = [{"result": [{"value": value}]}]
    (document,) = read(put(tmp_path / "a.json", json.dumps([task])))
    assert mentions(document) == [("ADE", "chest <b>pain")] and document.is_fully_labelled


def test_flat_rows_of_a_project_without_spans_are_unlabelled(tmp_path):
    content = f"annotation_id,annotator,id,serious,text\n1,1,1,yes,{NOTE}\n"
    assert not read(put(tmp_path / "a.csv", content))[0].labelled
    content = (FORMATS / "ls_export.csv").read_text() + "2,1,2024-01-01,2,,3.0,Well.,2024-01-01\n"
    assert all(d.is_fully_labelled for d in read(put(tmp_path / "a.csv", content)))


def test_one_docstart_above_a_whole_file_makes_no_group():
    documents = read(FORMATS / "ls_export.conll")
    assert len(documents) == 40
    assert all(d.group is None and mentions(d) == [RASH] for d in documents)


def test_brat_gets_a_fragment_for_each_line_and_names_that_it_allows(tmp_path):
    project = project_of(tmp_path / "p", FORMATS / "wrapped.jsonl")
    (back,), _ = export(project, tmp_path / "brat", "brat")
    written = (tmp_path / "brat" / "n1.ann").read_text().splitlines()
    assert [line for line in written if line[0] == "T"] == [
        "T1\tADE 13 18;19 23\tchest pain",
        "T2\tDrug_Agent 30 37\taspirin",
    ]
    assert mentions(back)[0] == ("ADE", "chest\npain")


def test_brats_attributes_come_in_and_go_out(tmp_path):
    put(tmp_path / "in" / "n.txt", NOTE)
    ann = "A1\tnegated T1\nT1\tADE 0 4\tRash\nE1\tADE:T1\nA2\tSeverity E1 mild\n"
    put(tmp_path / "in" / "n.ann", ann)
    (back,), _ = export(project_of(tmp_path / "p", tmp_path / "in"), tmp_path / "out", "brat")
    assert dict(back.spans[0].attributes) == {"negated": True, "Severity": "mild"}
    assert "Severity\tArg:<ENTITY>, Value:mild" in (tmp_path / "out/annotation.conf").read_text()


def test_doccano_gets_utf16_offsets(tmp_path):
    project = project_of(tmp_path / "p", FORMATS / "emoji_native.jsonl")
    (back,), _ = export(project, tmp_path / "out.jsonl", "doccano")
    assert rows_of(tmp_path / "out.jsonl")[0]["label"] == [[5, 9, "ADE"]]
    assert mentions(back) == [RASH]


def test_prodigys_sentences_share_their_note_and_its_tokens_rebuild_the_text(tmp_path):
    first, second = read(FORMATS / "prodigy_split_id.jsonl")
    assert first.group == second.group == "n1" and first.id != second.id
    export(project_of(tmp_path / "p", FORMATS / "wrapped.jsonl"), tmp_path / "o.jsonl", "prodigy")
    (task,) = rows_of(tmp_path / "o.jsonl")
    assert "".join(token["text"] + " " * token["ws"] for token in task["tokens"]) == task["text"]


def test_skip_bad_leaves_out_a_document_with_wrong_offsets(tmp_path):
    wrong = "2|t|Hives.\n2|a|More.\n2\t1\t6\tHives\tDisease\tD2\n"
    file = put(tmp_path / "a.txt", wrong + "\n" + (FORMATS / "pubtator_quotes.txt").read_text())
    with pytest.raises(AlnerError, match="line 3"):
        read(file)
    run("init", tmp_path / "p")
    assert "1 records left out" in run("import", "-p", tmp_path / "p", file, "--skip-bad").err
    assert [d.id for d in export(tmp_path / "p", tmp_path / "out.jsonl")[0]] == ["1"]


def test_a_markdown_fence_around_json_is_named(tmp_path):
    with pytest.raises(AlnerError, match=r"line 1: .* three backticks"):
        read(put(tmp_path / "a.jsonl", f"```json\n{lines({'text': NOTE})}```\n"))
