"""Adding documents and their labels: all or nothing, and nothing twice."""

import json
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.base import Notices
from alner_tui.formats.plumbing.checks import checked
from alner_tui.store.database import transaction
from alner_tui.store.imported_labels import labels_by_sentence
from alner_tui.store.labels import IMPORT, Consensus, Label, append_label, histories, resolve
from alner_tui.store.pending import BATCH, discard_pending
from alner_tui.store.project import Project
from alner_tui.store.types import TypeTable, add_type
from alner_tui.text import Document, Sentence
from alner_tui.text.documents import repeat_key, stable_hash
from alner_tui.text.sentences import SentenceMode, split_sentences
from alner_tui.text.tokens import count_cost_tokens

_CACHE = 100_000  # KiB, enough for the indexes of a million sentences.

_SentenceRow = tuple[int, int, int, str, str]  # start, tokens, repeat_key, section, text


@dataclass
class ImportCounts:
    """What an import added."""

    documents: int = 0
    sentences: int = 0
    spans: int = 0
    already_there: int = 0
    notices: Notices = field(default_factory=Counter)


def import_documents(
    project: Project,
    documents: Iterable[Document],
    split: str = "train",
    mode: SentenceMode = SentenceMode.AUTO,
) -> ImportCounts:
    with project.lock("import"), _workspace(project.db):
        discard_pending(project.db)
        try:
            job = _Import(project, split)
            for batch in _batches(documents, mode, job.counts.notices):
                with transaction(project.db):
                    for document, rows in batch:
                        try:
                            job.add(document, rows)
                        except AlnerError as error:
                            raise _placed(error, document) from None
            project.db.execute("UPDATE imports SET done = 1 WHERE id = ?", (job.id,))
            return job.counts
        except BaseException:
            with suppress(sqlite3.Error):  # The rows stay hidden, and the next import clears them.
                discard_pending(project.db)
            raise


@contextmanager
def _workspace(db: sqlite3.Connection) -> Iterator[None]:
    """A larger cache, and a table of the records that this import has seen."""
    (usual,) = db.execute("PRAGMA cache_size").fetchone()
    db.execute(f"PRAGMA cache_size = -{_CACHE}")
    db.execute("CREATE TEMP TABLE seen (document INTEGER PRIMARY KEY, fingerprint INTEGER)")
    try:
        yield
    finally:
        db.execute("DROP TABLE seen")
        db.execute(f"PRAGMA cache_size = {usual}")


def _placed(error: AlnerError, document: Document) -> AlnerError:
    return AlnerError(error.problem, error.remedy, error.where or document.source)


def _batches(
    documents: Iterable[Document], mode: SentenceMode, notices: Notices
) -> Iterator[list[tuple[Document, list[_SentenceRow]]]]:
    """Reading and splitting happen here, between transactions, so others can write meanwhile."""
    batch, size = [], 0
    for document in documents:
        if not document.source:  # A file's were checked as they were read.
            document = checked(replace(document, source=f"Document {document.id!r:.80}"), notices)
        try:
            segments = split_sentences(document.text, mode)
        except AlnerError as error:
            raise _placed(error, document) from None
        rows = []
        for start, end, section in segments:
            text = document.text[start:end]
            rows.append((start, count_cost_tokens(text), repeat_key(section, text), section, text))
        notices["documents without any text"] += not rows
        batch.append((document, rows))
        size += 1 + len(rows) + len(document.text) // 1_000
        if size >= BATCH:
            yield batch
            batch, size = [], 0
    yield batch


