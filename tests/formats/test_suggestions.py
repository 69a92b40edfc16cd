"""Suggestions as language models and Label Studio write them."""

import json
from collections import Counter

import pytest

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.base import ReadOptions
from alner_tui.formats.reading import read_documents

TEXT = "No crash. A rash (5%), then acute renal\nfailure. The Rash spread."


def read(tmp_path, rows, **options):
    path, notices = tmp_path / "llm.jsonl", Counter()
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return list(read_documents([path], ReadOptions(**options), notices)), +notices


def quoted(document):
    return [(s.span.start, document.text[s.span.start : s.span.end]) for s in document.suggestions]


@pytest.mark.parametrize(
    ("quote", "places"),
    [
        ({"text": "rash"}, [(12, "rash"), (53, "Rash")]),
        ({"quote": "Acute renal failure."}, [(28, "acute renal\nfailure")]),
        ({"text": "rash", "context": "the rash spread"}, [(53, "Rash")]),
        ({"text": "5%"}, [(18, "5%")]),
        ({"text": "hives"}, []),
        ({"text": ""}, []),
    ],
)
def test_a_quote_is_found_as_whole_words(tmp_path, quote, places):
    [document], notices = read(tmp_path, [{"text": TEXT, "spans": [quote | {"label": "ADE"}]}])
    assert quoted(document) == places and not document.spans and not document.labelled
    assert ("quotes left out, as they are not in their note" in notices) == (not places)


def test_a_row_in_which_the_model_found_nothing_is_no_negative(tmp_path):
    rows = [
        {"id": "a", "text": "Well.", "entities": []},
        {"id": "b", "text": "A rash.", "entities": {"ADE": ["rash"]}},
    ]
    documents, _ = read(tmp_path, rows)
    assert [(d.labelled, quoted(d)) for d in documents] == [((), []), ((), [(2, "rash")])]


def test_a_row_may_name_a_note_of_the_project(tmp_path):
    rows = [{"id": 7, "spans": [{"text": "spread", "type": "ADE", "confidence": 0.5}]}]
    [document], _ = read(tmp_path, rows, known_note={"7": (TEXT, "p1")}.get)
    assert (document.group, quoted(document)) == ("p1", [(58, "spread")])
    with pytest.raises(AlnerError, match=r"line 1.*no note with its id"):
        read(tmp_path, rows)


def test_miscounted_offsets_pick_the_nearest_place_but_only_for_suggestions(tmp_path):
    rows = [{"text": TEXT, "spans": [{"text": "rash", "label": "ADE", "start": 50, "end": 54}]}]
    assert quoted(read(tmp_path, rows, spans_as="suggestions")[0][0]) == [(53, "Rash")]
    with pytest.raises(AlnerError, match="do not hold"):
        read(tmp_path, rows)


def test_quotes_cannot_be_labels(tmp_path):
    with pytest.raises(AlnerError, match="cannot be labels"):
        read(tmp_path, [{"text": TEXT, "spans": {"ADE": ["rash"]}}], spans_as="labels")


def test_label_studios_latest_prediction_is_suggested(tmp_path):
    def prediction(version, start, end):
        value = {"start": start, "end": end, "labels": ["ADE"], "text": TEXT[start:end]}
        return {"model_version": version, "result": [{"value": value, "score": 0.7}]}

    task = {"data": {"text": TEXT}, "predictions": [prediction(1, 3, 8), prediction("v2", 12, 16)]}
    [document], _ = read(tmp_path, [task])
    [suggestion] = document.suggestions
    assert (quoted(document), document.labelled) == ([(12, "rash")], ())
    assert (suggestion.source, suggestion.confidence) == ("v2", 0.7)
