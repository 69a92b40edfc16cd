"""Finding damage in a project, and remaking what can be remade."""

import json
import shutil
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from alner_tui.errors import AlnerError, is_damage
from alner_tui.formats.plumbing.drafts import clear_drafts
from alner_tui.store.database import is_sound, paged
from alner_tui.store.deleting import BY_DOCUMENT, BY_SENTENCE
from alner_tui.store.labels import parse_label, parse_span
from alner_tui.store.lexicons import project_lexicon
from alner_tui.store.migration import damaged
from alner_tui.store.models import Card, current_model
from alner_tui.store.pending import discard_pending
from alner_tui.store.project import Project
from alner_tui.store.removal import UNWIPED, wipe
from alner_tui.store.runs import RunStore
from alner_tui.text.markup import masked


class Repair(NamedTuple):
    """Something that was wrong with a file, and what was done about it."""

    path: Path
    what: str


def check_project(project: Project) -> Iterator[Repair]:
    """Damage to what cannot be remade is an error, and nothing is changed because of it."""
    _check_notes_and_labels(project)
    for mend in (_runs, _interrupted_work, _model, _caches):
        yield from mend(project)
    project_lexicon(project, project.settings())  # For its errors.


def _check_notes_and_labels(project: Project) -> None:
    db, path = project.db, project.root / "project.db"
    if not is_sound(db):
        raise damaged(path, "overwritten in places")
    links = [(table, "sentence") for table in BY_SENTENCE] + [(t, "document") for t in BY_DOCUMENT]
    for table, column in links:
        query = f"SELECT 1 FROM {table} WHERE {column} NOT IN (SELECT id FROM {column}s) LIMIT 1"
        if db.execute(query).fetchall():
            raise damaged(path, f"missing {column}s that its {table} refer to")
    types = project.types()
    try:
        for document, text in paged(db, "SELECT id, text FROM documents", page=100):
            query = "SELECT start, text FROM sentences WHERE document = ?"
            shown, sentences = masked(text), db.execute(query, (document,)).fetchall()
            if not all(shown.startswith(s, at) or text.startswith(s, at) for at, s in sentences):
                raise damaged(path, "at odds with itself, as a sentence is not in its note")
        for row in paged(db, "SELECT * FROM live_labels"):
            parse_label(row, types)
        for table in ("verdicts", "suggestions"):
            for row in paged(db, f"SELECT id, span FROM {table}"):
                parse_span(json.loads(row["span"]), types)
    except ValueError, KeyError, TypeError:
        raise damaged(path, "overwritten in places") from None


def _runs(project: Project) -> Iterator[Repair]:
    path = project.root / "runs.db"
    if not path.exists() or _has_sound_runs(project):
        return
    with project.alone():
        project.close()
        for own in project.root.glob("runs.db*"):
            own.unlink()
        shutil.rmtree(project.root / "checkpoints", ignore_errors=True)
        RunStore(project)
    yield Repair(path, "was damaged, and is new. Past rounds' scores are gone; no label is")


def _has_sound_runs(project: Project) -> bool:
    try:
        store = RunStore(project)
        if not is_sound(store.db):
            return False
        for run in store.runs():
            store.rounds(run.id), store.selections(run.id), store.predictions(run.id)
    except ValueError, KeyError, TypeError:
        return False
    except (AlnerError, sqlite3.Error) as error:
        if is_damage(error):
            return False
        raise
    return True


def _interrupted_work(project: Project) -> Iterator[Repair]:
    db, path = project.db, project.root / "project.db"
    if db.execute("SELECT 1 FROM pending").fetchall() and not project.is_locked("import"):
        with project.lock("import"):
            discard_pending(db)
        yield Repair(path, "held part of an interrupted import, which is cleared")
    if project.fact(UNWIPED):
        with project.alone():
            wipe(project, RunStore(project))
        yield Repair(project.root, "held traces of an interrupted removal, which is finished")
    for folder in (project.root, project.root / "results", project.root / "lexicons"):
        for draft in clear_drafts(folder):
            yield Repair(draft, "was left by an interrupted command, and is deleted")


def _model(project: Project) -> Iterator[Repair]:
    pointer = project.root / "models" / "current"
    with project.lock("export", wait=60):
        if not pointer.exists() or has_sound_model(project):
            return
        if model := current_model(project):
            shutil.rmtree(model.folder)
        pointer.unlink()
    what = "held a damaged model, which is deleted. `alner train` makes another"
    yield Repair(pointer.parent, what)


def has_sound_model(project: Project) -> bool:
    if (model := current_model(project)) is None:
        return False
    try:
        Card.read(model.folder).check_files(model.folder)
    except AlnerError:
        return False
    return True


def _caches(project: Project) -> Iterator[Repair]:
    cache = project.root / "cache"
    for path in sorted((*cache.rglob("*.npz"), *cache.glob("*.db"))):
        if not _is_whole(path):
            path.unlink()
            yield Repair(path, "was damaged. It will be made again when it is needed")


def _is_whole(path: Path) -> bool:
    if path.suffix == ".db":
        with closing(sqlite3.connect(path, timeout=30)) as db:
            return is_sound(db)
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except zipfile.BadZipFile, zlib.error, EOFError:
        return False
