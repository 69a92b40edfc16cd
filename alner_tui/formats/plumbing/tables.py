"""Tables as people save them: CSV with any usual separator, Excel and Parquet."""

import csv
import re
import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing import parquet
from alner_tui.formats.plumbing.files import (
    LONGEST_LINE,
    check_unpacked_size,
    place_of,
    record_lines,
    suffix_of,
)
from alner_tui.formats.plumbing.quoting import is_unquoted
from alner_tui.formats.plumbing.shares import Share

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
TABLES = (".csv", ".tsv", ".psv", ".parquet", *WORKBOOKS)
_SEPARATORS = ",\t;|"
_TOP = 30  # Rows in which the header is looked for.

Row = tuple[int, list[str]]  # The line or row number, and the cells.


def column_key(name: str) -> str:
    """`Note Text`, `note_text` and `NOTETEXT` name one column."""
    return re.sub(r"[\W_]+", "", name.casefold())


@dataclass
class Table:
    """A tabular file that is open for reading: its header, and an iterator over its rows."""

    path: Path
    header: list[str] = field(repr=False)
    rows: Iterator[Row]  # Below the header and not blank, each as wide as the header.
    is_named: bool  # Whether the header holds a wanted name; if not, it may be a row of data.
    other_sheets: int = 0  # With another header, and so not read.
    parts: list[tuple[_View, int]] = field(default_factory=list, repr=False)  # With header rows.

    def take(self, share: Share) -> None:
        """Start again, with a job's own rows alone where the rest can be passed over."""
        (view, first), *_ = self.parts
        if isinstance(view, list):
            return
        if isinstance(view, _Separated) and first == 1 and not view.is_spaced:
            share.cut_at_rows(view.encoding, view.separator if view.is_quoted else None)
        first = 0 if share.is_cut and share.start else first
        below = (row for row in _filled(replace(view, share=share)) if row[0] > first)
        self.rows = _evened(self.path, below, self.header, False, share)

    def top(self) -> list[list[str]]:
        """The cells of the first few rows, which stay among the rows."""
        rows = list(islice(self.rows, 5))
        self.rows = chain(rows, self.rows)
        return [cells for _, cells in rows]

    def column(self, *names: str) -> int | None:
        """The column with the first of these names that the header has."""
        keys = [column_key(cell) for cell in self.header]
        for name in names:
            if keys.count(column_key(name)) > 1:
                raise AlnerError(f"Two columns are named '{name}'.", "Rename one.", self.path)
            if column_key(name) in keys:
                return keys.index(column_key(name))
        return None


def read_table(
    path: Path, wanted: Collection[str], encoding: str | None = None, ragged: bool = False
) -> Table:
    """The header is the first row with one of the `wanted` names; titles above it are skipped.

    Failing that, it is the first row of full width. `ragged` lets rows stop short.
    """
    keys = {column_key(name) for name in wanted}
    views = [(view, list(_top(view))) for view in _views(path, encoding)]
    found = [(_find_header(top, keys), view) for view, top in views if top]
    if not found:
        next(_filled(views[0][0]), None)  # Raises what kept it from being read.
        raise AlnerError("This table is empty.", "Check that it is the right file.", path)
    ((is_named, _), (first, header)), best = max(found, key=lambda pair: pair[0][0])
    # An export that fills a sheet goes on in the next, under the same header.
    parts = [(view, row[0]) for (_, row), view in found if row[1] == header]
    other_sheets = len(found) - len(parts)
    if isinstance(best, _Separated):
        if best.separator in "\t|" and len(header) > 1:
            lines = (line for number, line in record_lines(path, encoding) if number >= first)
            best = replace(best, is_quoted=not is_unquoted(lines, best.separator, len(header)))
        parts, other_sheets = [(replace(best, is_spaced=_is_spaced(best, header)), first)], 0
    below = (row for view, number in parts for row in _filled(view) if row[0] > number)
    return Table(path, header, _evened(path, below, header, ragged), is_named, other_sheets, parts)


def _find_header(top: list[Row], keys: set[str]) -> tuple[tuple[bool, int], Row]:
    def width(row: Row) -> int:
        return sum(bool(cell.strip()) for cell in row[1])

    named = [row for row in top if any(column_key(cell[:99]) in keys for cell in row[1])]
    # A title such as `Notes` stands alone in its row.
    header = next((row for row in named if width(row) > 1), None) or max(named or top, key=width)
    return (bool(named), width(header)), header


