"""Writing files: whole or not at all, and safe to open in a spreadsheet."""

import gzip
import io
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO, TypeVar

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.files import unpacked_name

Value = TypeVar("Value")


def spreadsheet_safe(cell: Value) -> Value | str:
    """Text that a spreadsheet would run as a formula gets a leading quote; numbers stay."""
    if isinstance(cell, str) and (cell[:1] in {"\t", "\r"} or cell.lstrip()[:1] in set("=+-@")):
        return f"'{cell}"
    return cell


def _beside(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name[:40]}.{secrets.token_hex(4)}.part")


@contextmanager
def atomic_file(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """A text file that takes the path once it is complete, packed if the name ends in `.gz`."""
    if path.exists() and not path.is_file():
        raise AlnerError("This is not a plain file.", "Give the name of a file to write.", path)
    draft = _beside(path.resolve())
    try:
        with draft.open("xb") as raw:
            packed = raw if path == unpacked_name(path) else gzip.GzipFile("", "wb", 6, raw, 0)
            with io.TextIOWrapper(packed, encoding, newline="") as file:
                yield file
        with draft.open("rb+") as written:
            os.fsync(written.fileno())  # Or a power cut could leave an empty file in its place.
        draft.replace(path.resolve())
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """A folder that takes the path once it is complete. The path must be new or empty."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise AlnerError("Something is already there.", "Name a new or empty folder.", path)
    target = path.resolve()
    draft = _beside(target / "draft" if target.exists() else target)
    draft.mkdir()
    try:
        yield draft
        if target.exists():  # It keeps its permissions, and may be someone's working folder.
            for item in list(draft.iterdir()):
                item.rename(target / item.name)
        else:
            draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
