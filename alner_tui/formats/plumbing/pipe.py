"""Standard input, for readers that look at the top of a file before they read it through."""

import sys
from collections.abc import Generator
from functools import cache, partial
from pathlib import Path
from tempfile import SpooledTemporaryFile

from alner_tui.errors import AlnerError

STDIN = Path("<stdin>")

_HEAD = 1 << 22  # Bytes kept in memory. A longer look ahead goes to a nameless temporary file.
_PACKED = (b"\x1f\x8b", b"PAR1", b"PK\x03\x04")


class _Pipe:
    """It keeps what has been looked at, so that the next reader can start from the top."""

    def __init__(self) -> None:
        self._kept = SpooledTemporaryFile(2 * _HEAD)  # noqa: SIM115
        self._has_ended = self._is_spent = False

    def chunks(self, size: int, is_last: bool) -> Generator[bytes]:
        """The last reader keeps nothing past the head, so its memory is constant."""
        place = 0
        while True:
            self._kept.seek(place)
            if not (chunk := self._kept.read(size)):
                if self._is_spent:
                    problem = "This input would have to be read twice."
                    raise AlnerError(problem, "Save it to a file, and give that.", STDIN)
                if is_last and place >= _HEAD:
                    self._is_spent = True
                    yield from iter(partial(self._read, size), b"")
                if not (chunk := self._read(size)):
                    if place:
                        return
                    raise AlnerError("There is no input.", "Check the command before the |.", STDIN)
                self._kept.write(chunk)
            if not place and chunk.startswith(_PACKED):
                problem = "Parquet, Excel and gzip files cannot be read from a pipe."
                raise AlnerError(problem, "Give the file's name.", STDIN)
            place += len(chunk)
            yield chunk

    def _read(self, size: int) -> bytes:
        """A terminal would wait for more after the end of its input."""
        chunk = b"" if self._has_ended else sys.stdin.buffer.read(size)
        self._has_ended = len(chunk) < size
        return chunk


standard_input = cache(_Pipe)
