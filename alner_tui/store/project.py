"""A project folder, private to its owner and group."""

import secrets
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import Timeout

from alner_tui.config import Settings, load_settings
from alner_tui.config.example import render_settings
from alner_tui.errors import AlnerError
from alner_tui.store.database import transaction
from alner_tui.store.migration import open_database
from alner_tui.store.sharing import make_private, share, shared_lock, umask_of
from alner_tui.store.stale_runs import follow_rollback
from alner_tui.store.types import TypeTable, add_type, check_type_names

SPLITS = ("train", "validation", "test")
_INWARD_JOBS = ("engine", "lexicon change")  # What they write is for the whole team.


class Project:
    """An open project. Its connections belong to one thread; another opens its own `Project`."""

    def __init__(self, root: Path) -> None:
        if not (root / "project.db").is_file():
            remedy = "Name one with -p, or make one with `alner init`."
            raise AlnerError("This is not an alner project.", remedy, root.resolve())
        self.root = root.resolve()

    @classmethod
    def create(
        cls, root: Path, types: Sequence[str] = (), settings: Mapping[str, Any] | None = None
    ) -> Project:
        if (root / "project.db").exists():
            raise AlnerError("This is already a project.", "Choose another folder.", root)
        check_type_names(types)
        is_new = not root.exists()
        root.mkdir(parents=True, exist_ok=True)
        make_private(root, is_new)
        if not (root / "alner.yaml").exists():
            (root / "alner.yaml").write_text(render_settings(settings or {}), "utf-8")
            share(root / "alner.yaml")
        open_database(root / "project.db", is_new=True).close()
        project = cls(root)
        with transaction(project.db):
            project.set_fact("id", secrets.token_hex(8))
            project.set_fact("declared_types", "yes" if types else "")
            for name in types:
                add_type(project.db, name)
        return project

    @cached_property
    def db(self) -> sqlite3.Connection:
        """What cannot be remade: documents and labels."""
        return open_database(self.root / "project.db")

    @cached_property
    def runs_db(self) -> sqlite3.Connection:
        """What can be remade: runs, scores, selections."""
        db = open_database(self.root / "runs.db")
        follow_rollback(db, self.db)
        return db

    def follow_rollback(self) -> None:
        """Call it before giving out ids, in case an older `project.db` was put back."""
        if (self.root / "runs.db").exists():
            with suppress(AlnerError):  # A damaged one refers to nothing.
                self.runs_db.execute("SELECT 1")

    def close(self) -> None:
        """The next use of a database opens it again."""
        for name in ("db", "runs_db"):
            if db := vars(self).pop(name, None):
                db.close()

    def settings(self, overrides: Mapping[str, Any] | None = None) -> Settings:
        return load_settings(self.root / "alner.yaml", overrides)

    def types(self) -> TypeTable:
        return TypeTable(self.db)

    def fact(self, name: str) -> str:
        row = self.db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return str(row[0]) if row else ""

    def set_fact(self, name: str, value: str) -> None:
        self.db.execute("REPLACE INTO facts VALUES (?, ?)", (name, value))

    def folder(self, name: str) -> Path:
        """A folder inside the project, such as `cache` or `models`, made on first use."""
        path = self.root / name
        if not path.exists():
            path.mkdir(exist_ok=True)
            share(path)
        return path

    @contextmanager
    def lock(self, job: str, wait: float = 2) -> Iterator[None]:
        """Admit one process to a job. The system frees the lock however the process ends."""
        lock = shared_lock(self.root / f".{job}.lock")
        try:
            lock.acquire(timeout=wait)
        except Timeout:
            remedy = "Wait for it to end, or stop it."
            raise AlnerError(f"Another {job} is at work here.", remedy, self.root) from None
        try:
            with umask_of(self.root) if job in _INWARD_JOBS else nullcontext():
                yield
        finally:
            lock.release()

    @contextmanager
    def alone(self) -> Iterator[None]:
        """For deleting sentences, which must be on nobody's screen and in no engine's memory."""
        with self.lock("import"), self.lock("deletion"):
            if self.has_labellers():
                remedy = "Ask them to quit `alner label` for a moment, and try again."
                raise AlnerError("Someone is labelling here.", remedy, self.root)
            with self.lock("engine"):
                yield

    def has_labellers(self, but: int | None = None) -> bool:
        """Whether anyone holds a seat, other than the one named."""
        jobs = {path.stem.lstrip(".") for path in self.root.glob(".seat-*.lock")}
        return any(map(self.is_locked, sorted(jobs - {f"seat-{but}"})))

    def is_locked(self, job: str) -> bool:
        try:
            with shared_lock(self.root / f".{job}.lock").acquire(timeout=0):
                return False
        except Timeout:
            return True
