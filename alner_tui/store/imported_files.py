"""Which id each imported file got, so that an edited note is told from another of its name."""

from hashlib import blake2b
from os import fsencode
from pathlib import Path

from alner_tui.formats.plumbing.naming import KnownFiles, without_file_name
from alner_tui.store.database import transaction
from alner_tui.store.project import Project


def _key(path: Path) -> str:
    """A hash, as folders are often named after patients."""
    place = fsencode(path.parent.resolve() / path.name)
    return f"file {blake2b(place, digest_size=12).hexdigest()}"


def aliases_of_files(project: Project) -> dict[str, str]:
    """A stand-in, such as `note-17`, for each id that was made from a file's name."""
    query = """SELECT name, min(id),
        name IN (SELECT value FROM facts WHERE name LIKE 'file %') AS is_file
        FROM documents WHERE is_file OR instr(name, '#') GROUP BY name"""
    return {
        name: f"note-{number}"
        for name, number, is_file in project.db.execute(query).fetchall()
        if is_file or without_file_name(name) != name
    }


class ImportedFiles(KnownFiles):
    """The files that a project has imported, by a hash of their paths."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._new: dict[str, str] = {}

    def text_of(self, name: str) -> str | None:
        query = "SELECT text FROM live_documents WHERE name = ?"
        return next((row[0] for row in self._project.db.execute(query, (name,)).fetchall()), None)

    def id_of(self, path: Path) -> str | None:
        return self._project.fact(_key(path)) or None

    def remember(self, path: Path, name: str) -> None:
        self._new[_key(path)] = name

    def save(self) -> None:
        """Call it as the import ends. Files that --sample passed over are left out."""
        with transaction(self._project.db):
            self._project.db.executemany(
                "REPLACE INTO facts SELECT ?, name FROM live_documents WHERE name = ?",
                self._new.items(),
            )
