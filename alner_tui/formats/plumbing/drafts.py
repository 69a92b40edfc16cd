"""Unfinished outputs. They hold patient text, so none may outlast the next run."""

import os
import re
import secrets
import shutil
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

_DRAFT = re.compile(r"\.(.{1,40})\.[0-9a-f]{8}\.part", re.DOTALL)


@contextmanager
def draft_of(path: Path, create: Callable[[Path], None]) -> Iterator[Path]:
    """A hidden file or folder beside the path, which is gone afterwards unless it was renamed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    clear_drafts(path.parent, path.name)
    draft = path.with_name(f".{path.name[:40]}.{secrets.token_hex(4)}.part")
    with unwinding_on_signals():
        try:
            create(draft)
            with _held(draft):
                yield draft
        except OSError as error:
            if error.errno and (not error.filename or draft.name in str(error.filename)):
                error.filename = str(path)  # A failed write names no file, or only the draft.
            raise
        finally:
            _delete(draft)


def scratch_folder(parent: Path) -> AbstractContextManager[Path]:
    return draft_of(parent / "draft", Path.mkdir)


def clear_drafts(folder: Path, name: str | None = None) -> list[Path]:
    """Delete and list those that no living process is writing.

    With the `name` that is about to be written, another name's empty file stays: its writer may
    have made it this instant.
    """
    cleared = []
    for draft in sorted(folder.glob(".*.part")):
        if match := _DRAFT.fullmatch(draft.name):
            with suppress(OSError):
                is_begun = any(draft.iterdir()) if draft.is_dir() else draft.stat().st_size
                if is_begun or name is None or match[1] == name[:40]:
                    with _held(draft, is_probe=True):
                        _delete(draft)
                    cleared.append(draft)
    return cleared


def _delete(draft: Path) -> None:
    if draft.is_dir():
        shutil.rmtree(draft, ignore_errors=True)
    else:
        draft.unlink(missing_ok=True)


@contextmanager
def _held(draft: Path, is_probe: bool = False) -> Iterator[None]:
    """A lock that ends with its process. A probe raises OSError if the writer has it."""
    if sys.platform == "win32":  # It deletes no file that is open.
        yield
        return
    import fcntl

    handle = os.open(draft, os.O_RDONLY)
    try:
        if is_probe:
            fcntl.flock(handle, fcntl.LOCK_SH | fcntl.LOCK_NB)
        else:
            with suppress(OSError):  # Some network file systems lock no folder.
                fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """SIGTERM and SIGHUP would end the process on the spot, and leave the draft."""
    numbers = [n for n in signal.Signals if n.name in ("SIGTERM", "SIGHUP")]
    is_main = threading.current_thread() is threading.main_thread()
    unhandled = [n for n in numbers if is_main and signal.getsignal(n) == signal.SIG_DFL]
    for number in unhandled:
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for number in unhandled:
            signal.signal(number, signal.SIG_DFL)
