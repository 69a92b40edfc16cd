"""Dividing the input among jobs that never talk to each other.

The files are laid end to end and cut into equal runs of bytes. A reader that can find the start of
a record reads its own run alone. Any other reads the file, and a hash of each id says whose it is.
"""

import codecs
import mmap
import re
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path

from alner_tui.formats.plumbing.pipe import STDIN

_PIPE_SIZE = 1 << 30  # Any large size lets a hash divide it evenly.
_LINE_END = re.compile(rb"\r\n?|\n|\Z")
_LOOK_BACK = (1 << 16, 1 << 20, 1 << 26)  # Bytes; the last is more than any note has.


@dataclass
class Share:
    """The run of a file's bytes that falls to a job, and how far its reader has come."""

    path: Path
    size: int
    start: int
    end: int
    is_cut: bool = False  # Whether the reader gives this job's records alone.
    done: float = 0

    @property
    def is_whole(self) -> bool:
        return self.end - self.start == self.size

    def holds(self, name: str) -> bool:
        """Whether the document with this id is the job's."""
        if self.is_cut or self.is_whole:
            return True
        digest = blake2b(name.encode(errors="replace"), digest_size=8).digest()
        return self.start <= int.from_bytes(digest) % self.size < self.end

    def cut_at_rows(self, encoding: str | None, separator: str | None = None) -> None:
        """Move both ends to where a row starts, if the file's bytes show that.

        With a `separator`, cells may be quoted and hold line breaks.
        """
        if self.is_whole or not self._is_plain(encoding):
            return
        with (
            self.path.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
        ):
            if data[:2] not in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
                ends = self.start, self.end
                self.start, self.end = (row_start(data, end, separator) for end in ends)
                self.is_cut = True

    def _is_plain(self, encoding: str | None) -> bool:
        """Whether a byte that looks like a line break or a quote mark always is one."""
        name = codecs.lookup(encoding or "utf-8").name
        is_packed = self.path == STDIN or self.path.suffix.lower() == ".gz"
        return not is_packed and name.startswith(("utf-8", "ascii", "cp125", "iso8859"))


def row_start(data: bytes | mmap.mmap, offset: int, separator: str | None) -> int:
    """Where the first row starts that is not before the offset."""
    if not 0 < offset < len(data):
        return offset
    if separator is None:
        return next(_LINE_END.finditer(data, offset - 1)).end()
    mark = re.escape(separator)
    cell = rf'(?:"(?:[^"]++|"")*+")?[^{mark}\r\n]*+'
    rows = re.compile(rf"{cell}(?:{mark}{cell})*+(?:\r\n?|\n|\Z)".encode())
    ends = (row.end() for row in rows.finditer(data, _cell_before(data, offset, separator)))
    return next(end for end in ends if end >= offset)


def _cell_before(data: bytes | mmap.mmap, offset: int, separator: str) -> int:
    """The start of some earlier cell, found without reading from the top.

    A lone quote mark between a separator and text can only open a cell. Inside one, it would close
    the cell with text still to come, which the reader refuses.
    """
    mark = re.escape(separator)
    opening = re.compile(rf'"(?<=[{mark}\r\n]")[^{mark}\r\n"]'.encode())
    for distance in _LOOK_BACK:
        first = max(offset - distance, 0)
        if found := opening.search(data, first, offset):
            return found.start()
    may_be_open = data.find(b'"', first, offset) >= 0
    return 0 if may_be_open else data.rfind(b"\n", first, offset - 1) + 1


class Shard:
    """Job `number` of `count`, from 1. It also knows how much of its input has been read."""

    def __init__(self, number: int = 1, count: int = 1) -> None:
        self.number, self.count = number, count
        self._length, self._before = 1, 0
        self._current: Share | None = None

    def divide(self, paths: Iterable[Path]) -> dict[Path, Share]:
        """This job's share of each file that it has some of."""
        sizes = {p: _PIPE_SIZE if p == STDIN else max(p.stat().st_size, 1) for p in paths}
        total, shares = sum(sizes.values()), {}
        start, end = (total * n // self.count for n in (self.number - 1, self.number))
        self._length, self._before, self._current = max(end - start, 1), 0, None
        for path, size in sizes.items():
            if max(start, 0) < min(end, size):
                shares[path] = Share(path, size, max(start, 0), min(end, size))
            start, end = start - size, end - size
        return shares

    def turn_to(self, share: Share | None) -> None:
        if self._current:
            self._before += self._current.end - self._current.start
        self._current = share

    @property
    def progress(self) -> float:
        share = self._current
        within = share.done * (share.end - share.start) if share else 0
        return min((self._before + within) / self._length, 1)
