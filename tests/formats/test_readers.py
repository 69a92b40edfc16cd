import gzip
import json
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alner_tui.formats.plumbing.offsets import QuotedSpan, locate
from alner_tui.text import Span, Stretch
from tests.formats.tools import lines, mentions, put, read, row

TEXT = "38.5°C, 50 µg"
BIOC = """<?xml version="1.0" encoding="UTF-8"?>
<collection><document><id>a</id><passage><offset>0</offset><text>{}</text>
<annotation><infon key="type">Dose</infon><location offset="8" length="5"/><text>50 µg</text>
</annotation></passage></document></collection>
"""


def task(text, start, end, quote, **more):
    value = {"start": start, "end": end, "text": quote, "labels": ["Dose"]}
    result = [{"type": "labels", "value": value}, {"type": "relation", "from_id": "a"}]
    return {"id": 1, "data": {"text": text}, "annotations": [{"result": result}], **more}


def as_json(value, **options):
    return json.dumps(value, ensure_ascii=False, **options) + "\n"


CONCEPT = {"start": 8, "end": 13, "cui": "Dose", "value": "50 µg"}
MEDCAT = {"text": TEXT, "annotations": [CONCEPT, {**CONCEPT, "cui": "C2", "deleted": True}]}
REGION = {"start": 8, "end": 13, "text": "50 µg", "labels": ["Dose"]}
ENTITY = {"id": 1, "label": "Dose", "start_offset": 8, "end_offset": 13}
FILES = {
    "jsonl": {"a.jsonl": as_json(row("a", TEXT, (8, 13, "Dose")))},
    "brat": {"a.txt": TEXT, "a.ann": "T1\tDose 8 13\t50 µg\nR1\tOf Arg1:T1 Arg2:T1\n"},
    "conll": {"a.tsv": "38.5°C,\tO\n50\tB-Dose\nµg\tI-Dose\n\n"},
    "prodigy": {"a.jsonl": as_json(row("a", TEXT, (8, 13, "Dose"), answer="accept"))},
    "doccano": {"a.jsonl": as_json({"id": 1, "text": TEXT, "label": [[8, 13, "Dose"]]})},
    "doccano relations": {"a.jsonl": as_json({"text": TEXT, "entities": [ENTITY]})},
    "label-studio": {"a.json": as_json([task(TEXT, 8, 13, "50 µg")], indent=1)},
    "label-studio min": {"a.json": as_json([{"id": 1, "text": TEXT, "ner": [REGION]}])},
    "hf": {"a.jsonl": as_json({"tokens": TEXT.split(), "ner_tags": ["O", "B-Dose", "I-Dose"]})},
    "medcattrainer": {"a.json": as_json({"projects": [{"documents": [MEDCAT]}]}, indent=1)},
    "pubtator": {"a.txt": "1|t|38.5°C,\n1|a|50 µg\n1\t8\t13\t50 µg\tDose\tD1\n1\tCID\tD1\tD2\n"},
    "bioc": {"a.xml": BIOC.format(TEXT)},
    "i2b2": {"txt/a.txt": TEXT, "concept/a.con": 'c="50 µg" 1:1 1:2||t="Dose"\n'},
    "share": {"reports/a.txt": TEXT, "gold/a.txt": "a.txt||Dose||C1||8||13\n"},
}
SAVED = {
    "clean": lambda text: text.encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines": lambda text: re.sub(r"\n$", "\n\n \n", text).encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("format_", FILES)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, format_, saved):
    for name, content in FILES[format_].items():
        put(tmp_path / (name + ".gz" * (saved == "gzip")), SAVED[saved](content))
    (document,) = read(tmp_path)
    assert (document.text, document.spans) == (TEXT, (Span(8, 13, "Dose"),))
    assert document.is_fully_labelled
    assert read(tmp_path, format=format_.split()[0]) == [document]
    (bare,) = read(tmp_path, text_only=True)
    assert (bare.id, bare.text, bare.spans, bare.labelled) == (document.id, TEXT, (), ())


@given(st.text("a é°µ—“痛🙂\u200b\x1b\r\n[*", min_size=1), st.sampled_from(["utf-8", "utf-16"]))
def test_unicode_is_never_taken_for_another_encoding(tmp_path_factory, text, encoding):
    path = put(tmp_path_factory.getbasetemp() / "encoded.txt", text, encoding)
    assert read(path, format="text")[0].text == text


def test_the_first_accent_may_come_late_or_at_the_edge_of_a_chunk(tmp_path):
    for text, encoding in (("a" * (2**20 - 1) + "é", "utf-8"), ("a " * 2**20 + "µg", "cp1252")):
        assert read(put(tmp_path / "a.txt", text, encoding))[0].text == text


def test_another_encoding_can_be_named(tmp_path):
    assert read(put(tmp_path / "a.txt", "сыпь", "cp1251"), encoding="cp1251")[0].text == "сыпь"


@pytest.mark.parametrize(
    "tags", ["I-P I-P B-P O", "B-P I-P B-P O", "B-P E-P S-P O", "B-P L-P U-P O", "b-P i-P b-P o"]
)
def test_every_tagging_scheme_gives_the_same_spans(tmp_path, tags):
    pairs = zip(["chest", "pain", "cough", "#"], tags.split(), strict=True)
    content = "# sent_id = 1\n" + "".join(f"{word} NN {tag}\n" for word, tag in pairs)
    (document,) = read(put(tmp_path / "a.conll", content))
    assert document.text == "chest pain cough #"
    assert mentions(document) == [("P", "chest pain"), ("P", "cough")]


def test_conll_may_have_a_header_or_an_odd_suffix(tmp_path):
    content = "Gold labels\n\nToken\tTag\nchest\tB-P\npain\tI-P\n"
    put(tmp_path / "in/eng.train", content)
    for found in (read(put(tmp_path / "a.tsv", content)), read(tmp_path / "in", format="CoNLL")):
        assert [mentions(document) for document in found] == [[("P", "chest pain")]]


def test_docstart_groups_sentences(tmp_path):
    content = "a O\n\nb O\n\n-DOCSTART- O\n\nc O\n\nd O\n"
    a, b, c, d = read(put(tmp_path / "a.conll", content))
    assert a.group == b.group != c.group == d.group


def test_label_studio_may_count_utf16_units(tmp_path):
    tasks = [task("🙂 denies pain", 10, 14, "pain"), task("🙂 denies pain", 9, 13, "pain")]
    found = read(put(tmp_path / "a.json", json.dumps(tasks)))
    assert [mentions(document) for document in found] == [[("Dose", "pain")]] * 2


@given(st.text("ab🙂é\n", max_size=12), st.sampled_from(["utf-16-le", "utf-8"]))
def test_offsets_in_other_units_are_converted(before, encoding):
    start = len(before.encode(encoding)) // len("a".encode(encoding))
    found = locate(before + "pain", [QuotedSpan([(start, start + 4)], "P", "pain", "")], Counter())
    assert found == [Span(len(before), len(before) + 4, "P")]


@pytest.mark.parametrize(
    ("text", "offsets"),
    [
        ("HPI:\r\n\r\nfever", "8 13"),
        ("HPI:\r\n\r\nfever", "6 11"),  # Labelled before Windows saved it.
        ("HPI:\n\nfever", "8 13"),
        ("\ufeffHPI:\n\nfever", "7 12"),
        ("\ufeffHPI:\n\nfever", "6 11"),
    ],
)
def test_brat_offsets_survive_a_change_of_line_ends(tmp_path, text, offsets):
    put(tmp_path / "a.ann", f"T1\tADE {offsets}\tfever")
    (document,) = read(put(tmp_path / "a.txt", text))
    assert document.text == text.lstrip("\ufeff")
    assert mentions(document) == [("ADE", "fever")]


def test_brat_as_n2c2_ships_it(tmp_path):
    put(tmp_path / "100035.txt", "Had acute renal\nfailure on [**2151-7-16**].")
    ann = (
        "T1\tADE 4 15;16 23\tacute renal failure\n"
        "R1\tADE-Drug Arg1:T1 Arg2:T2\t\n"
        "T2\tReason 10 23\trenal\nfailure\n"
        "T3\tReason 10 23\trenal failure\n"
    )
    put(tmp_path / "100035.ann", ann)
    put(tmp_path / "100036.txt", "Nobody read this.")
    notes = Counter()
    labelled, bare = read(tmp_path, notes=notes)
    assert labelled.id == "100035"
    assert labelled.spans == (Span(4, 23, "ADE", ((4, 15), (16, 23))), Span(10, 23, "Reason"))
    assert not bare.labelled
    assert notes["relations ignored"] == notes["repeated spans kept once"] == 1


def test_i2b2_counts_lines_from_one_and_words_from_zero(tmp_path):
    put(tmp_path / "a.txt", "Admission :\n\nHad  Chest Pain today .\nand cough\n")
    concepts = 'c="chest pain" 3:1 3:2||t="problem"\nc=". and" 3:4 4:0||t="test"\n'
    (document,) = read(put(tmp_path / "a.con", concepts))
    assert mentions(document) == [("problem", "Chest Pain"), ("test", ".\nand")]


def test_share_has_fragments_and_may_label_many_reports_in_one_file(tmp_path):
    for name in "abc":
        put(tmp_path / f"reports/{name}.txt", "left and right arm")
    gold = "a.txt||Disease_Disorder||C1||0||4||15||18\nb.txt||Disease_Disorder||CUI-less||9||18\n"
    put(tmp_path / "gold/all.pipe", gold)
    put(tmp_path / "gold/c.pipe.txt", "")
    found = read(tmp_path)
    assert [[text for _, text in mentions(d)] for d in found] == [["left arm"], ["right arm"], []]
    assert all(document.is_fully_labelled for document in found)


def test_bioc_offsets_may_count_bytes(tmp_path):
    passage = """<passage><offset>{}</offset><text>µµ rash</text><annotation>
    <infon key="type">ADE</infon><location offset="{}" length="4"/><text>rash</text>
    </annotation></passage>"""
    body = passage.format(0, 5) + passage.format(10, 15)
    (document,) = read(
        put(tmp_path / "a.xml", f"<collection><document>{body}</document></collection>")
    )
    assert mentions(document) == [("ADE", "rash")] * 2


def test_what_nobody_accepted_is_unlabelled(tmp_path):
    skipped = task("rash", 0, 4, "rash")
    skipped["annotations"][0]["was_cancelled"] = True
    guessed = {"data": {"note": "rash"}, "predictions": task("rash", 0, 4, "rash")["annotations"]}
    answers = (row("", "rash", (0, 4, "ADE"), answer=answer) for answer in ("reject", "ignore"))
    put(tmp_path / "a.jsonl", lines(skipped, guessed, *answers, {"text": "rash"}))
    put(tmp_path / "b.txt", "1|t|rash\n1|a|\n")
    assert [(d.text, d.spans, d.labelled) for d in read(tmp_path)] == [("rash", (), ())] * 6


def test_a_yes_to_one_span_says_nothing_of_the_rest(tmp_path):
    answer = row("a", "rash, cough", (0, 4, "ADE"), answer="accept", _view_id="ner")
    (document,) = read(put(tmp_path / "a.jsonl", lines(answer)))
    assert document.labelled == (Stretch(0, 4, frozenset({"ADE"})),)


def test_types_can_be_mapped_dropped_and_limited(tmp_path):
    spans = (0, 1, "Chemical"), (2, 3, "Gene"), (4, 5, "C01")
    path = put(tmp_path / "a.jsonl", lines(row("a", "a b c", *spans)))
    covers = frozenset({"Drug", "Concept"})
    mapping = {"Chemical": "Drug", "*": "Concept"}
    (document,) = read(path, mapping=mapping, drop=frozenset({"Gene"}), covers=covers)
    assert mentions(document) == [("Drug", "a"), ("Concept", "c")]
    assert document.labelled == (Stretch(0, 5, covers),)


def test_made_up_ids_outlast_added_rows_and_differ_between_files(tmp_path):
    first = read(put(tmp_path / "train.conll", "a O\n\nb O\n\na O\n"))
    grown = read(put(tmp_path / "moved/train.conll", "z O\n\na O\n\nb O\n\na O\n"))
    other = read(put(tmp_path / "test.conll", "a O\n\nb O\n"))
    assert grown[1:] == first
    assert len({document.id for document in first + other}) == 5
    assert first[2].group == first[0].id


def test_a_folder_skips_what_is_not_a_note(tmp_path):
    for name in (
        "a.txt",
        "sub/b.TXT",
        ".hidden.txt",
        "._a.txt",
        "scan.pdf",
        "p/project.db",
        "p/x.txt",
    ):
        put(tmp_path / name, "Blood group O\nHepatitis B\n")
    notes = Counter()
    assert [d.id for d in read(tmp_path, tmp_path / "a.txt", notes=notes)] == ["a", "b"]
    assert +notes == {".pdf files skipped": 1}
