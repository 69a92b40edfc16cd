import json

from hypothesis import given
from hypothesis import strategies as st

from alner_tui.text.spans import Span, decode_span, encode_span
from tests.formats.tools import run

words = st.text(min_size=1, max_size=5)


@given(
    st.lists(st.integers(0, 99), min_size=2, max_size=6, unique=True).map(sorted),
    st.dictionaries(words, st.just(True) | words, max_size=3),
    st.lists(words, max_size=3),
)
def test_a_span_survives_the_codec_and_a_shift(edges, attributes, drugs):
    pieces = tuple(zip(edges[::2], edges[1::2], strict=False))
    fragments, details = pieces if len(pieces) > 1 else (), tuple(sorted(attributes.items()))
    span = Span(pieces[0][0], pieces[-1][1], "ADE", fragments, details, tuple(drugs))
    assert decode_span(json.loads(json.dumps(encode_span(span)))) == span
    assert span.shifted(7).shifted(-7).clipped(0, 99) == span


def test_attributes_drugs_and_columns_survive_a_project(tmp_path):
    span = {"start": 9, "end": 13, "label": "ADE", "drugs": ["warfarin", "aspirin"]}
    span["attributes"] = {"negated": True, "severity": "mild"}
    record = {
        "id": "a",
        "text": "Well. No rash.",
        "meta": {"ward": "4B", "day": 3},
        "spans": [span],
    }
    (tmp_path / "in.jsonl").write_text(json.dumps(record))
    run("init", project := tmp_path / "project")
    run("import", "-p", project, tmp_path / "in.jsonl")
    run("export", "annotations", "-p", project, "-o", tmp_path / "out.jsonl")
    assert record.items() <= json.loads((tmp_path / "out.jsonl").read_bytes()).items()
