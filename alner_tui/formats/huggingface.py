"""Hugging Face token classification: `{"tokens", "ner_tags"}`, one sentence a line.

alner adds `id`, `doc`, `part` and `text`, from which a document is put together again.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from pydantic import AliasChoices, BaseModel, Field

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.base import Notices, Outgoing, Source, labelled_document
from alner_tui.formats.plumbing.records import Id, Record, identity, shaped
from alner_tui.formats.plumbing.tables import damaged
from alner_tui.formats.plumbing.tags import TAG, joined, spans_of, tagged_sentences
from alner_tui.text import Document, Span
from alner_tui.text.tokens import Offsets

TAG_KEYS = ("ner_tags", "tags", "labels")


class _Row(BaseModel):
    id: Id = ""
    doc: Id = ""
    part: int | None = None
    text: str | None = None
    tokens: list[str]
    tags: list[str | int] = Field(validation_alias=AliasChoices(*TAG_KEYS))


def from_records(
    records: Iterable[tuple[str, Record]], source: Source, names: Sequence[str] = ()
) -> Iterator[Document]:
    """`names` are what the file says that its numbered tags stand for."""
    for parts in _parts(records, source):
        with source.record():
            yield _document(parts, source, source.options.tag_names or names)


def _parts(
    records: Iterable[tuple[str, Record]], source: Source
) -> Iterator[list[tuple[str, _Row]]]:
    parts: list[tuple[str, _Row]] = []
    for where, record in records:
        with source.record():
            row = shaped(_Row, record, where)
            if parts and not (row.id == parts[0][1].id and row.part == len(parts)):
                yield parts
                parts = []
            parts.append((where, row))
    if parts:
        yield parts


def from_parquet(source: Source) -> Iterator[Document] | None:
    """None if the file holds no lists of tokens and tags."""
    import pyarrow
    from pyarrow.parquet import ParquetFile, read_schema

    def records() -> Iterator[tuple[str, Record]]:
        try:
            with ParquetFile(source.path) as file:
                rows = (row for batch in file.iter_batches(256) for row in batch.to_pylist())
                yield from ((f"{source.path}, row {n}", row) for n, row in enumerate(rows, 1))
        except pyarrow.ArrowException, UnicodeError, OSError:
            raise damaged(source.path, "Parquet file") from None

    try:
        schema = read_schema(source.path)
    except pyarrow.ArrowException:
        return None
    lists = [field.name for field in schema if pyarrow.types.is_nested(field.type)]
    key = next((key for key in TAG_KEYS if key in lists), None)
    if "tokens" not in lists or key is None:
        return None
    names = []
    with suppress(KeyError, TypeError, ValueError):
        tags = json.loads(schema.metadata[b"huggingface"])["info"]["features"][key]
        names = list(map(str, (tags[0] if isinstance(tags, list) else tags["feature"])["names"]))
    return from_records(records(), source, names)


def _document(parts: list[tuple[str, _Row]], source: Source, names: Sequence[str]) -> Document:
    texts, length = [], 0
    spans: list[Span] = []
    for where, row in parts:
        text, tokens = _aligned(row) or joined(row.tokens)
        if not source.options.text_only:
            spans += (span.shifted(length) for span in spans_of(tokens, _tags(row, names, where)))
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


def _tags(row: _Row, names: Sequence[str], where: str) -> list[str]:
    numbered = {str(number): name for number, name in enumerate(names)}
    named = (numbered.get(str(tag), str(tag)) for tag in row.tags)
    tags = [tag for tag in named if tag != "0" and TAG.fullmatch(tag)]
    if len(tags) != len(row.tags):
        remedy = "Give tags by name, or name every number in order: --tag-names O,B-Drug,I-Drug."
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
