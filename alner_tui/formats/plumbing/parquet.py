"""Parquet files, read and written in constant memory. pyarrow is slow to import, so it waits."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import batched
from pathlib import Path
from typing import Any, BinaryIO

from alner_tui.formats.plumbing.shares import Share

Columns = Mapping[str, str]  # Each name with its type: one of Arrow's, or `list` for strings.

_ROWS_READ = 256
_ROWS_A_GROUP = 20_000


def rows(path: Path, share: Share | None = None) -> Iterator[tuple[int, Sequence[object]]]:
    """The names as row 0, and then the rows. A share opens only the row groups that it needs."""
    from pyarrow.parquet import ParquetFile

    # By default, a whole row group is read at once, and that can be the whole file.
    with ParquetFile(path, buffer_size=1 << 16, pre_buffer=False) as file:
        yield 0, file.schema_arrow.names
        wanted = range(total := file.metadata.num_rows)
        if share:
            share.is_cut = True
            wanted = range(total * share.start // share.size, total * share.end // share.size)
        for first, batch in _batches(file, wanted):
            columns = (column.to_pylist() for column in batch.columns)
            for index, row in enumerate(zip(*columns, strict=True), first):
                if share:
                    share.done = (index + 1 - wanted.start) / len(wanted)
                yield index + 1, row


def _batches(file: Any, wanted: range) -> Iterator[tuple[int, Any]]:
    """The wanted rows, each batch after the index of its first."""
    end = 0
    for group in range(file.num_row_groups):
        place, end = end, end + file.metadata.row_group(group).num_rows
        if end <= wanted.start:
            continue
        for batch in file.iter_batches(_ROWS_READ, [group], use_threads=False):
            if place >= wanted.stop:
                return
            first = max(wanted.start - place, 0)
            yield place + first, batch[first : wanted.stop - place]
            place += len(batch)


def schema_of(columns: Columns) -> Any:
    import pyarrow

    strings = pyarrow.list_(pyarrow.string())
    return pyarrow.schema(
        (name, strings if kind == "list" else pyarrow.type_for_alias(kind))
        for name, kind in columns.items()
    )


def batch_of(columns: Columns, values: Sequence[Sequence[object]]) -> Any:
    """Rows as an Arrow record batch."""
    import pyarrow

    by_column = list(zip(*values, strict=True)) or [()] * len(columns)
    return pyarrow.record_batch(by_column, schema_of(columns))


def write(file: BinaryIO, columns: Columns, values: Iterable[Sequence[object]]) -> None:
    from pyarrow.parquet import ParquetWriter

    with ParquetWriter(file, schema_of(columns)) as writer:
        for group in batched(values, _ROWS_A_GROUP, strict=False):
            writer.write_batch(batch_of(columns, group))
