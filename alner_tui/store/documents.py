"""Counting a project's documents, and reading how they were cut."""

from collections.abc import Iterator
from typing import NamedTuple

from alner_tui.store.database import paged
from alner_tui.store.project import Project

# The other columns of the document `d`, as the latest import that had any gave them.
META = """coalesce((SELECT meta FROM repeated_documents WHERE document = d.id AND meta NOTNULL
    AND import NOT IN pending ORDER BY import DESC LIMIT 1), d.meta)"""


class DocumentCounts(NamedTuple):
    """The size of a split, or of the whole project."""

    documents: int
    groups: int
    held_out_sentences: int


def count_documents(project: Project, split: str | None = None) -> DocumentCounts:
    query = """SELECT count(*), count(DISTINCT grp), total(
        CASE WHEN held_out THEN (SELECT count(*) FROM sentences WHERE document = d.id) END)
        FROM live_documents AS d WHERE split = coalesce(?, split)"""
    return DocumentCounts(*map(int, project.db.execute(query, (split,)).fetchone()))


def texts_and_sentences(project: Project) -> Iterator[tuple[str, dict[int, str]]]:
    """Each document's text, and its sentences by their starts."""
    for document, text in paged(project.db, "SELECT id, text FROM live_documents", page=100):
        query = "SELECT start, text FROM sentences WHERE document = ? ORDER BY start"
        yield text, dict(project.db.execute(query, (document,)).fetchall())
