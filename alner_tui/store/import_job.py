"""What an import does with each document: add it, amend it, or find it there already."""

import json
import sqlite3
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from alner_tui.errors import AlnerError
from alner_tui.formats.jsonl import HELD_OUT
from alner_tui.formats.plumbing.base import Notices
from alner_tui.store.documents import META
from alner_tui.store.imported_labels import labels_by_sentence, new_labels, suggestions_by_sentence
from alner_tui.store.imported_types import ImportedTypes
from alner_tui.store.labels import append_label
from alner_tui.store.project import Project
from alner_tui.store.removed import RemovedNotes
from alner_tui.store.suggestions import add_suggestions
from alner_tui.store.versions import SentenceRow, compare_versions, is_amendment, plan_move
from alner_tui.text import Document, Sentence, Suggestion
from alner_tui.text.documents import stable_hash

_REGROUPED = (
    "notes now name another patient, and keep their first one. To change it, undo every import"
    " that held them, this one too, and then import them again"
)


@dataclass(frozen=True)
class ImportOptions:
    """The user's choices for notes that the project knows, and what the import is listed as."""

    source: str = ""
    amended: Literal["update", "skip"] | None = None  # None: update, if it is the same note.
    skip_bad: bool = False  # Leave out a document whose id clashes, rather than stop.
    readmit: bool = False  # Take in the patients and notes that were removed.


@dataclass
class ImportCounts:
    """What an import added."""

    number: int = 0
    documents: int = 0
    sentences: int = 0
    spans: int = 0
    suggestions: int = 0
    already_there: int = 0
    amended: int = 0
    splits: Counter[str] = field(default_factory=Counter)  # Of the documents that were read.
    clashes: list[AlnerError] = field(default_factory=list)  # One for each document left out.
    rewritten: list[str] = field(default_factory=list)  # Amended, though little is the same.
    notices: Notices = field(default_factory=Counter)


