"""PubTator: `id|t|title`, `id|a|abstract`, then a tab-separated line for each mention."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from alner_tui.errors import AlnerError, at_line
from alner_tui.formats.plumbing.base import Source, labelled_document, malformed
from alner_tui.formats.plumbing.files import read_lines
from alner_tui.formats.plumbing.offsets import QuotedSpan, locate, same_words
from alner_tui.text import Document

_ID = re.compile(r"[^\t|]*")
_TEXT = re.compile(r"[^\t|]+\|([ta])\|(.*)")
_MENTION = re.compile(r"[^\t|]+\t(\d{1,12})\t(\d{1,12})\t([^\t]*)\t([^\t]+).*")
_RELATION = re.compile(r"[^\t|]+\t[^\d\t][^\t]*\t[^\t]+\t[^\t]+.*")


def read(source: Source) -> Iterator[Document]:
    """A file without any mention is text that nobody labelled."""
    is_labelled = any(_MENTION.fullmatch(line) for _, line in source.label_lines())
    lines = (row for row in read_lines(source.path, source.options.encoding) if row[1].strip())
    for name, own in groupby(lines, lambda row: _ID.match(row[1])[0].strip()):  # type: ignore[index]
        with source.record():
            yield _document(name, own, is_labelled, source)


def _document(
    name: str, lines: Iterable[tuple[int, str]], is_labelled: bool, source: Source
) -> Document:
    texts: dict[str, str] = {}
    mentions, first = [], ""
    for number, line in lines:
        where, bare = at_line(source.path, number), line.rstrip("\r\n")
        first = first or where
        if match := _TEXT.fullmatch(bare):
            if texts.setdefault(match[1], match[2]) != match[2]:
                problem = f"The id '{name}' comes twice, with other text."
                raise AlnerError(problem, "Give each document an id of its own.", where)
        elif match := _MENTION.fullmatch(bare):
            pieces = [(int(match[1]), int(match[2]))]
            mentions.append(QuotedSpan(pieces, match[4].strip(), match[3], where))
        elif _RELATION.fullmatch(bare):
            source.notices["relations ignored"] += 1
        else:
            raise malformed("PubTator", "id|t|title, id|a|abstract or a mention", where)
        if line == bare and is_labelled and not mentions:
            remedy = "Copy it again; or, if it is complete, end its last line."
            raise AlnerError("The file seems cut short.", remedy, where)
    if "t" not in texts:
        problem = f"The id '{name}' has no title line here."
        raise AlnerError(problem, "Keep each document's lines together.", first)
    text = f"{texts['t']} {texts['a']}" if texts.get("a") else texts["t"]
    if not is_labelled or source.options.text_only:
        return Document(name, text, source=first)
    spans = locate(text, [_requoted(mention, text) for mention in mentions], source.notices)
    return labelled_document(name, text, spans, first)


def _requoted(mention: QuotedSpan, text: str) -> QuotedSpan:
    """NCBI-disease has spaces in its mentions where the text has quote marks."""
    found = text[slice(*mention.pieces[0])]
    is_same = '"' in found and same_words(found.replace('"', ""), mention.quote or "")
    return replace(mention, quote=found) if is_same else mention
