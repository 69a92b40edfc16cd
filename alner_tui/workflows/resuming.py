"""An output that is written a piece at a time, so that a killed job can go on."""

import json
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from alner_tui.errors import AlnerError
from alner_tui.formats.jsonl import to_record
from alner_tui.formats.plumbing.output import atomic_file
from alner_tui.formats.plumbing.records import as_line
from alner_tui.text import Document

ENDINGS = ("partial", "progress", "lock")
_INTERVAL = 1  # Seconds between waits for the disk, which many workers would outrun.


class Done(NamedTuple):
    """How much of a job is finished."""

    documents: int = 0
    spans: int = 0
    digest: str = ""  # Of those documents. It shows whether the input is still the same.
    columns: tuple[str, ...] = ()  # The other columns that they have.

    def after(self, documents: Iterable[Document], spans: int = 0) -> Done:
        count, digest, columns = self.documents, self.digest, dict.fromkeys(self.columns)
        for document in documents:
            digest = sha256(f"{digest}{as_line(to_record(document))}".encode()).hexdigest()
            columns |= dict.fromkeys(document.meta)
            count += 1
        return Done(count, self.spans + spans, digest, (*columns,))


def beside(output: Path, ending: str) -> Path:
    target = output.resolve()
    return target.with_name(f"{target.name}.{ending}")


class Draft:
    """`OUT.partial` holds the output so far, and `OUT.progress` says how far that is."""

    def __init__(self, output: Path, key: str) -> None:
        """The `key` names all that the output depends on, but for the input."""
        self.path, self._progress, _ = (beside(output, ending) for ending in ENDINGS)
        self.done, self.is_usable, self._key, self._size = Done(), False, key, 0
        self._due = 0.0
        with suppress(OSError, ValueError, KeyError, TypeError):
            said = json.loads(self._progress.read_bytes())
            self.done, self._size = Done(*said["done"]), said["size"]
            self.is_usable = said["key"] == key and self._size <= self.path.stat().st_size

    def add(self, data: bytes, done: Done) -> None:
        with self.path.open("ab") as file:
            file.truncate(self._size)  # A kill may have left half a piece.
            file.write(data)
            self.done, self._size = done, self._size + len(data)
            if time.monotonic() < self._due:
                return
            file.flush()
            os.fsync(file.fileno())  # The rows must be on disk before the note that says so.
        with atomic_file(self._progress) as note:
            json.dump({"key": self._key, "done": done, "size": self._size}, note)
        self._due = time.monotonic() + _INTERVAL

    def finish(self, data: bytes) -> None:
        """Add the last piece, and wait for the disk."""
        self._due = 0
        self.add(data, self.done)

    def discard(self) -> None:
        self._progress.unlink(missing_ok=True)
        self.path.unlink(missing_ok=True)
        self.done, self._size = Done(), 0


@contextmanager
def alone(output: Path) -> Iterator[None]:
    """Admit one job to an output."""
    path = beside(output, "lock")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path, timeout=0).acquire()
    except Timeout:
        remedy = "Wait for it. With --shard, give each job an output of its own."
        raise AlnerError("Another job is writing this.", remedy, output) from None
    try:
        with lock:
            yield
    finally:
        path.unlink(missing_ok=True)
