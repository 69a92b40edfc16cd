"""A project as one zip file, made while people label, and a project from such a file."""

import shutil
import sqlite3
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

from alner_tui.errors import AlnerError, is_damage
from alner_tui.formats.plumbing.drafts import scratch_folder
from alner_tui.formats.plumbing.output import atomic_binary_file, atomic_folder
from alner_tui.store.database import is_sound
from alner_tui.store.models import current_model, files_in
from alner_tui.store.project import Project
from alner_tui.store.sharing import make_private, share

_MARK = b"alner backup"
_SQLITE = b"SQLite format 3\0"


def back_up(project: Project, path: Path) -> list[str]:
    """Gives the parts that were left out as damaged. Caches and checkpoints always are."""
    root, left_out = project.root, []
    with (
        project.lock("backup"),
        scratch_folder(root) as copies,
        atomic_binary_file(path) as file,
        zipfile.ZipFile(
            file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive,
    ):
        archive.comment = _MARK
        # The runs go first, so that they refer to nothing that the other copy lacks.
        for name in ("runs.db", "project.db"):
            if _copy_database(root / name, copies / name):
                archive.write(copies / name, name)
            elif name == "project.db":
                raise _damaged(root / name)
            elif (root / name).exists():
                left_out.append(name)
        for own in (*root.glob("alner.yaml"), *root.glob("lexicons/[!.]*")):
            archive.write(own, own.relative_to(root))
        with project.lock("export", wait=60):
            if model := current_model(project):
                files = (model.folder / name for name in files_in(model.folder))
                for own in (model.folder.with_name("current"), *files):
                    archive.write(own, own.relative_to(root), zipfile.ZIP_STORED)
    return left_out


def _copy_database(source: Path, target: Path) -> bool:
    """One consistent state of it, if it is sound. Writers wait only for the copying."""
    if not source.is_file() or not source.stat().st_size:
        return False
    with closing(sqlite3.connect(source, timeout=30)) as db, closing(sqlite3.connect(target)) as to:
        to.execute("PRAGMA synchronous = OFF")
        try:
            db.backup(to)
        except sqlite3.DatabaseError as error:
            if is_damage(error):
                return False
            raise
        return is_sound(to)


def _damaged(path: Path) -> AlnerError:
    remedy = "Use an earlier backup: `alner restore FILE DIR`."
    return AlnerError("This file is damaged or cut short.", remedy, path)


def is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == _MARK
    except zipfile.BadZipFile, OSError:
        return False


def restore(path: Path, root: Path) -> Project:
    """Into a new or empty folder, from a backup or from a plain copy of `project.db`."""
    with path.open("rb") as file:
        is_database = file.read(len(_SQLITE)) == _SQLITE
    if not is_database and not is_backup(path):
        remedy = "Give a whole file that `alner backup` made, or a copy of project.db."
        raise AlnerError("This is no backup, or it is cut short.", remedy, path)
    is_new = not root.exists()
    with atomic_folder(root) as draft:
        try:
            if is_database:
                shutil.copyfile(path, draft / "project.db")
            else:
                with zipfile.ZipFile(path) as archive:
                    archive.extractall(draft)
            _check_copy(draft, path)
        except zipfile.BadZipFile, zlib.error, EOFError:
            raise _damaged(path) from None
    make_private(root, is_new)
    for own in sorted(root.rglob("*")):
        share(own)
    return Project(root)


def _check_copy(folder: Path, source: Path) -> None:
    with closing(sqlite3.connect(folder / "project.db", isolation_level=None)) as db:
        query = "SELECT 1 FROM sqlite_master WHERE name = 'leases'"
        if not is_sound(db) or not db.execute(query).fetchall():
            raise _damaged(source)
        db.execute("DELETE FROM leases")
