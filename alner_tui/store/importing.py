"""Adding documents and their labels: all or nothing, and nothing twice."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.checks import checked
from alner_tui.store.database import transaction
from alner_tui.store.import_job import ImportCounts, ImportJob, ImportOptions
from alner_tui.store.pending import BATCH, discard_pending
from alner_tui.store.project import Project
from alner_tui.store.versions import SentenceRow, move_sentences
from alner_tui.text import Document
from alner_tui.text.documents import repeat_key
from alner_tui.text.markup import masked
from alner_tui.text.sentences import SentenceMode, split_sentences
from alner_tui.text.tokens import count_cost_tokens

__all__ = ["ImportCounts", "ImportOptions", "import_documents"]

_CACHE = 100_000  # KiB, enough for the indexes of a million sentences.


def import_documents(
    project: Project,
    documents: Iterable[Document],
    split: str | None = None,
    mode: SentenceMode = SentenceMode.AUTO,
    options: ImportOptions | None = None,
    on_done: Callable[[], None] = lambda: None,
) -> ImportCounts:
    """Without a `split`, each document goes where it says, or else to train.

    `on_done` runs in the transaction that ends the import.
    """
    db, options = project.db, options or ImportOptions()
    project.follow_rollback()
    with project.lock("import"), _workspace(db):
        discard_pending(db)
        try:
            insert = "INSERT INTO imports (at, source) VALUES (?, ?)"
            number = db.execute(insert, (time.time(), options.source)).lastrowid or 0
            job = ImportJob(project, number, split, options)
            for batch in _batches(job, documents, mode):
                with transaction(db):
                    for document, rows in batch:
                        try:
                            job.add(document, rows)
                        except AlnerError as error:
                            raise _placed(error, document) from None
            job.check_clashes()
            with transaction(db):
                move_sentences(db, number)
                db.execute("UPDATE imports SET done = 1 WHERE id = ?", (number,))
                on_done()
            return job.counts
        except BaseException:
            with suppress(sqlite3.Error):  # The rows stay hidden, and the next import clears them.
                discard_pending(db)
            raise


@contextmanager
def _workspace(db: sqlite3.Connection) -> Iterator[None]:
    """A larger cache, and a table of the records that this import has seen."""
    (usual,) = db.execute("PRAGMA cache_size").fetchone()
    db.execute(f"PRAGMA cache_size = -{_CACHE}")
    db.execute(
        "CREATE TEMP TABLE seen (document INTEGER, annotator TEXT, fingerprint INTEGER,"
        " PRIMARY KEY (document, annotator)) WITHOUT ROWID"
    )
    try:
        yield
    finally:
        db.execute("DROP TABLE seen")
        db.execute(f"PRAGMA cache_size = {usual}")


def _placed(error: AlnerError, document: Document) -> AlnerError:
    return AlnerError(error.problem, error.remedy, error.where or document.source)


def _batches(
    job: ImportJob, documents: Iterable[Document], mode: SentenceMode
) -> Iterator[list[tuple[Document, list[SentenceRow]]]]:
    """Reading and splitting happen here, between transactions, so others can write meanwhile."""
    batch, size, notices = [], 0, job.counts.notices
    for document in documents:
        if not document.source:  # A file's were checked as they were read.
            document = checked(replace(document, source=f"Document {document.id!r:.80}"), notices)
        rows = [] if job.has_text_of(document) else _sentence_rows(document, mode)
        batch.append((document, rows))
        size += 1 + len(rows) + len(document.spans) // 2 + len(document.text) // 1_000
        if size >= BATCH:
            yield batch
            batch, size = [], 0
    yield batch


def _sentence_rows(document: Document, mode: SentenceMode) -> list[SentenceRow]:
    try:
        segments = split_sentences(document.text, mode)
    except AlnerError as error:
        raise _placed(error, document) from None
    rows, shown = [], masked(document.text)
    for start, end, section in segments:
        text = shown[start:end]
        rows.append(
            SentenceRow(start, count_cost_tokens(text), repeat_key(section, text), section, text)
        )
    return rows
