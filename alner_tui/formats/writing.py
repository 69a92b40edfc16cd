"""Documents out, in any format that alner writes."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from alner_tui.formats import (
    brat,
    conll,
    doccano,
    huggingface,
    jsonl,
    label_studio,
    prodigy,
    span_table,
)
from alner_tui.formats.plumbing.base import Notices, Outgoing
from alner_tui.formats.plumbing.output import atomic_file
from alner_tui.formats.plumbing.records import Record, as_line

NATIVE = "jsonl"  # The one format that can say which parts of a document were labelled.

Writer = Callable[[Iterable[Outgoing], Path, Notices], None]


def _as_lines(to_records: Callable[[Outgoing, Notices], Iterable[Record]]) -> Writer:
    def write(records: Iterable[Outgoing], path: Path, notices: Notices) -> None:
        with atomic_file(path) as file:
            for record in records:
                file.writelines(map(as_line, to_records(record, notices)))

    return write


WRITERS: dict[str, Writer] = {
    NATIVE: _as_lines(lambda record, _: [jsonl.to_record(record.document)]),
    "brat": brat.write,
    "conll": conll.write,
    "prodigy": _as_lines(prodigy.to_records),
    "doccano": _as_lines(doccano.to_records),
    "label-studio": label_studio.write,
    "hf": _as_lines(huggingface.to_records),
    "csv": span_table.write,
}


def write_documents(records: Iterable[Outgoing], name: str, path: Path, notices: Notices) -> int:
    """Write them all or none, and return how many."""
    count = 0

    def admitted() -> Iterator[Outgoing]:
        nonlocal count
        for record in records:
            if name != NATIVE and not record.document.is_fully_labelled:
                raise ValueError(f"{name} cannot say that text is unlabelled")
            count += 1
            yield record

    WRITERS[name](admitted(), path, notices)
    return count