class ImportJob:
    """One import. Its rows stay hidden until it is done."""

    def __init__(
        self, project: Project, number: int, split: str | None, options: ImportOptions
    ) -> None:
        self._db, self._number, self._split, self._options = project.db, number, split, options
        self._held_out_share = project.settings().labelling.held_out_share
        self._removed, self.counts = RemovedNotes(project), ImportCounts(number)
        self._notices = self.counts.notices
        self._types = ImportedTypes(project, number, self._notices)

    def _known(self, name: str) -> sqlite3.Row | None:
        query = "SELECT * FROM documents WHERE name = ? AND replaced_by IS NULL"
        return next(iter(self._db.execute(query, (name,)).fetchall()), None)

    def has_text_of(self, document: Document) -> bool:
        return (known := self._known(document.id)) is not None and known["text"] == document.text

    def add(self, document: Document, rows: Sequence[SentenceRow]) -> None:
        """`rows` are its sentences, unless the project has its text."""
        if document in self._removed and not self._options.readmit:
            self._notices["notes left out, as they or their patient were removed"] += 1
            return
        known, split = self._known(document.id), self._split_of(document)
        if known and (clash := self._clash(document, known)):
            problem = f"The id '{document.id}' is already in use, with {clash}."
            self.counts.clashes.append(AlnerError(problem, "", document.source))
            return
        self.counts.splits[known["split"] if known else split] += 1
        if known is None:
            self._add_new(self._types.admitted(document), rows, split)
        elif known["text"] == document.text:
            self._add_again(self._types.admitted(document), known)
        elif self._options.amended == "skip":
            self._notices["amended notes left as they were"] += 1
        else:
            self._amend(self._types.admitted(document), rows, known)

    def check_clashes(self) -> None:
        if (clashes := self.counts.clashes) and not self._options.skip_bad:
            others = "".join(f"\n{clash.where}: {clash.problem}" for clash in clashes[1:])
            remedy = (
                "Give each note an id of its own, and import it into one split; or leave these out"
                " with --skip-bad. For a note that was rewritten, add --amended update."
            )
            raise AlnerError(
                clashes[0].problem + others + "\n" * bool(others), remedy, clashes[0].where
            )

    def _split_of(self, document: Document) -> str:
        """The user's choice goes before the file's, but train includes its held-out groups."""
        if self._split is None or (self._split, document.split) == ("train", HELD_OUT):
            return document.split or "train"
        is_moved = document.split not in (None, self._split)
        self._notices[f"documents put in {self._split}, though the file says otherwise"] += is_moved
        return self._split

    def _clash(self, document: Document, known: sqlite3.Row) -> str:
        """Why the document cannot be the note of its id that the project has."""
        if _stored_split(self._split or document.split or "train") != known["split"]:
            return f"split {known['split']}"
        if known["text"] == document.text:
            return ""
        if self._db.execute("SELECT 1 FROM seen WHERE document = ?", (known["id"],)).fetchone():
            return "other text, in this same import"
        if self._options.amended == "skip":
            return ""
        if document.group not in (None, known["grp"]) and known["grp"] != known["name"]:
            return "other text, of another patient"
        if not is_amendment(known["text"], document.text):
            is_same_patient = document.group == known["grp"] != known["name"]
            if self._options.amended is None and not is_same_patient:
                return "other text"
            self.counts.rewritten.append(document.id)
        return ""

    def _add_new(self, document: Document, rows: Sequence[SentenceRow], split: str) -> None:
        group = document.group or document.id
        place = (1, group, _stored_split(split), self._is_held_out(document, group, split))
        row = self._insert(document, place, json.dumps(document.meta) if document.meta else None)
        self.counts.documents += 1
        self._notices["documents without any text"] += not rows
        self._insert_sentences(row, rows)
        if _is_annotated(document):
            self._annotate(document, self._sentences_of(row), is_new=True)

    def _add_again(self, document: Document, known: sqlite3.Row) -> None:
        is_news = False
        if self._is_first_sight(document, known["id"]):
            self._note_repeat(document, known, known["id"])
            if _is_annotated(document):
                is_news = self._annotate(document, self._sentences_of(known["id"]))
        self.counts.already_there += not is_news

    def _amend(self, document: Document, rows: Sequence[SentenceRow], known: sqlite3.Row) -> None:
        db = self._db
        change = compare_versions(db, self._types.table, known, document.text, rows)
        query = "SELECT max(version) + 1 FROM documents WHERE name = ?"
        (version,) = db.execute(query, (document.id,)).fetchone()
        db.execute("UPDATE documents SET replaced_by = ? WHERE id = ?", (self._number, known["id"]))
        place = (version, known["grp"], known["split"], known["held_out"])
        row = self._insert(document, place, self._meta(document, known["id"]))
        if document.group not in (None, known["grp"]):
            self._note_repeat(document, known, row)
        for own in rows:
            if own.start in change.kept:
                plan_move(db, change.kept[own.start], row, own)
        self._insert_sentences(row, [own for own in rows if own.start not in change.kept])
        self.counts.amended += 1
        note = "labelled sentences were amended; their labels stay with the earlier version"
        self._notices[note] += change.left_behind
        self._annotate(document, self._sentences_of(row), carried=change.suggestions)

    def _note_repeat(self, document: Document, known: sqlite3.Row, row: int) -> None:
        group = None if document.group == known["grp"] else document.group
        self._notices[_REGROUPED] += bool(group)
        meta = self._meta(document, row) if document.meta else None
        self._db.execute(
            "INSERT OR IGNORE INTO repeated_documents VALUES (?, ?, ?, ?)",
            (row, self._number, group, meta),
        )

    def _meta(self, document: Document, row: int) -> str | None:
        """A stored note's columns, brought up to date."""
        query = f"SELECT {META} FROM documents AS d WHERE id = ?"
        meta = json.loads(self._db.execute(query, (row,)).fetchone()[0] or "{}")
        return json.dumps({**meta, **document.meta}) if meta or document.meta else None

    def _is_first_sight(self, document: Document, row: int) -> bool:
        key = (row, document.annotator or "")
        insert = "INSERT OR IGNORE INTO seen VALUES (?, ?, ?)"
        if self._db.execute(insert, (*key, hash(document))).rowcount:
            return True
        query = "SELECT fingerprint FROM seen WHERE document = ? AND annotator = ?"
        if self._db.execute(query, key).fetchone()[0] != hash(document):
            problem = f"The id '{document.id}' comes twice, with different labels or groups."
            self.counts.clashes.append(AlnerError(problem, "", document.source))
        return False

    def _insert(self, document: Document, place: Sequence[object], meta: str | None) -> int:
        row = self._db.execute(
            "INSERT INTO documents (import, name, version, grp, split, held_out, meta, text)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (self._number, document.id, *place, meta, document.text),
        ).lastrowid
        self._is_first_sight(document, row or 0)
        return row or 0

    def _insert_sentences(self, document: int, rows: Sequence[SentenceRow]) -> None:
        self._db.executemany(
            "INSERT INTO sentences (document, start, tokens, repeat_key, section, text)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            [(document, *row) for row in rows],
        )
        self.counts.sentences += len(rows)

    def _sentences_of(self, document: int) -> list[Sentence]:
        """With those that will move to it when the import ends."""
        query = """SELECT start, id, text FROM sentences WHERE document = :row
            UNION SELECT p.start, id, text FROM placements AS p JOIN sentences ON id = sentence
            WHERE p.document = :row ORDER BY 1"""
        rows = self._db.execute(query, {"row": document})
        return [Sentence(number, text, start=start) for start, number, text in rows]

    def _is_held_out(self, document: Document, group: str, split: str) -> bool:
        """A group's side never changes. One that arrives with labels came to be trained on."""
        query = "SELECT split, held_out FROM documents WHERE grp = ? ORDER BY held_out DESC LIMIT 1"
        row = self._db.execute(query, (group,)).fetchone()
        if row and row["split"] != _stored_split(split):
            note = f"notes of patients who are also in {row['split']}, which flatters the scores"
            self._notices[note] += 1
        if row and split == HELD_OUT and not row["held_out"]:
            self._notices["held-out notes put in train, as their patient is there already"] += 1
        if _stored_split(split) != "train":
            return False
        if row or split == HELD_OUT:
            return bool(row["held_out"]) if row else True
        is_drawn = stable_hash(f"held out {group}") < self._held_out_share * 2**56
        return is_drawn and not document.labelled

    def _annotate(
        self,
        document: Document,
        sentences: Sequence[Sentence],
        is_new: bool = False,
        carried: Sequence[Suggestion] = (),
    ) -> bool:
        """Store its labels and suggestions, and say whether there were any to store."""
        db, types = self._db, self._types.table
        labels = list(labels_by_sentence(document, sentences, self._notices))
        if labels and not is_new:
            labels = list(new_labels(db, types, labels, self._number, self._notices))
        for label in labels:
            append_label(db, label, types, self._number)
            self.counts.spans += sum(span.start >= 0 for span in label.spans)
        if suggestions := document.suggestions or carried:
            for sentence, own in suggestions_by_sentence(suggestions, sentences).items():
                add_suggestions(db, sentence, own, types, self._number)
        self.counts.suggestions += len(document.suggestions)
        return bool(labels or suggestions)


def _is_annotated(document: Document) -> bool:
    return bool(document.labelled or document.spans or document.suggestions)


def _stored_split(split: str) -> str:
    return "train" if split == HELD_OUT else split
