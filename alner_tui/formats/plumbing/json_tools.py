"""The formats that are JSON records. A record's keys show which tool wrote it."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from alner_tui.formats import (
    bioc,
    doccano,
    huggingface,
    jsonl,
    label_studio,
    medcat,
    omop,
    phee,
    prodigy,
    quotes,
)
from alner_tui.formats.plumbing.base import Source
from alner_tui.formats.plumbing.records import Record, is_whole_file, read_records
from alner_tui.text import Document

_Parser = Callable[[Iterable[tuple[str, Record]], Source], Iterable[Document]]


def _each(from_record: Callable[[Record, str, Source], Iterable[Document]]) -> _Parser:
    def parse(records: Iterable[tuple[str, Record]], source: Source) -> Iterator[Document]:
        for where, record in records:
            with source.record():
                for document in from_record(record, where, source):
                    yield source.with_columns(document, record)

    return parse


TOOLS: dict[str, _Parser] = {
    "jsonl": _each(jsonl.from_record),
    "quotes": _each(quotes.from_record),
    "prodigy": _each(prodigy.from_record),
    "doccano": _each(doccano.from_record),
    "label-studio": label_studio.from_records,
    "hf": huggingface.from_records,
    "medcattrainer": _each(medcat.from_record),
    "phee": _each(phee.from_record),
}
_PARSERS = {**TOOLS, "bioc": bioc.from_records, "omop": _each(omop.from_record)}


def _tool_of(record: Record) -> str:
    if prodigy.is_task(record):
        return "prodigy"
    if "spans" in record:
        return "jsonl"
    if omop.is_note(record):
        return "omop"
    if bioc.is_json(record):
        return "bioc"
    if "projects" in record:
        return "medcattrainer"
    if "context" in record and "text" not in record:
        return "phee"
    if isinstance(record.get("data"), dict) or "annotation_id" in record:
        return "label-studio"
    if any(map(label_studio.holds_regions, record.values())):
        return "label-studio"
    if "tokens" in record and not record.keys().isdisjoint(huggingface.TAG_KEYS):
        return "hf"
    if doccano.is_row(record):
        return "doccano"
    return "jsonl"


def read(source: Source) -> Iterator[Document]:
    asked = source.options.format if source.options.format in TOOLS else None

    def tool_of(pair: tuple[str, Record]) -> str:
        is_quoted = asked in (None, "jsonl") and quotes.is_row(pair[1], source)
        return "quotes" if is_quoted else asked or _tool_of(pair[1])

    if (share := source.share) and not share.is_whole and not is_whole_file(source):
        first = next(read_records(source.rehearsal()), None)
        if first and tool_of(first) in ("jsonl", "omop"):  # In others, rows depend on each other.
            share.cut_at_rows(source.options.encoding)
    for tool, records in groupby(read_records(source), tool_of):
        yield from _PARSERS[tool](records, source)
