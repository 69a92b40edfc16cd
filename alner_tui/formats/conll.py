"""CoNLL: a token and its tag on each line, and a blank line after each sentence.

Tokens alone lose the text, so alner writes what restores it on the `-DOCSTART-` line, which
other readers skip.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice, pairwise
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

from alner_tui.errors import AlnerError, at_line
from alner_tui.formats.plumbing.base import Notices, Outgoing, Source, labelled_document, malformed
from alner_tui.formats.plumbing.files import read_lines
from alner_tui.formats.plumbing.naming import made_up_id
from alner_tui.formats.plumbing.output import atomic_file
from alner_tui.formats.plumbing.tag_columns import cells_of, find_columns, is_range
from alner_tui.formats.plumbing.tags import TAG, joined, spans_of, tagged_sentences, without_spaces
from alner_tui.text import Document, Span
from alner_tui.text.tokens import Offsets

_DOCSTART = "-DOCSTART-"
_COMMENT = re.compile(r"#+ *[\w. ]+ ?[=:] ")
_COLUMNS = re.compile(r"#\sglobal\.columns\s*=(.*?)\bFORM\b")  # CoNLL-U Plus names them.
TITLE_LINES = 5  # A title or a header may come before the first token.


@dataclass
class _Sentence:
    where: str
    document: int  # How many -DOCSTART- lines came before.
    facts: dict[str, str]  # From the last of them.
    words: list[str] = field(default_factory=list, repr=False)
    tags: list[list[str]] = field(default_factory=list)  # For each word, one for each level.


def _spans(tokens: list[Offsets], tags: Iterable[list[str]]) -> list[Span]:
    return [span for level in zip(*tags, strict=True) for span in spans_of(tokens, level)]


def _opens_document(line: str) -> bool:
    return line.startswith((_DOCSTART, "# newdoc"))


def read(source: Source) -> Iterator[Document]:
    """Each sentence is a record, grouped by -DOCSTART-; a document that alner wrote stays whole."""
    # Label Studio writes one -DOCSTART- above a whole file, which says nothing of its documents.
    lines = (line for _, line in source.label_lines() if line[0] != "#" or _opens_document(line))
    has_documents = any(map(_opens_document, islice(lines, 1, None)))
    for _, sentences in groupby(_sentences(source), lambda sentence: sentence.document):
        group = None
        for sentence in sentences:
            if "gaps" in sentence.facts:
                yield _restored([sentence, *sentences])  # noqa: B031
                break
            text, tokens = joined(sentence.words)
            group = group or (made_up_id(source.stem, text) if has_documents else None)
            yield labelled_document("", text, _spans(tokens, sentence.tags), sentence.where, group)


def _sentences(source: Source) -> Iterator[_Sentence]:
    sentence, document, facts = None, 0, dict[str, str]()
    types: set[str] = set()
    lines = (line.strip(" \t") for _, line in source.label_lines())
    word, places = find_columns(x for x in lines if not (_opens_document(x) or _COMMENT.match(x)))
    for number, line in read_lines(source.path, source.options.encoding):
        if named := _COLUMNS.match(line):
            word = len(named[1].split())
        bare = line.strip(" \t\r\n")
        columns = cells_of(bare)
        tags = [columns[at] for at in places if len(columns) + at > word]
        is_tagged = len(tags) == len(places) and all(map(TAG.fullmatch, tags))
        if not bare or _opens_document(bare):
            if sentence:
                yield sentence
            sentence = None
            if bare:
                document, facts = document + 1, dict(parse_qsl("&".join(bare.split()), True))
        elif word and is_range(columns[0]) and not is_tagged:
            continue
        elif is_tagged and not _COMMENT.match(bare):
            label = tags[0][2:]
            if label and label not in types and line[-1] not in "\r\n":
                _check_whole(label, types, at_line(source.path, number))
            types.add(label)
            sentence = sentence or _Sentence(at_line(source.path, number), document, facts)
            sentence.words.append(columns[word])
            sentence.tags.append(tags)
        elif not types and number <= TITLE_LINES and bare[0] != "#":
            source.notices["lines above the first tagged token skipped"] += 1
        elif sentence or bare[0] != "#":
            shape = "a token, then a tag such as O or B-Drug"
            raise malformed("CoNLL", shape, at_line(source.path, number))
    if sentence:
        yield sentence


def _check_whole(label: str, types: set[str], where: str) -> None:
    if any(name.startswith(label) for name in types):
        remedy = "Copy it again; or, if it is complete, end its last line."
        raise AlnerError("The file seems cut short inside its last tag.", remedy, where)


def _restored(sentences: list[_Sentence]) -> Document:
    facts, where = sentences[0].facts, sentences[0].where
    words = [word for sentence in sentences for word in sentence.words]
    gaps = facts["gaps"].split(".")
    if len(gaps) != len(words) + 1:
        raise AlnerError(
            f"This document was written with {len(gaps) - 1} tokens, and has {len(words)}.",
            "Check that the file is complete; after editing tokens, delete `gaps=...` above.",
            where,
        )
    text, tokens = joined(words, gaps)
    spans = _spans(tokens, (tag for sentence in sentences for tag in sentence.tags))
    return labelled_document(facts.get("id", ""), text, spans, where, facts.get("doc") or None)


def write(records: Iterable[Outgoing], path: Path, notices: Notices) -> None:
    with atomic_file(path) as file:
        for record in records:
            text, sentences = record.document.text, tagged_sentences(record, notices)
            tokens = [(0, 0), *(t for s in sentences for t in s.tokens), (len(text), len(text))]
            gaps = ".".join(text[end:start] for (_, end), (start, _) in pairwise(tokens))
            facts = {"id": record.document.id, "doc": record.document.group or "", "gaps": gaps}
            file.write(f"{_DOCSTART}\t{urlencode(facts)}\tO\n\n")
            for sentence in sentences:
                for (start, end), tag in zip(sentence.tokens, sentence.tags, strict=True):
                    file.write(f"{text[start:end]}\t{without_spaces(tag, notices)}\n")
                file.write("\n")
