"""Ids for documents that come without one, and file names for ids."""

import re
import sqlite3
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from urllib.parse import unquote

from alner_tui.formats.plumbing.base import Notices
from alner_tui.formats.plumbing.files import unpacked_name
from alner_tui.text import Document

_MADE_UP = re.compile(r".*(#[0-9a-f]{12}(?:\.\d+)?)")
_UNSAFE = re.compile(r'[<>:"/\\|?*%]|^[. ]|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)\b).', re.I)
_LONGEST_NAME = 240  # Bytes; file systems allow 255.


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()


def made_up_id(stem: str, text: str) -> str:
    return f"{stem}#{_digest(text)}"


def is_made_up(name: str) -> bool:
    return bool(_MADE_UP.fullmatch(name))


def without_file_name(name: str) -> str:
    """A made-up id's part that another file of the same texts shares; any other id whole."""
    return match[1] if (match := _MADE_UP.fullmatch(name)) else name


class RecordIds:
    """Makes an id, such as `train#3fa9c0de12ab`, for each record that has none.

    It is the file's name and a hash of the text, with `.2` for a repeat, so it outlasts a move of
    the file and rows that are added to it.
    """

    def __init__(self) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)  # Spills to disk when it is large.
        self._db.execute("CREATE TABLE seen (key TEXT PRIMARY KEY, times INTEGER) WITHOUT ROWID")

    def named(self, document: Document, stem: str) -> Document:
        """A repeat joins the group of the first, so that a split cannot part them."""
        name = made_up_id(stem, document.text)
        key = f"{name} {document.annotator or ''}"  # Another person's reading is no repeat.
        # RETURNING would save a statement, but SQLite has it only from 3.35.
        seen = self._db.execute("SELECT times FROM seen WHERE key = ?", (key,)).fetchone()
        times = seen[0] + 1 if seen else 1
        self._db.execute("INSERT OR REPLACE INTO seen VALUES (?, ?)", (key, times))
        if times == 1:
            return replace(document, id=name)
        return replace(document, id=f"{name}.{times}", group=document.group or name)

    def close(self) -> None:
        self._db.close()


def _ids_of_file(path: Path) -> list[str]:
    """`note`, `a/note`, `notes/a/note` and so on."""
    stem = unpacked_name(path).stem
    name = unquote(stem)
    parts = [*path.parent.resolve().parts[1:], name if "\ufffd" not in name else stem]
    return ["/".join(parts[-depth:]) for depth in range(1, len(parts) + 1)]


class KnownFiles:
    """The files and texts that a project has already imported. This base class knows none."""

    def text_of(self, name: str) -> str | None:
        return None

    def id_of(self, path: Path) -> str | None:
        return None

    def remember(self, path: Path, name: str) -> None:
        pass


class FileIds:
    """Makes each file's document id: its name, with as many folders as tell it from the rest."""

    def __init__(self, paths: Iterable[Path], known: KnownFiles, notices: Notices) -> None:
        self._uses = Counter(name for path in paths for name in _ids_of_file(path))
        self._known, self._notices = known, notices

    def of(self, path: Path, text: str) -> str:
        name = self._known.id_of(path) or self._choose(_ids_of_file(path), text)
        self._known.remember(path, name)
        return name

    def _choose(self, names: list[str], text: str) -> str:
        text_of = self._known.text_of
        if copied := next((name for name in names if text_of(name) == text), None):
            return copied
        unique = [name for name in names if self._uses[name] == 1] or names
        name = next((name for name in unique if text_of(name) is None), unique[0])
        self._notices["files named after their folder too, as another has their name"] += (
            name != names[0]
        )
        return name


def _escaped(text: str) -> str:
    return "".join(f"%{byte:02X}" for byte in text.encode())


class FileNames:
    """Makes a file name for each id: one that every system allows and `FileIds` reads back."""

    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._taken: set[str] = set()

    def of(self, name: str) -> str:
        safe = _UNSAFE.sub(lambda match: _escaped(match[0]), name)
        if (key := unicodedata.normalize("NFD", safe).casefold()) in self._taken:
            safe = _escaped(name)
        self._taken.add(key)
        if len(safe.encode()) > _LONGEST_NAME:
            self._notices["ids shortened to fit a file name"] += 1
            return f"{safe[:50]}-{_digest(name)}"
        return safe
