"""What readers and writers share."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.files import filled_lines, read_text, unpacked_name
from alner_tui.text import Document, Span, Stretch

LONGEST_DOCUMENT = 10_000_000  # Characters.

Notices = Counter[str]  # What was ignored or changed, and how often: {"relations ignored": 12}.


@dataclass(frozen=True)
class ReadOptions:
    """The user's choices for reading files: format, encoding, columns and entity types."""

    format: str | None = None  # None: recognised from each file.
    encoding: str | None = None
    text_only: bool = False
    mapping: Mapping[str, str] = field(
        default_factory=dict
    )  # Old type, or * for any other, to new.
    drop: frozenset[str] = frozenset()
    covers: frozenset[str] | None = None  # The types that the files were labelled for; None: all.
    text_column: str | None = None
    id_column: str | None = None
    patient_column: str | None = None
    line_column: str | None = None
    join: str | None = None  # Between the rows of a note; None: as the rows suggest.
    sample: int | None = None  # Groups to draw.
    seed: int = 0


@dataclass(frozen=True)
class Source:
    """One file to read. In standoff formats `path` is the text, and `labels` its annotations."""

    path: Path
    options: ReadOptions
    notices: Notices
    labels: Path | None = None

    @property
    def stem(self) -> str:
        return unpacked_name(self.path).stem

    def text(self) -> str:
        """The file as one document's text."""
        return read_text(self.path, self.options.encoding, LONGEST_DOCUMENT)

    def label_lines(self) -> Iterator[tuple[str, str]]:
        return filled_lines(self.labels or self.path, self.options.encoding)


class Outgoing(NamedTuple):
    """A document to write, with the offsets at which its sentences start."""

    document: Document
    sentence_starts: Sequence[int] = ()


# A reader leaves `id` empty where the file has none; `naming` then gives one.
Reader = Callable[[Source], Iterable[Document]]


def labelled_document(
    name: str, text: str, spans: Iterable[Span], where: str, group: str | None = None
) -> Document:
    """A document that was read from end to end."""
    return Document(name, text, tuple(spans), (Stretch(0, len(text)),), group, where)


def malformed(kind: str, shape: str, where: str) -> AlnerError:
    problem = f"This is not a line of {kind}, which reads: {shape}."
    return AlnerError(problem, "Check that the file is complete, and --format.", where)
