"""What the readers of terms share."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from alner_tui.errors import AlnerError, at_line, unknown
from alner_tui.formats.plumbing.base import Notices, malformed
from alner_tui.formats.plumbing.files import read_lines, unpacked_name
from alner_tui.lexicon.concepts import Concept

SEMANTIC_TAG = re.compile(r" \(([^()]+)\)$")  # SNOMED CT's, as in `Nausea (finding)`.

Term = tuple[str, Concept | None]


@dataclass(frozen=True)
class TermSource:
    """A file of terms, and which of them to take."""

    path: Path
    encoding: str | None = None
    columns: tuple[str, ...] = ()
    subtrees: tuple[str, ...] = ()
    semantic_types: tuple[str, ...] = ()
    language: str = "ENG"
    domains: tuple[str, ...] = ()
    notices: Notices = field(default_factory=Notices)

    def rows(self, kind: str, separator: str, shape: str, width: int) -> Iterator[list[str]]:
        """These formats have a fixed number of fields, and no quoting."""
        for number, line in read_lines(self.path, self.encoding):
            if len(row := line.rstrip("\r\n").split(separator)) == width:
                yield row
            elif line.strip():
                raise malformed(kind, shape, at_line(self.path, number))

    def beside(self, pattern: str) -> TermSource | None:
        found = (
            path
            for path in sorted(self.path.parent.iterdir())
            if re.fullmatch(pattern, unpacked_name(path).name, re.IGNORECASE)
        )
        return next((TermSource(path, self.encoding) for path in found), None)


def chosen(kind: str, asked: Collection[str], known: Mapping[str, str], path: Path) -> set[str]:
    """What the user's names stand for. A list such as `T047,T184` is split, unless it is a name."""
    keys = {name.casefold(): value for name, value in known.items()}
    found = set()
    for given in asked:
        for name in map(str.strip, [given] if given.casefold() in keys else given.split(",")):
            if name.casefold() in keys:
                found.add(keys[name.casefold()])
            elif kind != "term":
                raise unknown(kind, name, sorted(known), path)
            else:  # An ontology has too many to list.
                raise AlnerError(f"There is no term '{name}'.", "Give its id or its name.", path)
    return found
