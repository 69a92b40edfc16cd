"""Bytes to text, for every reader: gzip, encodings and limits. Line ends are never translated."""

import codecs
import gzip
import io
import math
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from alner_tui.errors import AlnerError, at_line

LONGEST_LINE = 64_000_000  # Characters.
LARGEST_WHOLE_FILE = 500_000_000  # Characters, for the formats that cannot be streamed.
_FREE_UNPACKING = 100_000_000  # Bytes. Past this, a file may unpack to only
_MOST_UNPACKING = 200  # this many times its size; text packs to about a fifth.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_CHUNK = 1 << 20
# Any bytes decode as Windows-1252, but no text in it has a word of accented letters alone, a sign
# inside a word, or what UTF-8 makes of an accent.
_NOT_WESTERN = re.compile(
    rb"(?!(.)\1\1)[\xa1-\xff]{3}[\xc0-\xff]|(?:[\xb0-\xd7][\xa1-\xfe]){2}(?<![\xb7\xbb\xd7])"
    rb"|[a-z][\xa3\xa5\xb3\xb9\xbf][a-z]|[a-z]\xc3[\xa0-\xbf]|\xe2\x80[\x90-\xa6]"
)


def unpacked_name(path: Path) -> Path:
    """The path without its `.gz`."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def suffix_of(path: Path) -> str:
    return unpacked_name(path).suffix.lower()


def check_unpacked_size(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > max(_FREE_UNPACKING, _MOST_UNPACKING * packed):
        problem = f"This unpacks to more than {_MOST_UNPACKING} times its size."
        raise AlnerError(problem, "If that is right, unpack it yourself first.", path)


class _Unpacker(io.RawIOBase):
    def __init__(self, path: Path) -> None:
        self._path, self._size, self._file = path, path.stat().st_size, gzip.GzipFile(path)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = self._file.readinto(buffer)
        except EOFError, gzip.BadGzipFile, zlib.error:
            problem = "This gzip file is damaged or cut short."
            raise AlnerError(problem, "Copy or pack it again.", self._path) from None
        check_unpacked_size(self._path, self._size, self._file.tell())
        return count

    def close(self) -> None:
        self._file.close()
        super().close()


def open_bytes(path: Path) -> io.BufferedReader:
    """A file's bytes, unpacked if its name ends in `.gz`."""
    if not path.is_file():
        problem = "This is not a plain file." if path.exists() else "There is no such file."
        raise AlnerError(problem, "Check the path.", path)
    return path.open("rb") if path == unpacked_name(path) else io.BufferedReader(_Unpacker(path))


def _telling_bytes(path: Path) -> bytes:
    """The first chunk that is not plain ASCII, ending between two characters."""
    with open_bytes(path) as file:
        while chunk := file.read(_CHUNK):
            if not chunk.isascii():
                sample = bytearray(chunk)
                while not sample[-2:].isascii() and (more := file.read(2)):
                    sample += more
                return bytes(sample)
    return b""


def _codec(path: Path, encoding: str | None) -> str:
    if encoding is None:
        # The library finds those that fit. Its own ranking takes UTF-8 with emoji for cp1252.
        sample = _telling_bytes(path)
        fits = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=math.inf)
        encoding = min((fit.encoding for fit in fits), key=_ENCODINGS.index, default="utf_8")
        if encoding == "cp1252" and _NOT_WESTERN.search(sample):
            problem = "This is not UTF-8, UTF-16 or Windows-1252 text."
            raise AlnerError(problem, "Name its encoding with --encoding, such as cp1251.", path)
    try:
        "".encode(encoding)
    except LookupError:
        remedy = "Use a name such as utf-8, latin-1 or cp1251."
        raise AlnerError(f"Unknown encoding '{encoding}'.", remedy) from None
    return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[io.TextIOWrapper]:
    """Without `encoding`: UTF-8, UTF-16 or Windows-1252. A byte-order mark is left out."""
    codec = _codec(path, encoding)
    with io.TextIOWrapper(open_bytes(path), codec, newline="") as file:
        try:
            yield file
        except UnicodeError:
            problem = f"This is not {codec.removesuffix('-sig')} text throughout."
            remedy = "Name its encoding with --encoding, or save it as UTF-8."
            raise AlnerError(problem, remedy, path) from None


def _checked(text: str, limit: int, path: Path, line: int = 0) -> str:
    if len(text) <= limit and "\0" not in text:
        return text
    where = at_line(path, line) if line else path
    if "\0" in text:
        remedy = "If it is UTF-16, give --encoding utf-16-le; otherwise remove them."
        raise AlnerError("This holds NUL bytes, so it is not plain text.", remedy, where)
    raise AlnerError(f"This is over the limit of {limit:,} characters.", "Split it up.", where)


def read_text(path: Path, encoding: str | None = None, limit: int = LARGEST_WHOLE_FILE) -> str:
    chunks, size = [], 0
    with open_text(path, encoding) as file:
        while size <= limit and (chunk := file.read(_CHUNK)):
            chunks.append(chunk)
            size += len(chunk)
    return _checked("".join(chunks), limit, path)


def read_lines(path: Path, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    """Lines numbered from 1, each with its own line end."""
    for number, line in record_lines(path, encoding):
        yield number, check_line(line, path, number)


def record_lines(path: Path, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    """As `read_lines`, but a stray NUL or an overlong line is left for its record to be refused.

    Such a line is cut just past the limit.
    """
    with open_text(path, encoding) as file:
        for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE + 1), ""), 1):
            if number == 1 and "\0" in line[:4]:  # As in UTF-16 without its mark.
                _checked(line, LONGEST_LINE, path, number)
            yield number, line
            while len(line) > LONGEST_LINE and line[-1] not in "\r\n":
                line = file.readline(LONGEST_LINE + 1)


def check_line(line: str, path: Path, number: int) -> str:
    return _checked(line, LONGEST_LINE, path, number)


def filled_lines(path: Path, encoding: str | None = None) -> Iterator[tuple[str, str]]:
    """The lines that are not blank, without their ends, each after its place for messages."""
    for number, line in read_lines(path, encoding):
        if not line.isspace():
            yield at_line(path, number), line.rstrip("\r\n")
