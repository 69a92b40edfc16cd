"""brat standoff, as n2c2 ships it: `note.txt` beside `note.ann`."""

import codecs
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.base import Notices, Outgoing, Source, labelled_document, malformed
from alner_tui.formats.plumbing.files import open_bytes
from alner_tui.formats.plumbing.naming import FileNames
from alner_tui.formats.plumbing.offsets import QuotedSpan, locate, quote_of
from alner_tui.formats.plumbing.output import atomic_folder
from alner_tui.formats.plumbing.tags import without_spaces
from alner_tui.text import Document, Span

_PIECE = r"\d{1,12} +\d{1,12}"
_TEXT_BOUND = re.compile(rf"T\S*\s+(\S+) +({_PIECE}(?: *; *{_PIECE})*)(?:\s(.*))?")
_OTHER = re.compile(r"([REAMN#*])\S*\t|([REAMN#])\d+ ")
_IGNORED = {"R": "relations", "*": "relations", "E": "events", "N": "concept codes", "#": "notes"}


def read(source: Source) -> list[Document]:
    text = source.text()
    mentions: list[QuotedSpan] = []
    for where, line in source.label_lines():
        if match := _TEXT_BOUND.fullmatch(line.lstrip()):
            pieces = [(int(a), int(b)) for a, b in map(str.split, match[2].split(";"))]
            mentions.append(QuotedSpan(pieces, match[1], match[3] or "", where))
        elif match := _OTHER.match(line.lstrip()):
            source.notices[f"{_IGNORED.get(match[0][0], 'attributes')} ignored"] += 1
        elif mentions and _runs_on(mentions[-1], line):
            mentions[-1] = replace(mentions[-1], quote=f"{mentions[-1].quote}\n{line}")
        else:
            raise malformed("brat", "T1<tab>Type start end<tab>text", where)
    return [labelled_document("", text, _locate(text, mentions, source), str(source.labels))]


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


def write(records: Iterable[Outgoing], path: Path, notices: Notices) -> None:
    names, types = FileNames(notices), set()
    with atomic_folder(path) as folder:
        for document, _ in records:
            notices["records written without their group"] += document.group is not None
            name, lines = names.of(document.id), []
            for number, span in enumerate(document.spans, 1):
                label = without_spaces(span.label, notices)
                types.add(label)
                offsets = ";".join(f"{start} {end}" for start, end in span.pieces)
                quote = re.sub(r"[^\S\xa0]", " ", quote_of(span, document.text))
                lines.append(f"T{number}\t{label} {offsets}\t{quote}\n")
            (folder / f"{name}.txt").write_bytes(document.text.encode())
            (folder / f"{name}.ann").write_bytes("".join(lines).encode())
        sections = ["[entities]", *sorted(types), "[relations]", "[events]", "[attributes]", ""]
        (folder / "annotation.conf").write_bytes("\n".join(sections).encode())
