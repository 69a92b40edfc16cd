"""The hashes that keep a removed patient or note out of later imports."""

from alner_tui.store.project import Project
from alner_tui.text import Document
from alner_tui.text.documents import stable_hash


class RemovedNotes:
    """`document in RemovedNotes(project)` says whether it, or its patient, was removed."""

    def __init__(self, project: Project) -> None:
        self._db, self._salt = project.db, project.fact("id")
        self._hashes = {row[0] for row in self._db.execute("SELECT hash FROM removed").fetchall()}

    def __contains__(self, document: Document) -> bool:
        return bool(self._hashes) and not self._hashes.isdisjoint(self._hashes_of(document))

    def add(self, document: Document, with_patient: bool) -> None:
        hashes = self._hashes_of(document)[0 if with_patient else 1 :]
        self._db.executemany("INSERT OR IGNORE INTO removed VALUES (?)", ((h,) for h in hashes))

    def _hashes_of(self, document: Document) -> list[int]:
        """Its patient's, then its own. An id alone will not do: many patients have a `day1`."""
        group, name = document.group or document.id, document.id.rpartition("/")[2]
        keys = ([group], [group, name], [document.id, "", document.text])
        return [stable_hash("\0".join([self._salt, *key])) for key in keys]
