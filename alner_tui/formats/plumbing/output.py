"""Writing files: whole or not at all, and safe to open in a spreadsheet."""

import gzip
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.drafts import clear_drafts, draft_of, scratch_folder
from alner_tui.formats.plumbing.files import unpacked_name

STDOUT = Path("-")

_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
# Where the list separator is a semicolon or a tab, a spreadsheet starts a cell in mid-field.
_INNER_FORMULA = re.compile(r'(?<=[;\t\r\n])(?=[ "]{0,40}(?:=|[-+@][^;\t\r\n]{0,200}[(|!]))')
_PROJECT_FILES = ("project.db", "runs.db", "alner.yaml")
_PROJECT_FOLDERS = ("cache", "checkpoints", "lexicons", "models")
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")


def check_output(
    path: Path, *, overwrite: bool, inputs: Iterable[Path] = (), project: Path | None = None
) -> None:
    """Refuse an output that is a project's, a model's or an input file, even with `overwrite`.

    Every project and model is known by its folder. Naming the `project` in use also covers those
    of its files that are links to somewhere else.
    """
    if path == STDOUT:
        return
    # A link is judged both by where it lies and by where it leads.
    places = (path.parent.resolve() / path.name, path.resolve())
    linked = [project / name for name in (*_PROJECT_FILES, *_PROJECT_FOLDERS)] if project else []
    if any(map(_is_in_project, places)) or any(_is_within(path, own) for own in linked):
        raise AlnerError("This is one of a project's own files.", "Choose another name.", path)
    if path.exists() and any(map(_is_in_model, places)):
        raise AlnerError("This is in a model's folder.", "Put the output elsewhere.", path)
    if any(_is_within(path, source) for source in inputs):
        raise AlnerError("The output would be among the input.", "Put it elsewhere.", path)
    if path.is_file() and not overwrite:
        remedy = "Choose another name, or add --overwrite to replace it."
        raise AlnerError("This file exists already.", remedy, path)


def _is_in_project(path: Path) -> bool:
    """Names are compared in lower case, as macOS and Windows do. `project.db-wal` counts too."""
    for place in (path, *path.parents):
        name = place.name.lower()
        is_own = name in _PROJECT_FOLDERS or name.partition("-")[0] in _PROJECT_FILES
        is_lock = name.startswith(".") and name.endswith(".lock")
        if (is_own or is_lock) and (place.parent / "project.db").exists():
            return True
    return path.name.lower() in _PROJECT_FILES


def _is_in_model(path: Path) -> bool:
    is_encoder = any((path.parent / name).exists() for name in _WEIGHTS)
    return is_encoder or any((folder / "alner-model.json").exists() for folder in path.parents)


def _is_within(path: Path, source: Path) -> bool:
    """Whether the path is the source, lies under it, or is a file that it holds a link to."""
    if not source.exists():
        return False
    target = path.resolve()
    if any(place.exists() and place.samefile(source) for place in (target, *target.parents)):
        return True
    return path.is_file() and any(own.is_file() and own.samefile(path) for own in source.rglob("*"))


def spreadsheet_safe[Value](cell: Value) -> Value | str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front; numbers stay."""
    if not isinstance(cell, str) or _NUMBER.fullmatch(cell):
        return cell
    text = _INNER_FORMULA.sub("'", cell)
    return f"'{text}" if text[:1] in {"\t", "\r"} or text.lstrip()[:1] in set("=+-@") else text


@contextmanager
def atomic_binary_file(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the path once it is complete. `STDOUT` is written to as it comes."""
    if path == STDOUT:
        with open(sys.stdout.fileno(), "wb", closefd=False) as file:
            yield file
        return
    if path.exists() and not path.is_file():
        raise AlnerError("This is not a plain file.", "Give the name of a file to write.", path)
    with draft_of(path.resolve(), Path.touch) as draft:
        with draft.open("wb") as file:
            yield file
        with draft.open("rb+") as written:
            os.fsync(written.fileno())  # Or a power cut could leave an empty file in its place.
        draft.replace(path.resolve())


@contextmanager
def atomic_file(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """The same for text, which is packed if the name ends in `.gz`."""
    with atomic_binary_file(path) as raw:
        packed = raw if path == unpacked_name(path) else gzip.GzipFile("", "wb", 6, raw, 0)
        with io.TextIOWrapper(packed, encoding, newline="") as file:
            yield file


def check_folder(path: Path) -> None:
    """Refuse standard output as a folder, and clear what a killed run left in this one."""
    if path == STDOUT:
        raise AlnerError("A folder cannot go to standard output.", "Give -o a folder's name.")
    clear_drafts(path)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """A folder that takes the path once it is complete. The path must be new or empty."""
    check_folder(path)
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise AlnerError("Something is already there.", "Name a new or empty folder.", path)
    target = path.resolve()
    with scratch_folder(target) if target.exists() else draft_of(target, Path.mkdir) as draft:
        yield draft
        if target.exists():  # It keeps its permissions, and may be someone's working folder.
            for item in list(draft.iterdir()):
                item.rename(target / item.name)
        else:
            draft.rename(target)