class _Import:
    def __init__(self, project: Project, split: str) -> None:
        self.db, self.split = project.db, split
        self.held_out_share = project.settings().labelling.held_out_share
        self.types_are_declared = bool(project.fact("declared_types"))
        self.id = self.db.execute("INSERT INTO imports (at) VALUES (?)", (time.time(),)).lastrowid
        self.types = TypeTable(self.db, self.id)
        self.counts = ImportCounts()

    def add(self, document: Document, rows: list[_SentenceRow]) -> None:
        document = self._with_known_types(document)
        query = "SELECT id, text, split, grp FROM documents WHERE name = ?"
        if (known := self.db.execute(query, (document.id,)).fetchone()) is None:
            labels = list(
                labels_by_sentence(document, self._insert(document, rows), self.counts.notices)
            )
        else:
            self._check_same(document, known)
            is_new = self._is_first_sight(document, known["id"])
            labels = self._new_labels(document, known["id"]) if is_new else []
            self.counts.already_there += not labels
        for label in labels:
            append_label(self.db, label, self.types, self.id)
            self.counts.spans += sum(span.start >= 0 for span in label.spans)

    def _check_same(self, document: Document, known: sqlite3.Row) -> None:
        if known["text"] != document.text or known["split"] != self.split:
            clash = "other text" if known["text"] != document.text else f"split {known['split']}"
            raise AlnerError(
                f"The id '{document.id}' is already in use, with {clash}.",
                "Give each document an id of its own, and import it into one split.",
            )
        if document.group not in (None, known["grp"]):
            self.counts.notices["documents kept in the group that they first came with"] += 1

    def _is_first_sight(self, document: Document, row: int) -> bool:
        if self.db.execute(
            "INSERT OR IGNORE INTO seen VALUES (?, ?)", (row, hash(document))
        ).rowcount:
            return True
        query = "SELECT fingerprint FROM seen WHERE document = ?"
        if self.db.execute(query, (row,)).fetchone()[0] != hash(document):
            raise AlnerError(
                f"The id '{document.id}' comes twice, with different labels or groups.",
                "Keep one of the two records, or give each an id of its own.",
            )
        return False

    def _with_known_types(self, document: Document) -> Document:
        offered = (name for stretch in document.labelled for name in sorted(stretch.types or ()))
        names = (*(span.label for span in document.spans), *offered)
        spellings = {name: self._admit(name) for name in names if name not in self.types}
        if all(name == known for name, known in spellings.items()):
            return document

        def known(name: str) -> str:
            return spellings.get(name, name)

        spans = {replace(span, label=known(span.label)) for span in document.spans}
        read = (
            replace(s, types=s.types and frozenset(map(known, s.types))) for s in document.labelled
        )
        return replace(document, spans=tuple(sorted(spans)), labelled=tuple(read))

    def _admit(self, name: str) -> str:
        """A type that differs from one of the project's only in letter case is that type."""
        for known in self.types.names:
            if known.casefold() == name.casefold():
                self.counts.notices[f"labels of the type {name} taken as {known}"] += 1
                return known
        if self.types_are_declared:
            raise AlnerError(
                f"The type '{name}' is not among the project's: {', '.join(self.types.names)}.",
                "Add it with `alner types add`, or use --map or --drop.",
            )
        add_type(self.db, name, self.id)
        self.types = TypeTable(self.db, self.id)
        return name

    def _insert(self, document: Document, rows: list[_SentenceRow]) -> list[Sentence]:
        group = document.group or document.id
        held_out = self._held_out(document, group)
        meta = json.dumps(document.meta) if document.meta else None
        row = self.db.execute(
            "INSERT INTO documents (import, name, grp, split, held_out, meta, text)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            (self.id, document.id, group, self.split, held_out, meta, document.text),
        ).lastrowid
        self._is_first_sight(document, row or 0)
        insert = (
            "INSERT INTO sentences (document, start, tokens, repeat_key, section, text)"
            " VALUES (?, ?, ?, ?, ?, ?)"
        )
        self.counts.documents += 1
        self.counts.sentences += len(rows)
        return [
            Sentence(self.db.execute(insert, (row, *own)).lastrowid or 0, own[-1], start=own[0])
            for own in rows
        ]

    def _held_out(self, document: Document, group: str) -> bool:
        """A group's side never changes. One that arrives with labels came to be trained on."""
        query = "SELECT split, held_out FROM documents WHERE grp = ? ORDER BY held_out DESC LIMIT 1"
        row = self.db.execute(query, (group,)).fetchone()
        if row and row["split"] != self.split:
            note = f"documents whose group is also in {row['split']}, which flatters the scores"
            self.counts.notices[note] += 1
        if self.split != "train":
            return False
        if row:
            return bool(row["held_out"])
        return (
            not document.labelled and stable_hash(f"held out {group}") < self.held_out_share * 2**56
        )

    def _new_labels(self, document: Document, row: int) -> list[Label]:
        """Leave out what was imported before, and what the project says already."""
        if not document.labelled and not document.spans:
            return []
        query = "SELECT id, text, start FROM sentences WHERE document = ? ORDER BY id"
        sentences = [Sentence(i, text, start=at) for i, text, at in self.db.execute(query, (row,))]
        history = histories(self.db, self.types, (sentence.id for sentence in sentences))
        labels = []
        for label in labels_by_sentence(document, sentences, self.counts.notices):
            rows = history.get(label.sentence, [])
            imported = (row for row in rows if row.origin == IMPORT)
            now = resolve(rows, self.types.names)
            if not (self._says(now, label) or any(self._says(old, label) for old in imported)):
                labels.append(label)
                note = "sentences relabelled: this replaces an import, and disputes a person"
                self.counts.notices[note] += now.types is None or bool(
                    now.types & (label.types or now.types)
                )
        return labels

    def _says(self, old: Label | Consensus, new: Label) -> bool:
        """A type that was added by hand since does not make the same file new."""
        spans = {replace(span, label=self.types.current(span.label)) for span in new.spans}
        offered = new.types and frozenset(map(self.types.current, new.types))
        parts = {(part.start, part.end) for part in new.parts}
        return set(old.spans) == spans and (
            old.types is None
            or (
                (bool(old.types) if offered is None else old.types >= offered)
                and parts <= {(part.start, part.end) for part in old.parts}
            )
        )
