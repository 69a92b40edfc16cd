"""word2vec's files: a line `WORDS DIMENSIONS`, then each word with its vector, as text or bytes."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from io import BufferedIOBase
from itertools import islice, takewhile
from pathlib import Path

import numpy as np

from alner_tui.errors import AlnerError, at_line
from alner_tui.learners.chain import Floats

REMEDY = "Set features.vectors to a word2vec file: text, or binary with a name ending in .bin."

_MOST_WORDS = 200_000  # The commonest come first.
_LONGEST_LINE = 1 << 20
_LONGEST_WORD = 10_000  # Bytes.
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*([1-9]\d{0,9})\s+([1-9]\d{0,3})\s*")
_OPENERS: dict[str, Callable[..., BufferedIOBase]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}

_Entries = Iterator[tuple[bytes, Floats]]


def read_word2vec(path: Path) -> tuple[list[str], Floats]:
    """The first words, and a row for each."""
    read = _binary if ".bin" in map(str.lower, path.suffixes) else _text
    try:
        with _OPENERS.get(path.suffix.lower(), Path.open)(path, "rb") as file:
            if not (header := _HEADER.fullmatch(file.readline(100))):
                problem = (
                    "This is not a word2vec file, which opens with its numbers of words and"
                    " dimensions, such as `400000 100`."
                )
                raise AlnerError(problem, f"A GloVe file needs that line added. {REMEDY}", path)
            wanted, size = min(int(header[1]), _MOST_WORDS), int(header[2])
            entries = list(islice(read(file, size, path), wanted))
    except EOFError, OSError, lzma.LZMAError, zlib.error:
        problem = "This file is damaged, or not packed as its name says."
        raise AlnerError(problem, "Copy it again.", path) from None
    if len(entries) < wanted:
        problem = f"This ends after {len(entries):,} of its {int(header[1]):,} words."
        raise AlnerError(problem, "Copy it again, or correct its first line.", path)
    # The original tool cuts a long word short, even within a character.
    words = [word.decode(errors="replace") for word, _ in entries]
    return words, np.nan_to_num(np.stack([row for _, row in entries]))


def _text(file: BufferedIOBase, size: int, path: Path) -> _Entries:
    for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), 2):
        if line.isspace():
            continue
        word, _, numbers = line.partition(b" ")
        try:
            row = np.array(numbers.split(), np.float32).reshape(size)
        except ValueError:
            problem = f"This is not a word and {size} numbers, with spaces between."
            raise AlnerError(problem, REMEDY, at_line(path, number)) from None
        yield word, row


def _binary(file: BufferedIOBase, size: int, path: Path) -> _Entries:
    while True:
        letters = islice(iter(lambda: file.read(1), b""), _LONGEST_WORD)
        word, vector = b"".join(takewhile(b" ".__ne__, letters)), file.read(4 * size)
        if len(vector) < 4 * size:
            return
        if size > 1 and not vector.strip(b"0123456789.e+- \r\n"):
            raise AlnerError("This is text, but its name says that it is binary.", REMEDY, path)
        yield word.lstrip(b"\n"), np.frombuffer(vector, "<f4")
