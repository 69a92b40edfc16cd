"""Withdrawing a patient or a note from every file of a project."""

import json
import mmap
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from alner_tui.errors import AlnerError
from alner_tui.evaluation.copies import bare_text
from alner_tui.formats.plumbing.drafts import clear_drafts
from alner_tui.store.backup import is_backup
from alner_tui.store.database import paged, transaction
from alner_tui.store.deleting import delete_documents, doomed_documents
from alner_tui.store.pending import discard_pending
from alner_tui.store.project import Project
from alner_tui.store.removed import RemovedNotes
from alner_tui.store.runs import RunStore
from alner_tui.store.stale_runs import forget_missing
from alner_tui.text import Document

REMOVALS = "removals"  # The fact that counts them. A model from before the last one is stale.
UNWIPED = "unwiped"  # The fact that is set until a removal has been through every file.
RESULT_FILES = ("report.html", "results.csv", "selections.csv", "summary.json")

_TELLING = 12  # Characters. A shorter sentence could be anyone's.
_MOST_SOUGHT = 50
_PACKED = (".gz", ".xlsx", ".zip")  # A search of their bytes would find nothing.


@dataclass(frozen=True)
class Removal:
    """The notes that are about to be removed, in all of their versions."""

    is_patient: bool
    name: str
    rows: dict[int, Document] = field(repr=False)  # By id.
    sentences: int
    answers: int  # People's labels and verdicts.

    @property
    def notes(self) -> int:
        return len({document.id for document in self.rows.values()})


def plan_removal(project: Project, name: str, is_patient: bool) -> Removal:
    """A patient's notes include those that only a later import said were theirs."""
    by_patient = """SELECT name FROM documents WHERE grp = :name
        OR id IN (SELECT document FROM repeated_documents WHERE grp = :name)"""
    query = f"SELECT * FROM documents WHERE name IN ({by_patient if is_patient else ':name'})"
    rows = {
        row["id"]: Document(row["name"], row["text"], group=row["grp"])
        for row in project.db.execute(query, {"name": name}).fetchall()
    }
    if not rows:
        problem = f"There is no {'patient' if is_patient else 'note'} '{name}'."
        remedy = "Give the id as `alner export annotations` shows it: `doc` or `id`."
        raise AlnerError(problem, remedy, project.root)
    query = """SELECT count(*), total((SELECT count(*) FROM verdicts WHERE sentence = s.id) + (
        SELECT count(*) FROM labels WHERE sentence = s.id AND import IS NULL
        AND action IN ('accept', 'settle')))
        FROM sentences AS s WHERE document IN (SELECT value FROM json_each(?))"""
    sentences, answers = project.db.execute(query, (json.dumps(list(rows)),)).fetchone()
    return Removal(is_patient, name, rows, sentences, int(answers))


def remove(project: Project, name: str, is_patient: bool) -> list[Path]:
    """Gives the user's own files in the project's folder that may still hold the text."""
    db = project.db
    with project.alone(), project.lock("backup"):
        runs = RunStore(project)  # If it is damaged, this stops before anything has changed.
        removal, removed = plan_removal(project, name, is_patient), RemovedNotes(project)
        discard_pending(db)
        with transaction(db), doomed_documents(db):
            db.executemany("INSERT INTO doomed VALUES (?)", ((row,) for row in removal.rows))
            telling = _telling_sentences(project)
            _forget_file_names(project, removal)
            _forget_merged_names(project, removal)
            delete_documents(db)
            for document in removal.rows.values():
                removed.add(document, with_patient=False)
            if is_patient:
                removed.add(Document("", "", group=name), with_patient=True)
            project.set_fact(REMOVALS, str(int(project.fact(REMOVALS) or 0) + 1))
            project.set_fact(UNWIPED, "yes")
        wipe(project, runs)
    return list(_files_holding(project, telling))


