"""Hugging Face token classification: `{"tokens", "ner_tags"}`, one sentence a line.

alner adds `id`, `doc`, `part` and `text`, from which a document is put together again.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from pydantic import AliasChoices, BaseModel, Field

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.base import Notices, Outgoing, Source, labelled_document
from alner_tui.formats.plumbing.records import Id, Record, identity, shaped
from alner_tui.formats.plumbing.tags import TAG, joined, spans_of, tagged_sentences
from alner_tui.text import Document, Span
from alner_tui.text.tokens import Offsets


class _Row(BaseModel):
    id: Id = ""
    doc: Id = ""
    part: int | None = None
    text: str | None = None
    tokens: list[str]
    tags: list[str | int] = Field(validation_alias=AliasChoices("ner_tags", "tags", "labels"))


def from_records(records: Iterable[tuple[str, Record]], source: Source) -> Iterator[Document]:
    parts: list[tuple[str, _Row]] = []
    for where, record in records:
        row = shaped(_Row, record, where)
        if parts and not (row.id == parts[0][1].id and row.part == len(parts)):
            yield _document(parts, source)
            parts = []
        parts.append((where, row))
    if parts:
        yield _document(parts, source)


def _document(parts: list[tuple[str, _Row]], source: Source) -> Document:
    texts, length = [], 0
    spans: list[Span] = []
    for where, row in parts:
        text, tokens = _aligned(row) or joined(row.tokens)
        if not source.options.text_only:
            spans += (span.shifted(length) for span in spans_of(tokens, _tags(row, where)))
        texts.append(text)
        length += len(text)
    where, first = parts[0]
    # A row's number, which is the usual `id`, starts again in every file.
    name, group = (
        ("", first.doc) if first.part is None and first.id.isdigit() else (first.id, first.doc)
    )
    if first.part:  # Rows were shuffled or filtered, so this is not the document's start.
        name, group = "", first.doc or first.id
    return labelled_document(name, "".join(texts), spans, where, group or None)


def _tags(row: _Row, where: str) -> list[str]:
    tags = [tag for tag in row.tags if isinstance(tag, str) and tag != "0" and TAG.fullmatch(tag)]
    if len(tags) != len(row.tags):
        remedy = "Give tags by name, such as O or B-Drug; numbers do not say their types."
        raise AlnerError("A tag cannot be read.", remedy, where)
    if len(tags) != len(row.tokens):
        problem = f"There are {len(row.tokens)} tokens and {len(tags)} tags."
        raise AlnerError(problem, "Give one tag for each token.", where)
    return tags


def _aligned(row: _Row) -> tuple[str, list[Offsets]] | None:
    """The tokens in the row's own text, if it holds them and white space alone."""
    if row.text is None or "".join(row.text.split()) != "".join(row.tokens):
        return None
    tokens, end = [], 0
    for word in row.tokens:
        if (start := row.text.find(word, end)) < 0:
            return None
        tokens.append((start, end := start + len(word)))
    return row.text, tokens


def to_records(record: Outgoing, notices: Notices) -> Iterator[Record]:
    text, sentences = record.document.text, tagged_sentences(record, notices)
    cuts = [0, *(sentence.tokens[0][0] for sentence in sentences[1:]), len(text)]
    for part, (sentence, (start, end)) in enumerate(zip(sentences, pairwise(cuts), strict=False)):
        yield {
            # Every row has every column, as `datasets` takes the schema from the first rows.
            "doc": "",
            **identity(record.document),
            "part": part,
            "text": text[start:end],
            "tokens": [text[a:b] for a, b in sentence.tokens],
            "ner_tags": sentence.tags,
        }
