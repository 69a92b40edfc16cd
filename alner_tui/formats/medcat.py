"""A MedCATtrainer export. A span's type is its concept's CUI."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from alner_tui.formats.plumbing.base import Source, labelled_document
from alner_tui.formats.plumbing.offsets import QuotedSpan, locate, mended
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
    documents: list[_Document]


class _Export(BaseModel):
    projects: list[_Project]


def from_record(record: Record, where: str, source: Source) -> Iterator[Document]:
    projects, notices = shaped(_Export, record, where).projects, source.notices
    documents = [document for project in projects for document in project.documents]
    uses = Counter(document.name for document in documents)
    for number, document in enumerate(documents, 1):
        place = f"{source.path}, document {number}"
        kept = [annotation for annotation in document.annotations if annotation.stands]
        notices["deleted or unchecked annotations ignored"] += len(document.annotations) - len(kept)
        notices["meta-annotations ignored"] += sum(len(a.meta_anns or ()) for a in kept)
        notices["relations ignored"] += len(document.relations or ())
        mentions = [QuotedSpan([(a.start, a.end)], a.cui, a.value, place) for a in kept]
        # MedCAT's own example gives the last character as the end.
        mentions = [mended(document.text, mention, notices, [(0, 1)]) for mention in mentions]
        # `id` is a row of the trainer's database; `name` is what the team called the note.
        name = document.name if uses[document.name] == 1 else ""
        yield labelled_document(
            name, document.text, locate(document.text, mentions, notices), place
        )
