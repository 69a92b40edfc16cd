"""A MedCATtrainer export. A span's type is its concept's CUI."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from alner_tui.formats.plumbing.base import Source, document_as_read
from alner_tui.formats.plumbing.offsets import QuotedSpan, locate, mended
from alner_tui.formats.plumbing.passes import combined, read_for, types_of
from alner_tui.formats.plumbing.records import Id, Offset, Record, shaped
from alner_tui.text import Document


class _Annotation(BaseModel):
    start: Offset
    end: Offset
    cui: Id
    value: str | None = None
    validated: bool = True
    deleted: bool = False
    killed: bool = False
    irrelevant: bool = False
    meta_anns: dict[str, Any] | list[Any] | None = None

    @property
    def stands(self) -> bool:
        return self.validated and not (self.deleted or self.killed or self.irrelevant)


class _Document(BaseModel):
    name: Id = ""
    text: str
    annotations: list[_Annotation] = []
    relations: list[Any] | None = None


class _Project(BaseModel):
    name: Id = ""
    cuis: str | None = None  # The concepts that it was for, with commas between.
    documents: list[_Document]


class _Export(BaseModel):
    projects: list[_Project]


def from_record(record: Record, where: str, source: Source) -> Iterator[Document]:
    """Projects for different concepts give a note one set of labels; for the same, one each."""
    projects = shaped(_Export, record, where).projects
    notes, number = defaultdict(list), 0
    for count, project in enumerate(projects, 1):
        offered = {cui.strip() for cui in (project.cuis or "").split(",")} - {""}
        for document in project.documents:
            number += 1
            with source.record():
                reading = _reading(document, f"{source.path}, document {number}", source)
                if offered and len(projects) > 1 and reading.is_fully_labelled:
                    reading = read_for(reading, offered | types_of(reading))
                who = project.name or f"project {count}"
                key = (document.name or number * (len(projects) == 1), document.text)
                notes[key].append(replace(reading, annotator=who))
    uses = Counter(name for name, _ in notes)
    for (name, _), readings in notes.items():
        # `id` is a row of the trainer's database; `name` is what the team called the note.
        own = [reading if uses[name] == 1 else replace(reading, id="") for reading in readings]
        yield from own if _overlap(own) else [replace(combined(own), annotator=None)]


def _overlap(readings: list[Document]) -> bool:
    offered = [reading.labelled[0].types for reading in readings if reading.labelled]
    named = [name for types in offered for name in types or ()]
    is_one_project = len({reading.annotator for reading in readings}) == 1
    return (
        not is_one_project
        and len(offered) > 1
        and (None in offered or len(set(named)) < len(named))
    )


def _reading(document: _Document, where: str, source: Source) -> Document:
    notices = source.notices
    kept = [annotation for annotation in document.annotations if annotation.stands]
    notices["deleted or unchecked annotations ignored"] += len(document.annotations) - len(kept)
    notices["meta-annotations ignored"] += sum(len(a.meta_anns or ()) for a in kept)
    notices["relations ignored"] += len(document.relations or ())
    mentions = [QuotedSpan([(a.start, a.end)], a.cui, a.value, where) for a in kept]
    # MedCAT's own example gives the last character as the end.
    mentions = [mended(document.text, mention, notices, [(0, 1)]) for mention in mentions]
    is_whole = all(a.validated or a.deleted or a.killed for a in document.annotations)
    note = Document(document.name, document.text, source=where)
    return document_as_read(note, locate(document.text, mentions, notices), is_whole, notices)
