"""What readers and writers share."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.files import filled_lines, place_of, read_text, unpacked_name
from alner_tui.formats.plumbing.shares import Share
from alner_tui.text import Document, Span, Stretch, Suggestion

LONGEST_DOCUMENT = 10_000_000  # Characters.
WITHOUT_TEXT = "notes without text skipped"

Notices = Counter[str]  # What was ignored or changed, and how often: {"relations ignored": 12}.
SpansAs = Literal["labels", "suggestions"]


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
    spans_as: SpansAs | None = None  # None: as each file says.
    columns: tuple[str, ...] = ()  # A table's other columns to keep, in each document's `meta`.
    tag_names: tuple[str, ...] = ()  # What numbered tags stand for, from 0.
    skip_bad: bool = False  # Leave out a record that cannot be read, rather than stop.
    # The text and group of a note that the project has, for a file that gives only its id.
    known_note: Callable[[str], tuple[str, str] | None] = lambda _: None


@dataclass(frozen=True)
class Source:
    """One file to read. In standoff formats `path` is the text, and `labels` its annotations."""

    path: Path
    options: ReadOptions
    notices: Notices
    labels: Path | None = None
    share: Share | None = None  # What a job takes of it; None: all, and no one follows the reading.
    skipped: list[AlnerError] = field(default_factory=list)
    # Every file of the same reading. `peers[0].once` finds a fact about them all.
    peers: list[Source] = field(default_factory=list, repr=False, compare=False)
    _facts: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def stem(self) -> str:
        return unpacked_name(self.path).stem

    def at(self, line: int) -> str:
        return place_of(self.path, line, self.share)

    def text(self) -> str:
        """The file as one document's text."""
        return read_text(self.path, self.options.encoding, LONGEST_DOCUMENT)

    def label_lines(self) -> Iterator[tuple[str, str]]:
        return filled_lines(self.labels or self.path, self.options.encoding)

    @contextmanager
    def record(self) -> Iterator[None]:
        """Around the reading of one record. With `skip_bad`, a fault costs that record alone."""
        try:
            yield
        except AlnerError as error:
            if not self.options.skip_bad:
                raise
            self.skipped.append(AlnerError(error.problem, error.remedy, error.where or self.path))

    def without_text(self, where: str) -> None:
        """A record whose text is null is never a reason to stop."""
        self.notices[WITHOUT_TEXT] += 1
        if self.options.skip_bad:
            self.skipped.append(AlnerError("This note has no text.", "Check the export.", where))

    def with_columns(self, document: Document, record: Mapping[str, Any]) -> Document:
        """With those of a JSON record's fields that the user chose to keep."""
        if not self.options.columns:
            return document
        fields = {key.lower(): value for key, value in record.items()}
        kept = {n: fields[n.lower()] for n in self.options.columns if n.lower() in fields}
        return replace(document, meta={**document.meta, **kept})

    def as_suggestions(self, document: Document) -> Document:
        offered = (
            *document.suggestions,
            *(Suggestion(s, None, self.path.name) for s in document.spans),
        )
        return replace(document, spans=(), labelled=(), suggestions=offered)

    def rehearsal(self) -> Source:
        """The same file, for a reading that counts nothing."""
        return replace(self, notices=Counter(), skipped=[], share=None)

    def once[Fact](self, find: Callable[[Source], Fact]) -> Fact:
        """A fact about the whole file, found when it is first asked for."""
        if find not in self._facts:
            self._facts[find] = find(self)
        fact: Fact = self._facts[find]
        return fact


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


def own_stretches(spans: Iterable[Span]) -> tuple[Stretch, ...]:
    """For spans that were judged one by one, and say nothing of the text around them."""
    return tuple(Stretch(span.start, span.end, frozenset([span.label])) for span in spans)


def document_as_read(
    note: Document, spans: Sequence[Span], is_whole: bool, notices: Notices
) -> Document:
    """Where some of a note's labels could not be read, the others speak only for themselves."""
    notices[
        "notes with labels that could not be read, not taken as read to the end"
    ] += not is_whole
    labelled = (Stretch(0, len(note.text)),) if is_whole else own_stretches(spans)
    return replace(note, spans=tuple(spans), labelled=labelled)


def malformed(kind: str, shape: str, where: str) -> AlnerError:
    problem = f"This is not a line of {kind}, which reads: {shape}."
    return AlnerError(problem, "Check that the file is complete, and --format.", where)
