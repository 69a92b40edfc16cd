"""brat standoff, as n2c2 ships it: `note.txt` beside `note.ann`."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from unicodedata import combining, normalize

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.base import Notices, Outgoing, Source, labelled_document, malformed
from alner_tui.formats.plumbing.files import open_bytes
from alner_tui.formats.plumbing.naming import FileNames
from alner_tui.formats.plumbing.offsets import QuotedSpan, locate, quote_of, span_of
from alner_tui.formats.plumbing.output import atomic_folder
from alner_tui.text import Document, Span
from alner_tui.text.spans import attributes_of
from alner_tui.text.tokens import Offsets

_PIECE = r"\d{1,12} +\d{1,12}"
_TEXT_BOUND = re.compile(rf"T\S*\s+(\S+) +({_PIECE}(?: *; *{_PIECE})*)(?:\s(.*))?")
_ATTRIBUTE = re.compile(r"[AM]\S*\s+(\S+) +([TE]\S*)(?: +(.+))?")
_EVENT = re.compile(r"(E\S*)\s+\S+:(T\S*)")
# The note by which alner's own export says that a span's fragments are only its lines.
_WRAPPED = re.compile(rf"#\S*\tAnnotatorNotes (T\S*)\tWrapped: ({_PIECE}(?:;{_PIECE})*)")
_BREAK = re.compile(r"[\r\n]")
_IN_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_OTHER = re.compile(r"([REAMN#*])\S*\t|([REAMN#])\d+ ")
_IGNORED = {"R": "relations", "*": "relations", "E": "events", "N": "concept codes", "#": "notes"}


def read(source: Source) -> list[Document]:
    text = source.text()
    mentions: list[QuotedSpan] = []
    names, wrapped, values = [], {}, defaultdict[str, dict[str, str]](dict)
    triggers = {}
    for where, line in source.label_lines():
        if event := _EVENT.match(line.lstrip()):
            triggers[event[1]] = event[2]
        if match := _TEXT_BOUND.fullmatch(line.lstrip()):
            mentions.append(QuotedSpan(_pieces(match[2]), match[1], match[3] or "", where))
            names.append(line.split(maxsplit=1)[0])
        elif match := _ATTRIBUTE.fullmatch(line.strip()):
            values[match[2]][match[1]] = match[3] or "true"
        elif match := _WRAPPED.fullmatch(line.strip()):
            wrapped[match[1]] = _pieces(match[2])
        elif match := _OTHER.match(line.lstrip()):
            source.notices[f"{_IGNORED.get(match[0][0], 'other attributes')} ignored"] += 1
        elif mentions and _runs_on(mentions[-1], line):
            mentions[-1] = replace(mentions[-1], quote=f"{mentions[-1].quote}\n{line}")
        else:
            raise malformed("brat", "T1<tab>Type start end<tab>text", where)
    for name in [name for name in values if name in triggers]:  # An event's go to its words.
        values[triggers[name]] |= values.pop(name)
    spans = []
    for name, span in zip(names, _locate(text, mentions, source), strict=True):
        if name in wrapped and _within_lines(wrapped[name], text) == list(span.pieces):
            span = span_of(wrapped[name], span.label)
        spans.append(replace(span, attributes=attributes_of(values.pop(name, {}))))
    source.notices["attributes of no span ignored"] += len(values)
    return [labelled_document("", text, spans, str(source.labels))]


def _pieces(offsets: str) -> list[Offsets]:
    return [(int(start), int(end)) for start, end in map(str.split, offsets.split(";"))]


def _within_lines(pieces: Iterable[Offsets], text: str) -> list[Offsets]:
    """brat drops a span with a line break in it, and takes one with a fragment on each line."""
    parts = []
    for start, end in pieces:
        lines = [match.span() for match in _IN_LINE.finditer(text, start, end)]
        parts += lines if _BREAK.search(text, start, end) else [(start, end)]
    return parts


def _runs_on(mention: QuotedSpan, line: str) -> bool:
    """Some writers leave a line break in the quoted text."""
    length = sum(end - start + 1 for start, end in mention.pieces)
    return len(mention.quote or "") + len(line) < length


def _locate(text: str, mentions: list[QuotedSpan], source: Source) -> list[Span]:
    """brat counts a byte-order mark as a character, if the file had it when it was labelled."""
    try:
        return locate(text, mentions, source.notices)
    except AlnerError:
        with open_bytes(source.path) as file:
            if file.read(3) != codecs.BOM_UTF8:
                raise
    return [span.shifted(-1) for span in locate(f"\ufeff{text}", mentions, source.notices)]


class _Names:
    """Gives each name one that brat accepts, and no two the same."""

    def __init__(self, notices: Notices) -> None:
        self._notices, self.given = notices, dict[str, str]()

    def of(self, name: str) -> str:
        if name not in self.given:
            letters = "".join(c for c in normalize("NFKD", name) if not combining(c))
            bare = re.sub(r"[^A-Za-z0-9_-]", "_", letters)
            choices = (f"{bare}-{number}" if number > 1 else bare for number in count(1))
            self.given[name] = next(c for c in choices if c not in self.given.values())
        self._notices["names written as brat allows, with _ for other signs"] += (
            self.given[name] != name
        )
        return self.given[name]


def _offsets(pieces: Iterable[Offsets]) -> str:
    return ";".join(f"{start} {end}" for start, end in pieces)


class _Writer:
    """Writes each document's lines, and gathers what the settings must declare."""

    def __init__(self, notices: Notices) -> None:
        self.notices, self.types, self.words = notices, _Names(notices), _Names(notices)
        self.values = defaultdict[str, set[str]](set)

    def lines(self, document: Document) -> Iterator[str]:
        attributes = count(1)
        for number, span in enumerate(document.spans, 1):
            pieces = _within_lines(span.pieces, document.text)
            quote = re.sub(r"[^\S\xa0]", " ", quote_of(span_of(pieces, ""), document.text))
            yield f"T{number}\t{self.types.of(span.label)} {_offsets(pieces)}\t{quote}\n"
            if pieces != list(span.pieces):
                yield f"#{number}\tAnnotatorNotes T{number}\tWrapped: {_offsets(span.pieces)}\n"
            self.notices["spans written without their suspected drugs"] += bool(span.drugs)
            for name, value in span.attributes:
                key, shown = self.words.of(name), "" if value is True else self.words.of(value)
                self.values[key].add(shown)
                yield f"A{next(attributes)}\t{key} T{number} {shown}".rstrip() + "\n"

    def settings(self) -> Iterator[str]:
        yield from ("[entities]", *sorted(self.types.given.values()), "[relations]", "[events]")
        yield "[attributes]"
        for name, values in sorted(self.values.items()):
            choices = "|".join(sorted(values - {""}))
            yield f"{name}\tArg:<ENTITY>" + f", Value:{choices}" * bool(choices)


def write(records: Iterable[Outgoing], path: Path, notices: Notices) -> None:
    names, writer = FileNames(notices), _Writer(notices)
    with atomic_folder(path) as folder:
        for document, _ in records:
            notices["records written without their group"] += document.group is not None
            name = names.of(document.id)
            (folder / f"{name}.txt").write_bytes(document.text.encode())
            (folder / f"{name}.ann").write_bytes("".join(writer.lines(document)).encode())
        (folder / "annotation.conf").write_bytes("\n".join([*writer.settings(), ""]).encode())
