"""The formats that are tables. A table's columns show whether it holds notes, spans or words."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from alner_tui.errors import at_line
from alner_tui.formats import huggingface, label_studio, span_table, warehouse, word_table
from alner_tui.formats.plumbing.base import Source
from alner_tui.formats.plumbing.files import suffix_of
from alner_tui.formats.plumbing.records import Record
from alner_tui.formats.plumbing.tables import Table, read_table
from alner_tui.text import Document


def _open(source: Source) -> Table:
    asked = source.options.text_column
    usual = (*warehouse.NAMES["text"].split(), *word_table.WORDS, *span_table.STARTS)
    wanted = [asked] if asked else [*usual, "annotation_id"]
    return read_table(source.path, wanted, source.options.encoding)


def read(source: Source) -> Iterable[Document]:
    if suffix_of(source.path) == ".parquet" and (found := huggingface.from_parquet(source)):
        return found
    table = _open(source)
    if span_table.fits(table, source):
        return span_table.read(table, source)
    if table.column("annotation_id") is not None and table.column("annotator") is not None:
        return label_studio.from_records(_tasks(table, source), source)
    if word_table.fits(table):
        return word_table.read(table, source)
    return warehouse.read(table, source)


def _tasks(table: Table, source: Source) -> Iterator[tuple[str, Record]]:
    for number, cells in table.rows:
        with source.record():
            where = at_line(table.path, number)
            yield where, label_studio.from_cells(dict(zip(table.header, cells, strict=True)), where)


class SpansApart:
    """The tables of spans that hold no text, and so label the notes of the other files."""

    def __init__(self, sources: list[Source], are_several: bool) -> None:
        self.others: list[Source] = []
        self._notes: dict[str, list[tuple[Source, span_table.Note]]] = {}
        for source in sources:
            table = _open(source) if are_several and source.options.format == "table" else None
            if table is None or not span_table.lacks_text(table, source):
                self.others.append(source)
            elif not source.options.text_only:
                for name, notes in span_table.notes_in(table, source).items():
                    own = self._notes.setdefault(name.removesuffix(".txt"), [])
                    own += ((source, note) for note in notes)

    def on(self, document: Document) -> Iterator[Document]:
        """A note that has no row stays unlabelled."""
        own = self._notes.pop(document.id.removesuffix(".txt"), [])
        if not own:
            yield document
        for source, note in own:
            with source.record():
                group = document.group or note.document.group
                yield note.on(replace(document, group=group), source)

    def check_all_used(self) -> None:
        for (source, note), *_ in self._notes.values():
            with source.record():
                raise span_table.without_note(note)
