"""Each sample reads the same after an editor or another system has saved it."""

import gzip
from pathlib import Path

import pytest

from tests.formats.tools import mentions, put, read

INPUTS = Path(__file__).parents[1] / "inputs"
SAMPLES = """formats/bioc.json formats/bioc_text_and_sentences.xml formats/conll_index3.conll
    formats/conll_index_first.tsv formats/conllu_plus.conllup formats/doccano_emoji.jsonl
    formats/epic_versions.csv formats/kaggle_words.csv formats/ls_export.conll formats/ls_export.csv
    formats/ls_min_two_annotators.json formats/medcat_two_projects.json formats/pubtator_quotes.txt
    formats/prodigy_two_passes.jsonl notes/tsv-quotes/notes.tsv inception/note.tsv""".split()
SAVINGS = {
    "a byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "blank lines at the end": lambda text: f"{text}\n\n".encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", SAMPLES)
def test_it_reads_the_same(tmp_path, name, saving):
    def reading(path):
        return [(d.id, d.group, d.annotator, d.text, mentions(d), d.labelled) for d in read(path)]

    sample = INPUTS / name
    copy = tmp_path / (sample.name + ".gz" * (saving == "gzip"))
    assert reading(put(copy, SAVINGS[saving](sample.read_text("utf-8")))) == reading(sample)
