"""Documents out, in any format that alner writes."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from alner_tui.formats import brat, jsonl
from alner_tui.formats.base import Notes
from alner_tui.formats.output import atomic_file
from alner_tui.formats.records import Record, as_line
from alner_tui.text import Document

NATIVE = "jsonl"  # The one format that can say which parts of a document were labelled.

Writer = Callable[[Iterable[Document], Path, Notes], None]


def _as_lines(to_record: Callable[[Document, Notes], Record]) -> Writer:
    def write(documents: Iterable[Document], path: Path, notes: Notes) -> None:
        with atomic_file(path) as file:
            file.writelines(as_line(to_record(document, notes)) for document in documents)

    return write


WRITERS: dict[str, Writer] = {
    NATIVE: _as_lines(lambda document, _: jsonl.to_record(document)),
    "brat": brat.write,
}
_NO_GROUPS = ("brat",)


def write_documents(documents: Iterable[Document], name: str, path: Path, notes: Notes) -> int:
    """Write them all or none, and return how many."""
    count = 0

    def admitted() -> Iterator[Document]:
        nonlocal count
        for document in documents:
            if name != NATIVE and not document.is_fully_labelled:
                raise ValueError(f"{name} cannot say that text is unlabelled")
            if name in _NO_GROUPS and document.group:
                notes[f"records without their group, which {name} cannot hold"] += 1
            count += 1
            yield document

    WRITERS[name](admitted(), path, notes)
    return count