def _telling_sentences(project: Project) -> list[str]:
    """Some of the doomed sentences that no other note has."""
    query = f"""SELECT DISTINCT (SELECT substr(text, s.start + 1, length(s.text))
        FROM documents WHERE id = document) FROM sentences AS s WHERE document IN doomed
        AND length(text) >= {_TELLING} AND NOT EXISTS (
            SELECT 1 FROM sentences WHERE repeat_key = s.repeat_key AND document NOT IN doomed)
        ORDER BY length(text) DESC LIMIT {_MOST_SOUGHT}"""
    return [text for (text,) in project.db.execute(query).fetchall()]


def _forget_file_names(project: Project, removal: Removal) -> None:
    """A file is often named after its patient."""
    names = {removal.name, *(d.id.partition("#")[0] for d in removal.rows.values())}
    parts = (re.escape(part) for name in names for part in name.split("/") if part)
    named = re.compile(rf"(?<![^\W_])(?:{'|'.join(parts)})(?![^\W_])")
    for table in ("imports", "suggestions"):
        sources = project.db.execute(f"SELECT DISTINCT source FROM {table}").fetchall()
        project.db.executemany(
            f"UPDATE {table} SET source = '' WHERE source = ?",
            [(source,) for (source,) in sources if named.search(source)],
        )


def _forget_merged_names(project: Project, removal: Removal) -> None:
    """A reviewer may have named an event in words that only these notes had."""
    db, text = project.db, bare_text(" ".join(d.text for d in removal.rows.values()))
    query = "SELECT DISTINCT name FROM merged_names"
    names = {name for (name,) in db.execute(query).fetchall() if bare_text(name) in text}
    others = paged(db, "SELECT id, text FROM sentences WHERE document NOT IN doomed")
    while names and (row := next(others, None)):
        text = bare_text(row["text"])
        names = {name for name in names if bare_text(name) not in text}
    db.executemany("DELETE FROM merged_names WHERE name = ?", ((name,) for name in names))


def wipe(project: Project, runs: RunStore) -> None:
    """Clear all that was made from text, and the free space in both databases."""
    root = project.root
    forget_missing(runs.db, project.db)
    for run in runs.runs():
        if (root / "checkpoints" / run.id).exists() and run.status != "finished":
            runs.delete(run.id)
    results = (root / "results" / name for name in RESULT_FILES)
    for path in (*results, *root.glob("*.before-upgrade*"), root / "engine.log"):
        path.unlink(missing_ok=True)
    for drafts in (root, root / "results"):
        clear_drafts(drafts)
    for db in (runs.db, project.db):
        (usual,) = db.execute("PRAGMA journal_mode").fetchone()
        db.execute("PRAGMA journal_mode = TRUNCATE")  # A killed labeller leaves old pages in it.
        db.execute("VACUUM")
        db.execute(f"PRAGMA journal_mode = {usual}")
    for folder in filter(Path.exists, (root / "cache", root / "checkpoints")):
        if folder.is_symlink():  # It may lead to a folder that holds other things too.
            remedy = "Delete alner's files there, and the link. Then run `alner check`."
            raise AlnerError("This is a link, and may lead to removed text.", remedy, folder)
        shutil.rmtree(folder)
    project.set_fact(UNWIPED, "")


def _files_holding(project: Project, sentences: Sequence[str]) -> Iterator[Path]:
    """Exports, backups and input files are the user's, so they are named and not deleted."""
    spellings = {own.encode() for text in sentences for own in (text, json.dumps(text)[1:-1])}
    own_files = {project.root / name for name in ("project.db", "runs.db")}
    for path in sorted(project.root.rglob("*")):
        is_plain = path.is_file() and not path.is_symlink() and path.stat().st_size
        if is_plain and path not in own_files and _may_hold(path, spellings):
            yield path


def _may_hold(path: Path, spellings: Iterable[bytes]) -> bool:
    if path.suffix.lower() in _PACKED or is_backup(path):
        return True
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return any(data.find(spelling) >= 0 for spelling in spellings)
    except PermissionError:  # A colleague's, so it cannot be ruled out.
        return True
