"""Who may open a project's files: whoever may open its folder, whatever each one's umask."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock


def make_private(root: Path, is_new: bool) -> None:
    """Close a project's folder to others. A new one is its group's, if the umask lets them read."""
    mode = stat.S_IMODE(root.stat().st_mode) & ~0o007
    _set_mode(root, 0o770 if is_new and mode & stat.S_IRGRP else mode)


def share(path: Path) -> None:
    """Give a file or folder the group of the folder that it lies in, and that group's rights."""
    parent = path.parent.stat()
    if sys.platform != "win32" and path.stat().st_gid != parent.st_gid:
        with suppress(PermissionError):
            os.chown(path, -1, parent.st_gid)
    _set_mode(path, _mode_within(path.parent, path.is_dir()))


def _mode_within(folder: Path, is_folder: bool = False) -> int:
    return (folder.stat().st_mode | 0o700) & (0o770 if is_folder else 0o660)


def _set_mode(path: Path, mode: int) -> None:
    """Only the owner may, and macOS refuses the set-group bit to one who is not in the group."""
    with suppress(PermissionError):
        path.chmod(mode)
        if path.is_dir() and mode & stat.S_IWGRP:
            path.chmod(mode | stat.S_ISGID)


@contextmanager
def umask_of(root: Path) -> Iterator[None]:
    """For work that writes only inside the project, partly through libraries."""
    usual = os.umask(0o777 & ~_mode_within(root, is_folder=True))
    try:
        yield
    finally:
        os.umask(usual)


def hands_down_group(folder: Path) -> bool:
    """False for a team's folder in which a new file gets the group of whoever makes it."""
    mode = folder.stat().st_mode
    return sys.platform != "linux" or bool(mode & stat.S_ISGID or not mode & stat.S_IWGRP)


def create_shared(path: Path) -> None:
    if not path.exists():
        path.touch()
        share(path)


def shared_lock(path: Path) -> BaseFileLock:
    create_shared(path)
    return FileLock(path, mode=_mode_within(path.parent))
