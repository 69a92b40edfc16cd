"""The one error that users see, and a description of any other that holds no patient text."""

import errno
import os
import re
import sqlite3
import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

_REMEDIES: dict[int | None, str] = dict.fromkeys(
    (errno.ENOSPC, errno.EDQUOT, errno.EFBIG),
    "Free some disk space, or write to another disk, and try again.",
)


class AlnerError(Exception):
    """What went wrong, where, and what to do. It never quotes a document's text."""

    def __init__(self, problem: str, remedy: str, where: str | Path | None = None) -> None:
        super().__init__(f"{where}: {problem} {remedy}" if where else f"{problem} {remedy}")
        self.problem, self.remedy, self.where = problem, remedy, where


def at_line(path: Path, line: int) -> str:
    return f"{path}, line {line}"


def unknown(
    kind: str, name: str, known: Iterable[str], where: str | Path | None = None
) -> AlnerError:
    """The error for a name that is not on a list, suggesting the nearest one."""
    names = {choice.lower(): choice for choice in known}
    nearest = get_close_matches(name.lower(), names, n=1)
    hint = f"Did you mean '{names[nearest[0]]}'? " if nearest else ""
    choices = f"Choose from: {', '.join(names.values())}." if names else "There are none yet."
    return AlnerError(f"Unknown {kind} '{name}'.", hint + choices, where)


class DamagedFile(AlnerError):
    """A file of the project that cannot be read as what it should be."""


def is_damage(error: BaseException) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return isinstance(error, DamagedFile) or code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def describe(error: BaseException) -> str:
    """A message that is safe to show or store: an unforeseen error's own may quote a note."""
    if isinstance(error, AlnerError):
        return str(error)
    if code := re.search(r"\(os error (\d{1,3})\)", str(error)):  # As safetensors reports one.
        error = OSError(int(code[1]), os.strerror(int(code[1])))
    if isinstance(error, OSError) and error.strerror:
        where = f"{error.filename}: " if error.filename else ""
        remedy = _REMEDIES.get(error.errno, "Check the path and its permissions.")
        return f"{where}{error.strerror}. {remedy}"
    if is_damage(error):
        return (
            "The project's project.db or runs.db is damaged. Run `alner check`, "
            "which says which one, and mends it or says how to."
        )
    if type(error) in (sqlite3.OperationalError, sqlite3.DatabaseError):
        return (
            f"The project's database failed: {error}. "
            "Check the free disk space and the folder's permissions, then try again."
        )
    if isinstance(error, MemoryError):
        return "Out of memory. Close other programs, or choose a smaller encoder."
    frames = traceback.extract_tb(error.__traceback__)[-4:]
    trail = " > ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
    return f"Unexpected {type(error).__name__} at {trail}. This is a bug; please report this line."
