"""Adding documents and their labels: all or nothing, and nothing twice."""

import time
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import islice

from alner_tui.errors import AlnerError
from alner_tui.store.database import transaction
from alner_tui.store.labels import IMPORT, Label, append_label, histories, resolve
from alner_tui.store.project import Project
from alner_tui.store.types import TypeTable, add_type
from alner_tui.text import Document, Sentence, Span, Stretch
from alner_tui.text.sentences import SentenceMode, split_sentences
from alner_tui.text.tokens import count_cost_tokens

_BATCH = 200


@dataclass
class Imported:
    documents: int = 0
    sentences: int = 0
    spans: int = 0
    already_there: int = 0


def import_documents(
    project: Project,
    documents: Iterable[Document],
    split: str = "train",
    mode: SentenceMode = SentenceMode.AUTO,
) -> Imported:
    with project.lock("import"):
        _discard_pending(project)
        try:
            job = _Import(project, split, mode)
            stream = iter(documents)
            while batch := list(islice(stream, _BATCH)):
                with transaction(project.db):
                    for document in batch:
                        job.add(document)
            project.db.execute("UPDATE imports SET done = 1 WHERE id = ?", (job.id,))
            return job.counts
        finally:
            _discard_pending(project)


def _discard_pending(project: Project) -> None:
    """Remove what a failed or killed import left."""
    if not project.db.execute("SELECT 1 FROM pending").fetchall():
        return
    with transaction(project.db):
        project.db.execute(
            "DELETE FROM sentences WHERE document IN"
            " (SELECT id FROM documents WHERE import IN pending)"
        )
        for table in ("labels", "documents", "types"):
            project.db.execute(f"DELETE FROM {table} WHERE import IN pending")
        project.db.execute("DELETE FROM imports WHERE NOT done")


def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=7).digest())


class _Import:
    def __init__(self, project: Project, split: str, mode: SentenceMode) -> None:
        self.db, self.split, self.mode = project.db, split, mode
        self.held_out_share = project.settings().labelling.held_out_share
        self.types_are_declared = bool(project.fact("declared_types"))
        self.id = self.db.execute("INSERT INTO imports (at) VALUES (?)", (time.time(),)).lastrowid
        self.types = TypeTable(self.db, self.id)
        self.counts = Imported()

    def add(self, document: Document) -> None:
        try:
            self._add(document)
        except AlnerError as error:
            raise AlnerError(error.problem, error.remedy, error.where or document.source) from None

    def _add(self, document: Document) -> None:
        self._admit_types(document)
        known = self.db.execute("SELECT * FROM documents WHERE name = ?", (document.id,)).fetchone()
        if known is None:
            labels = list(_labels_by_sentence(document, self._insert(document)))
        elif known["text"] != document.text or known["split"] != self.split:
            clash = "other text" if known["text"] != document.text else f"split {known['split']}"
            raise AlnerError(
                f"The id '{document.id}' is already in use, with {clash}.",
                "Give each document an id of its own, and import it into one split.",
            )
        else:
            labels = self._new_labels(document, known["id"])
            self.counts.already_there += not labels
        for label in labels:
            append_label(self.db, label, self.types, self.id)
            self.counts.spans += sum(span.start >= 0 for span in label.spans)

    def _admit_types(self, document: Document) -> None:
        offered = (name for stretch in document.labelled for name in sorted(stretch.types or ()))
        for name in (*(span.label for span in document.spans), *offered):
            if name in self.types:
                continue
            if self.types_are_declared:
                raise AlnerError(
                    f"The type '{name}' is not among the project's: {', '.join(self.types.names)}.",
                    "Add it with `alner types add`, or use --map or --drop.",
                )
            add_type(self.db, name, self.id)
            self.types = TypeTable(self.db, self.id)

    def _insert(self, document: Document) -> list[Sentence]:
        group = document.group or document.id
        row = self.db.execute(
            "INSERT INTO documents (import, name, grp, split, held_out, text)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            (
                self.id,
                document.id,
                group,
                self.split,
                self._held_out(document, group),
                document.text,
            ),
        ).lastrowid
        sentences = []
        for start, end, section in split_sentences(document.text, self.mode):
            text = document.text[start:end]
            question = _hash(f"{section.casefold()}\n{' '.join(text.split())}")
            sentence_id = self.db.execute(
                "INSERT INTO sentences (document, start, tokens, question, section, text)"
                " VALUES (?, ?, ?, ?, ?, ?)",
                (row, start, count_cost_tokens(text), question, section, text),
            ).lastrowid
            sentences.append(Sentence(sentence_id or 0, text, start=start))
        self.counts.documents += 1
        self.counts.sentences += len(sentences)
        return sentences

    def _held_out(self, document: Document, group: str) -> bool:
        """A group's side never changes. One that arrives with labels came to be trained on."""
        if self.split != "train":
            return False
        query = "SELECT held_out FROM documents WHERE grp = ? LIMIT 1"
        if row := self.db.execute(query, (group,)).fetchone():
            return bool(row[0])
        return not document.labelled and _hash(f"held out {group}") < self.held_out_share * 2**56

    def _new_labels(self, document: Document, row: int) -> list[Label]:
        """Leave out what was imported before, and what the project says already."""
        query = "SELECT id, text, start FROM sentences WHERE document = ? ORDER BY id"
        sentences = [Sentence(i, text, start=at) for i, text, at in self.db.execute(query, (row,))]
        history = histories(self.db, self.types, (sentence.id for sentence in sentences))

        def is_known(label: Label) -> bool:
            rows = history.get(label.sentence, [])
            said = [row for row in rows if row.origin == IMPORT]
            spans = sorted((s.pieces, self.types.current(s.label)) for s in label.spans)
            offered = label.types and frozenset(map(self.types.current, label.types))
            return any(
                sorted((s.pieces, s.label) for s in old.spans) == spans
                and (old.types in (None, offered) or (offered is None and bool(old.types)))
                and (old.types is None or len(old.parts) >= len(label.parts))
                for old in (*said, resolve(rows, self.types.names))
            )

        return [label for label in _labels_by_sentence(document, sentences) if not is_known(label)]


def _labels_by_sentence(document: Document, sentences: Sequence[Sentence]) -> Iterator[Label]:
    """A span goes, whole, to each sentence that it touches."""
    if not document.labelled and not document.spans:
        return
    ends = [sentence.end for sentence in sentences]

    def touched(start: int, end: int) -> Iterator[int]:
        index = bisect_right(ends, start)
        while index < len(sentences) and sentences[index].start < end:
            yield index
            index += 1

    spans: list[list[Span]] = [[] for _ in sentences]
    stretches: list[list[Stretch]] = [[] for _ in sentences]
    for span in document.spans:
        for index in touched(span.start, span.end):
            spans[index].append(span.shifted(-sentences[index].start))
    for stretch in document.labelled:
        for index in touched(stretch.start, stretch.end):
            base, length = sentences[index].start, len(sentences[index].text)
            start, end = max(stretch.start - base, 0), min(stretch.end - base, length)
            stretches[index].append(Stretch(start, end, stretch.types))
    for sentence, own, read in zip(sentences, spans, stretches, strict=True):
        if own or read:
            parts = tuple(s for s in read if s.end - s.start < len(sentence.text))
            whole = [s.types for s in read if s not in parts]
            types = None if None in whole else frozenset().union(*(t or () for t in whole))
            yield Label(sentence.id, "accept", IMPORT, tuple(own), types, parts, IMPORT)
