import bz2
import gzip
import lzma
import struct

import pytest

from alner_tui.errors import AlnerError
from alner_tui.learners.features.word2vec import read_word2vec

TEXT = "2 2\ncafé 2.5 -1e1 \nrash 0 2 \n".encode()
# The first number's bytes hold a space.
ENTRIES = ["café ".encode() + struct.pack("<2f", 2.5, -10), b"rash " + struct.pack("<2f", 0, 2)]
BINARY = b"2 2\n" + b"\n".join(ENTRIES) + b"\n"
GOOD = {
    "v.txt": TEXT,
    "windows.vec": b"\xef\xbb\xbf" + TEXT.replace(b"\n", b"\r\n"),
    "v.txt.bz2": bz2.compress(TEXT),
    "v.txt.xz": lzma.compress(TEXT),
    "v.bin": BINARY,
    "no-line-ends.BIN": b"2 2\n" + b"".join(ENTRIES),
    "v.bin.gz": gzip.compress(BINARY),
}
BAD = {
    "glove.txt": (b"rash 0.1 0.2\n", "GloVe"),
    "empty.bin": (b"", "not a word2vec file"),
    "short.txt": (TEXT.replace(b"0 2", b"0"), "line 3: This is not a word and 2 numbers"),
    "binary.txt": (BINARY, "line 2: .* ending in .bin"),
    "text.bin": (TEXT, "This is text"),
    "cut.bin": (BINARY[:-3], "ends after 1 of its 2 words"),
    "cut.bin.gz": (gzip.compress(BINARY)[:20], "damaged"),
    "plain.txt.gz": (TEXT, "not packed"),
}


@pytest.mark.parametrize("name", GOOD)
def test_each_form_gives_the_same_vectors(tmp_path, name):
    (tmp_path / name).write_bytes(GOOD[name])
    words, rows = read_word2vec(tmp_path / name)
    assert (words, rows.tolist()) == (["café", "rash"], [[2.5, -10], [0, 2]])


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_named_with_the_cause(tmp_path, name):
    content, cause = BAD[name]
    (tmp_path / name).write_bytes(content)
    with pytest.raises(AlnerError, match=f"{name}.*{cause}"):
        read_word2vec(tmp_path / name)
