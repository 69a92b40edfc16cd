"""Suggestions, splits, kept columns, patients' folders and bad records."""

import json
from collections import Counter

import pytest

from alner_tui.errors import AlnerError
from alner_tui.formats.jsonl import to_record
from alner_tui.formats.plumbing.base import ReadOptions
from alner_tui.formats.reading import read_documents
from alner_tui.text import Span
from alner_tui.text.sentences import SentenceMode, check_sentences

RASH = {"start": 0, "end": 4, "label": "ADE"}


def read(folder, rows, notices=None, **options):
    path = folder / "rows.jsonl"
    path.write_text("".join(json.dumps({"text": "Rash today"} | row) + "\n" for row in rows))
    return list(read_documents([path], ReadOptions(**options), notices))


@pytest.mark.parametrize(
    "rows",
    [
        [{"spans": []}, {"spans": [RASH | {"confidence": 0.5}]}],
        [{"spans": [], "labelled": []}, {"spans": [RASH | {"confidence": 0.5}], "labelled": []}],
        [{"spans": [], "_input_hash": 1}, {"spans": [RASH | {"token_start": 0, "score": 0.5}]}],
    ],
)
def test_a_models_output_labels_nothing_unless_asked(tmp_path, rows):
    empty, found = read(tmp_path, rows)
    assert not (empty.labelled or found.labelled or found.spans)
    assert [(s.span, s.confidence) for s in found.suggestions] == [(Span(0, 4, "ADE"), 0.5)]
    empty, found = read(tmp_path, rows, spans_as="labels")
    assert empty.is_fully_labelled and found.is_fully_labelled
    assert found.spans == (Span(0, 4, "ADE"),)


def test_suggestions_splits_and_negatives_survive_a_round_trip(tmp_path):
    rows = [{"id": 1, "spans": [], "split": "held-out"}, {"id": 2, "spans": [RASH], "split": "dev"}]
    documents = [read(tmp_path, rows)[0], read(tmp_path, rows, spans_as="suggestions")[1]]
    assert documents[0].is_fully_labelled and not documents[1].labelled
    assert [document.split for document in documents] == ["held-out", "validation"]
    assert read(tmp_path, map(to_record, documents)) == documents


def test_unknown_span_keys_are_counted(tmp_path):
    read(tmp_path, [{"spans": [RASH | {"cui": "C1"}]}], notices := Counter())
    assert notices["values of the span key 'cui' ignored"] == 1


def test_chosen_columns_are_kept(tmp_path):
    (path := tmp_path / "a.csv").write_text("id,Note Date,ward,text\n1,2024-01-02,A,Rash\n")
    (document,) = read_documents([path], ReadOptions(columns=("note_date",)))
    assert document.meta == {"Note Date": "2024-01-02"}


@pytest.mark.parametrize(
    ("folders", "groups"),
    [
        (["P001", "P002"], {"P001", "P002"}),
        (["patient_7"], {"patient_7"}),
        (["ames", "bose", "cruz"], {"ames", "bose", "cruz"}),
        (["2023/4711", "2024/4711", "2024/4712"], {"4711", "4712"}),
        (["4711/visit1", "4711/visit2", "4712/visit1"], {"4711", "4712"}),
        (["train", "dev", "test"], {None}),
        (["2024-01", "2024-02", "2024-03"], {None}),
        (["batch001", "batch002"], {None}),
    ],
)
def test_folders_that_plainly_are_patients_are_groups(tmp_path, folders, groups):
    for folder in folders:
        (tmp_path / folder).mkdir(parents=True)
        for day in "12":
            (tmp_path / folder / f"day{day}.txt").write_text("Well.")
    assert {document.group for document in read_documents([tmp_path])} == groups


def test_a_bad_record_costs_only_itself(tmp_path):
    rows = [{"text": "a\0"}, {"text": None}, {"text": "a" * 60_000}, {"text": "a", "spans": [RASH]}]
    lines = [*map(json.dumps, rows), '{"text": "\0"}', '{"id": "ok", "text": "Well."}']
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    (tmp_path / "b.csv").write_text("id,text\n1,a\0b\n2,Well.\n")
    (tmp_path / "c.txt").write_text("Well, but\0")
    documents = read_documents(
        [tmp_path],
        ReadOptions(skip_bad=True),
        skipped=(skipped := []),
        check=lambda document: check_sentences(document.text, SentenceMode.LINE),
    )
    assert [document.id for document in documents] == ["ok", "2"]
    places = [str(error.where).removeprefix(f"{tmp_path}/") for error in skipped]
    assert places == [*(f"a.jsonl, line {n}" for n in range(1, 6)), "b.csv, line 2", "c.txt"]
    with pytest.raises(AlnerError, match="NUL"):
        list(read_documents([tmp_path]))
