"""Real files, as their tools and authors wrote them."""

from collections import Counter

import pytest

from tests.formats.tools import export, mentions, project_of, read
from tests.helpers import ROOT, shared


@pytest.mark.parametrize(
    ("path", "documents", "spans"),
    [
        ("pubtator/CDR_TrainingSet.PubTator.txt", 500, 9_385),
        ("bioc/CDR_TrainingSet.BioC.xml", 500, 9_570),
        ("bioc/example-with-sentences.xml", 1, 0),
        ("bioc/example-with-text-in-passage.xml", 1, 0),
        ("conll/bc5cdr-train.tsv", 4_560, 9_385),
        ("conll/wikigold.conll.txt", 1_696, 3_558),
        ("brat", 40, 275),
        ("phee/dev.json", 961, 2_750),
        ("prodigy/food_data.first20.jsonl", 20, 32),
        ("medcattrainer/export.json", 5, 14),
        ("i2b2", 1, 1),
    ],
)
def test_a_sample_is_recognised_and_gives_its_counts(tmp_path, path, documents, spans):
    sample, notes = shared(f"formats/{path}"), Counter()
    found = read(sample, notes=notes)
    assert len(found) == documents
    assert sum(len(d.spans) for d in found) + notes["repeated spans kept once"] == spans
    stored, _ = export(project_of(tmp_path / "p", sample), tmp_path / "out.jsonl")
    assert [(d.id, d.text, d.spans) for d in stored] == [(d.id, d.text, d.spans) for d in found]


def test_bioc_and_pubtator_agree():
    bioc = read(shared("formats/bioc/CDR_TrainingSet.BioC.xml"))
    pubtator = read(shared("formats/pubtator/CDR_TrainingSet.PubTator.txt"))
    for one, other in zip(bioc, pubtator, strict=True):
        assert (one.id, one.text) == (other.id, other.text)
        assert set(one.spans) >= set(other.spans)


def test_phee_gives_the_benchmark_corpus():
    assert read(shared("formats/phee/dev.json")) == read(shared("corpora/phee/test.jsonl"))


def test_the_sample_notes_come_back_from_brat_unchanged(tmp_path):
    notes = ROOT / "sample_data" / "test"
    again, _ = export(project_of(tmp_path / "p", notes), tmp_path / "out", "brat")
    assert again == read(notes)
    assert all(mentions(document) for document in again)
