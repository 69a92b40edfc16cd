"""Annotations as CSV: a row a span."""

import csv

import pytest

from alner_tui.errors import AlnerError
from tests.formats.tools import export, lines, mentions, project_of, put, read

NOTE = "No rash after aspirin."
NOTES = f"note_id,patient_id,text\nn1,p1,{NOTE}\nn2,p2,Well.\n"
SPANS = "Note ID;Start;End;Label;Text;Negated\nn1;3;7;ADE;rash;yes\nn1;14;21;Drug;aspirin;no\n"


def test_a_table_of_spans_labels_the_notes_beside_it(tmp_path):
    first, second = read(put(tmp_path / "s.csv", SPANS), put(tmp_path / "notes.csv", NOTES))
    assert mentions(first) == [("ADE", "rash"), ("Drug", "aspirin")]
    assert [span.attributes for span in first.spans] == [(("negated", True),), ()]
    assert (first.group, first.is_fully_labelled, second.labelled) == ("p1", True, ())


def test_rows_with_a_confidence_are_suggestions(tmp_path):
    put(tmp_path / "n1.txt", NOTE)
    put(
        tmp_path / "s.csv",
        "note,span,type,confidence,start,end,context\nn1,rash,ADE,0.9,3,7,negated",
    )
    ((suggestion,),) = (d.suggestions for d in read(tmp_path) if not (d.spans or d.labelled))
    assert (suggestion.confidence, suggestion.span.attributes) == (0.9, (("negated", True),))


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        (SPANS.replace("14;21", "14;20"), "line 3: The offsets 14-20 do not hold"),
        (SPANS.replace("n1;14", "n9;14"), "line 3: The text of the note 'n9' is missing"),
        (SPANS.replace("Label", "Sort"), "no column gives their type"),
        (SPANS.replace("14;21", "14;x"), "line 3: An offset is not a whole number"),
    ],
)
def test_bad_rows(tmp_path, spans, message):
    with pytest.raises(AlnerError, match=message):
        read(put(tmp_path / "s.csv", spans), put(tmp_path / "notes.csv", NOTES))


def test_an_export_runs_no_formula_and_comes_back_whole(tmp_path):
    span = {"start": 0, "end": 4, "label": "ADE", "attributes": {"family": True}, "drugs": ["a"]}
    source = put(tmp_path / "in.jsonl", lines({"id": "-1", "text": "=1+1 rash", "spans": [span]}))
    again, _ = export(project_of(tmp_path / "p", source), tmp_path / "out.csv", "csv")
    assert again == read(source)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert not any(cell.startswith("=") for row in csv.reader(file) for cell in row)
