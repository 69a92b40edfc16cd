"""Bytes to text, for every reader: gzip, encodings and limits. Line ends are never translated."""

import codecs
import gzip
import io
import math
import re
import zlib
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from alner_tui.errors import AlnerError, at_line
from alner_tui.formats.plumbing.pipe import STDIN, standard_input
from alner_tui.formats.plumbing.shares import Share

LONGEST_LINE = 64_000_000  # Characters.
LARGEST_WHOLE_FILE = 500_000_000  # Characters, for the formats that cannot be streamed.
_FREE_UNPACKING = 100_000_000  # Bytes. Past this, a file may unpack to only
_MOST_UNPACKING = 200  # this many times its size; text packs to about a fifth.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_CHUNK = 1 << 16
_WHOLE_CHARACTERS = re.compile(rb"(?s:..)*[\0-\x7f]{2}")  # In each of the encodings.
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


Chunks = Generator[bytes]


class _Stream(io.RawIOBase):
    """Chunks of bytes, as a file."""

    def __init__(self, chunks: Chunks) -> None:
        self._chunks, self._rest = chunks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(filter(None, self._chunks), b""))
        count = min(len(buffer), len(rest))
        buffer[:count], self._rest = rest[:count], rest[count:]
        return count

    def close(self) -> None:
        self._chunks.close()
        super().close()


def _as_file(chunks: Chunks) -> io.BufferedReader:
    return io.BufferedReader(_Stream(chunks), _CHUNK)


def _stored(path: Path, share: Share | None) -> Chunks:
    with path.open("rb", buffering=0) as file:
        start, end = (share.start, share.end) if share and share.is_cut else (0, math.inf)
        place = file.seek(start)
        while chunk := file.read(int(min(_CHUNK, end - place))):
            place += len(chunk)
            if share:
                share.done = min((place - start) / (min(end, share.size) - start), 1)
            yield chunk


def _unpacked(packed: Chunks, path: Path) -> Chunks:
    size = path.stat().st_size
    with _as_file(packed) as raw, gzip.GzipFile(fileobj=raw) as file:
        try:
            while chunk := file.read(_CHUNK):
                check_unpacked_size(path, size, file.tell())
                yield chunk
        except EOFError, gzip.BadGzipFile, zlib.error:
            problem = "This gzip file is damaged or cut short."
            raise AlnerError(problem, "Copy or pack it again.", path) from None


def _chunks(path: Path, share: Share | None) -> Chunks:
    if path == STDIN:
        return standard_input().chunks(_CHUNK, is_last=share is not None)
    if not path.is_file():
        problem = "This is not a plain file." if path.exists() else "There is no such file."
        raise AlnerError(problem, "Check the path.", path)
    chunks = _stored(path, share)
    return chunks if path == unpacked_name(path) else _unpacked(chunks, path)


def open_bytes(path: Path) -> io.BufferedReader:
    """A file's bytes, unpacked if its name ends in `.gz`."""
    return _as_file(_chunks(path, None))


def _as_utf_8(chunks: Chunks, path: Path) -> Chunks:
    """ASCII is alike in UTF-8 and Windows-1252, so the first other bytes show the encoding."""
    with closing(chunks):
        for chunk in chunks:
            if not chunk.isascii():
                break
            yield chunk
        else:
            return
        sample = chunk + (more := next(chunks, b""))
        if len(more) == _CHUNK and (whole := _WHOLE_CHARACTERS.match(sample)):
            sample = whole[0]
        codec, every = _codec(sample, path), chain([chunk, more], chunks)
        if codec == "utf_8":
            yield from every
        else:
            with _decoding(codec, path):
                yield from map(str.encode, codecs.iterdecode(every, codec))


def _codec(sample: bytes, path: Path) -> str:
    # The library finds those that fit. Its own ranking takes UTF-8 with emoji for cp1252.
    fits = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=math.inf)
    codec = min((fit.encoding for fit in fits), key=_ENCODINGS.index, default="utf_8")
    if codec == "cp1252" and _NOT_WESTERN.search(sample):
        problem = "This is not UTF-8, UTF-16 or Windows-1252 text."
        raise AlnerError(problem, "Name its encoding with --encoding, such as cp1251.", path)
    return codec


@contextmanager
def _decoding(codec: str, path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        remedy = "Name its encoding with --encoding, or save it as UTF-8."
        raise AlnerError(f"This is not {codec} text throughout.", remedy, path) from None


@contextmanager
def open_text(
    path: Path, encoding: str | None = None, share: Share | None = None
) -> Iterator[io.TextIOWrapper]:
    """Without `encoding`: UTF-8, UTF-16 or Windows-1252. A byte-order mark is left out.

    The reading that gives a job its documents has the job's `share`; a look ahead has none.
    """
    name = encoding or "utf-8"
    try:
        "".encode(name)
    except LookupError:
        remedy = "Use a name such as utf-8, latin-1 or cp1251."
        raise AlnerError(f"Unknown encoding '{name}'.", remedy) from None
    chunks = _chunks(path, share) if encoding else _as_utf_8(_chunks(path, share), path)
    codec = "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name
    with io.TextIOWrapper(_as_file(chunks), codec, newline="") as file, _decoding(name, path):
        yield file


def place_of(path: Path, line: int, share: Share | None) -> str:
    """A job that starts in the middle of a file does not know how many lines came before."""
    if share and share.is_cut and share.start and suffix_of(path) != ".parquet":
        return f"{at_line(path, line)} after byte {share.start}"
    return at_line(path, line)


def _checked(text: str, limit: int, where: str | Path) -> str:
    if len(text) <= limit and "\0" not in text:
        return text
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
        yield number, check_line(line, at_line(path, number))


def record_lines(
    path: Path, encoding: str | None = None, share: Share | None = None
) -> Iterator[tuple[int, str]]:
    """As `read_lines`, but a stray NUL or an overlong line is left for its record to be refused.

    Such a line is cut just past the limit.
    """
    with open_text(path, encoding, share) as file:
        for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE + 1), ""), 1):
            if number == 1 and "\0" in line[:4]:  # As in UTF-16 without its mark.
                check_line(line, place_of(path, number, share))
            yield number, line
            while len(line) > LONGEST_LINE and line[-1] not in "\r\n":
                line = file.readline(LONGEST_LINE + 1)


def check_line(line: str, where: str) -> str:
    return _checked(line, LONGEST_LINE, where)


def filled_lines(path: Path, encoding: str | None = None) -> Iterator[tuple[str, str]]:
    """The lines that are not blank, without their ends, each after its place for messages."""
    for number, line in read_lines(path, encoding):
        if not line.isspace():
            yield at_line(path, number), line.rstrip("\r\n")
