"""INCEpTION's and WebAnno's exports."""

import json
import sys
import zipfile
from pathlib import Path

import pytest

from alner_tui.errors import AlnerError
from tests.formats.tools import mentions, put, read

SAMPLES = Path(__file__).parents[1] / "inputs" / "inception"
TSV, XMI, TYPES = (
    (SAMPLES / name).read_text("utf-8") for name in ("note.tsv", "note.xmi", "TypeSystem.xml")
)
SPANS = [("Site", "chest"), ("ADE", "chest pain"), ("Drug", "aspirin")]


def zipped(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("admin.xmi", XMI)
        archive.writestr("TypeSystem.xml", TYPES)
    return path


@pytest.mark.parametrize("name", ["note.tsv", "note.xmi", "note.zip"])
def test_stacked_and_partial_spans_come_with_their_features(tmp_path, name):
    (document,) = read(zipped(tmp_path / name) if name.endswith("zip") else SAMPLES / name)
    assert (document.id, document.text) == ("note", "🙁 No chest pain.\nOn aspirin81.")
    assert mentions(document) == SPANS and document.is_fully_labelled
    assert [span.attributes for span in document.spans] == [(), (("negated", True),), ()]


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.tsv", TSV.replace("\tDrug", "\t*")), ("a.xmi", XMI.replace(' label="Drug"', ""))],
)
def test_a_span_without_a_type_keeps_the_note_from_counting_as_read(tmp_path, name, content):
    put(tmp_path / "TypeSystem.xml", TYPES)
    (document,) = read(put(tmp_path / name, content))
    assert mentions(document) == SPANS[:2] and not document.is_fully_labelled


@pytest.mark.parametrize(
    ("curation", "expected"),
    [
        ("CURATION_FINISHED", {None: True}),
        ("CURATION_IN_PROGRESS", {"first": True, "second": False}),
    ],
)
def test_a_project_gives_its_finished_work(tmp_path, curation, expected):
    for name in ("first", "second", "INITIAL_CAS"):
        zipped(tmp_path / "annotation" / "n1.txt" / f"{name}.zip")
    put(tmp_path / "curation/n1.txt/CURATION_USER.tsv", TSV)
    put(tmp_path / "source/n1.txt", "The note once more.")
    states = {"first": "FINISHED", "second": "IN_PROGRESS"}
    facts = {
        "source_documents": [{"name": "n1.txt", "state": curation}],
        "annotation_documents": [
            {"name": "n1.txt", "user": user, "state": state} for user, state in states.items()
        ],
    }
    put(tmp_path / "exportedproject123.json", json.dumps(facts))
    documents = read(tmp_path)
    assert {d.annotator: d.is_fully_labelled for d in documents} == expected
    assert all(d.id == "n1" and mentions(d) == SPANS for d in documents)


def test_its_bioc_gives_the_value_of_a_layer_as_the_type(tmp_path):
    infons = {"type": "webanno.custom.Finding", "label": "ADE"}
    span = {"infons": infons, "locations": [{"offset": 0, "length": 4}]}
    note = {"id": "n", "passages": [{"offset": 0, "text": "Rash.", "annotations": [span]}]}
    assert mentions(read(put(tmp_path / "a.json", json.dumps(note)))[0]) == [("ADE", "Rash")]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.tsv": TSV[: TSV.index("2-3")]}, "cut short"),
        ({"a.tsv": TSV.replace("12-16", "13-17")}, "line 11: This token's offsets"),
        ({"a.tsv": TSV.replace("TSV 3.3", "TSV 2")}, "version 3"),
        ({"a.xmi": XMI}, "TypeSystem.xml is missing"),
        ({"a.xmi": XMI[:-30], "TypeSystem.xml": TYPES}, "not well-formed"),
        ({"exportedproject.json": "{}", "annotation_ser/a/b.ser": ""}, "secondary format"),
    ],
)
def test_bad_exports(tmp_path, files, message):
    for name, content in files.items():
        put(tmp_path / "a/b/c" / name, content)
    with pytest.raises(AlnerError, match=message):
        read(tmp_path)


def test_xmi_without_the_extra_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "cassis", None)
    with pytest.raises(AlnerError, match=r"alner\[inception\]"):
        read(SAMPLES / "note.xmi")
