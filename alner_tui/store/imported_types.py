"""Matching the types that an import's documents name with the project's."""

from dataclasses import replace

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.base import Notices
from alner_tui.store.project import Project
from alner_tui.store.types import TypeTable, add_type
from alner_tui.text import Document, Span


class ImportedTypes:
    """The project's types, with those that the import has added so far."""

    def __init__(self, project: Project, importing: int, notices: Notices) -> None:
        self._db, self._importing, self._notices = project.db, importing, notices
        self._are_declared = bool(project.fact("declared_types"))
        self.table = TypeTable(self._db, importing)

    def admitted(self, document: Document) -> Document:
        """The document in the project's spelling. A type that is new is added."""
        offered = (name for stretch in document.labelled for name in sorted(stretch.types or ()))
        labelled = (*(span.label for span in document.spans), *offered)
        names = (*labelled, *(suggestion.span.label for suggestion in document.suggestions))
        spellings = {n: self._admit(n, n in labelled) for n in names if n not in self.table}
        if all(name == known for name, known in spellings.items()):
            return document

        def known(name: str) -> str:
            return spellings.get(name, name)

        def respelled(span: Span) -> Span:
            return replace(span, label=known(span.label))

        return replace(
            document,
            spans=tuple(sorted(set(map(respelled, document.spans)))),
            labelled=tuple(
                replace(s, types=s.types and frozenset(map(known, s.types)))
                for s in document.labelled
            ),
            suggestions=tuple(replace(s, span=respelled(s.span)) for s in document.suggestions),
        )

    def _admit(self, name: str, is_labelled: bool) -> str:
        """A type that differs from one of the project's only in letter case is that type."""
        for known in self.table.names:
            if known.casefold() == name.casefold():
                self._notices[f"labels of the type {name} taken as {known}"] += 1
                return known
        if self._are_declared or name in self.table.removed:
            raise AlnerError(
                f"The type '{name}' is not among the project's: {', '.join(self.table.names)}.",
                "Add it with `alner types add`, or use --map or --drop.",
            )
        add_type(self._db, name, self._importing, is_labelled)
        self.table = TypeTable(self._db, self._importing)
        return name