def _is_spaced(view: _Separated, header: list[str]) -> bool:
    """Whether a space follows each separator, as in a table that was typed."""
    rows = [cells for _, cells in _top(view) if len(cells) >= len(header) > 1]
    return bool(rows) and all(cells[1][:1] == " " != cells[0][:1] for cells in rows)


def _evened(
    path: Path, rows: Iterator[Row], header: list[str], ragged: bool, share: Share | None = None
) -> Iterator[Row]:
    width = len(header)
    needed = 0 if ragged else max(n for n, cell in enumerate(header, 1) if cell.strip())
    for number, cells in rows:
        if len(cells) < needed or "".join(cells[width:]).strip():
            raise AlnerError(
                f"This row has {len(cells)} cells, and the header has {width}.",
                "Check that the file is complete, and that cells with a separator or a line break"
                " are in double quotes.",
                place_of(path, number, share),
            )
        if cells != header:  # Files joined end to end repeat it.
            yield number, cells[:width] + [""] * (width - len(cells))


@dataclass(frozen=True)
class _Separated:
    """A text file, read with one of the separators that it may have."""

    path: Path
    encoding: str | None
    separator: str
    is_spaced: bool = False
    is_quoted: bool = True
    share: Share | None = None

    def __iter__(self) -> Iterator[Row]:
        csv.field_size_limit(LONGEST_LINE)
        lines = (line for _, line in record_lines(self.path, self.encoding, self.share))
        reader = csv.reader(
            lines,
            delimiter=self.separator,
            skipinitialspace=self.is_spaced,
            strict=True,
            quoting=csv.QUOTE_MINIMAL if self.is_quoted else csv.QUOTE_NONE,
        )
        number = 1
        try:
            for cells in reader:
                yield number, cells
                number = reader.line_num + 1
        except csv.Error:
            raise AlnerError(
                "A quoted cell that starts in this row does not end properly.",
                "Check that the file is complete, and that quotes inside cells are doubled.",
                place_of(self.path, number, self.share),
            ) from None


@dataclass(frozen=True)
class _Parquet:
    path: Path
    share: Share | None = None

    def __iter__(self) -> Iterator[Row]:
        import pyarrow

        try:
            for number, row in parquet.rows(self.path, self.share):
                yield number, [_as_text(value) for value in row]
        except pyarrow.ArrowException, UnicodeError:
            raise damaged(self.path, "Parquet file") from None


_View = _Separated | _Parquet | list[Row]


def _views(path: Path, encoding: str | None) -> list[_View]:
    """The ways to read a file as rows: one for each separator, or for each sheet."""
    if suffix_of(path) == ".parquet":
        return [_Parquet(path)]
    if suffix_of(path) in WORKBOOKS:
        return [*_sheets(path)]
    separators = sorted(_SEPARATORS, key=lambda s: s != "\t" or suffix_of(path) != ".tsv")
    return [_Separated(path, encoding, separator) for separator in separators]


def _sheets(path: Path) -> Iterator[list[Row]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist())
            check_unpacked_size(path, path.stat().st_size, size)
        with CalamineWorkbook.from_path(path) as workbook:
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                rows = sheet.to_python(skip_empty_area=False)
                yield [(n, [_as_text(value) for value in row]) for n, row in enumerate(rows, 1)]
    except CalamineError, zipfile.BadZipFile:
        raise damaged(path, "workbook") from None


def damaged(path: Path, kind: str) -> AlnerError:
    problem = f"This {kind} is damaged, cut short, packed or locked with a password."
    return AlnerError(problem, "Save it again, or as CSV.", path)


def _as_text(value: object) -> str:
    """A spreadsheet holds the id 1001 as 1001.0."""
    if value is None or value != value:  # Or NaN.
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.decode() if isinstance(value, bytes) else str(value)


def as_number(cell: str) -> float | None:
    """As a spreadsheet may write it, with an exponent or a decimal comma."""
    is_number = re.fullmatch(r"\s*\d{0,15}[.,]?\d{1,20}(?:[eE][+-]?\d\d?)?\s*", cell)
    return float(cell.replace(",", ".")) if is_number else None


def _filled(view: _View) -> Iterator[Row]:
    return (row for row in view if any(cell and not cell.isspace() for cell in row[1]))


def _top(view: _View) -> Iterator[Row]:
    with suppress(AlnerError):  # A wrong separator breaks the quoting; a real fault comes again.
        yield from islice(_filled(view), _TOP)
