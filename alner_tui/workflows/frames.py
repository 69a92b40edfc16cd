"""Predicting on a data frame of pandas or Spark: a row a note in, and a row a span out."""

import atexit
import shutil
import sys
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from alner_tui.errors import AlnerError, describe, unknown
from alner_tui.formats.plumbing import parquet
from alner_tui.store.models import CARD, files_in
from alner_tui.text import Document
from alner_tui.text.sentences import SentenceMode
from alner_tui.workflows.predictor import Predictor, chunks
from alner_tui.workflows.provenance import short_hash
from alner_tui.workflows.span_rows import SPAN_COLUMNS, apart_from_spans, span_cells


def predict_frame(predictor: Predictor, frame: Any, text_column: str) -> Any:
    """Neither library is imported here: whoever has such a frame has imported it."""
    for module, on_frame in (("pandas", _on_pandas), ("pyspark.sql", _on_spark)):
        if module in sys.modules and isinstance(frame, sys.modules[module].DataFrame):
            return on_frame(predictor, frame, _position(list(frame.columns), text_column))
    remedy = "Give a DataFrame of pandas or of pyspark.sql."
    raise AlnerError(f"predict_frame was given a {type(frame).__name__}.", remedy)


def _position(columns: list[object], name: str) -> int:
    if name not in columns:
        raise unknown("column", str(name), map(str, columns))
    if columns.count(name) > 1:
        raise AlnerError(f"Two columns are named '{name}'.", "Rename one.")
    return columns.index(name)


def _spans(predictor: Predictor, texts: Iterable[object]) -> Iterator[tuple[list[int], Any]]:
    """Arrow batches of spans, each after the row of the note that each span is in."""
    first = 0
    for chunk in chunks(_document(text, row) for row, text in enumerate(texts, 1)):
        found = list(enumerate(predictor.mentions(chunk), first))
        cells = [span_cells(mention) for _, mentions in found for mention in mentions]
        rows = [row for row, mentions in found for _ in mentions]
        yield rows, parquet.batch_of(SPAN_COLUMNS, cells)
        first += len(chunk)


def _document(text: object, row: int) -> Document:
    if not isinstance(text, str | None):
        raise AlnerError(f"This is a {type(text).__name__}.", "Give a string.", f"Row {row}")
    return Document("", text or "", source=f"Row {row}")


def _on_pandas(predictor: Predictor, frame: Any, position: int) -> Any:
    import pandas
    import pyarrow

    column = frame.iloc[:, position]
    texts = (None if is_gap else text for text, is_gap in zip(column, column.isna(), strict=True))
    found = list(_spans(predictor, texts))
    table = pyarrow.Table.from_batches((b for _, b in found), parquet.schema_of(SPAN_COLUMNS))
    kept = [n for n in range(frame.shape[1]) if n != position]
    others = frame.iloc[[row for rows, _ in found for row in rows], kept]
    spans = table.to_pandas().set_axis(others.index)
    spans["drugs"] = spans["drugs"].map(list)  # Not arrays, which have no truth value.
    renamed = zip(others.columns, apart_from_spans(list(map(str, others.columns))), strict=True)
    others = others.rename(columns={old: new for old, new in renamed if str(old) != new})
    return pandas.concat([others, spans], axis="columns")


def _on_spark(predictor: Predictor, frame: Any, position: int) -> Any:
    from pyspark.sql.pandas.types import from_arrow_schema
    from pyspark.sql.types import StringType, StructField, StructType

    others = list(frame.schema)
    if not isinstance((text := others.pop(position)).dataType, StringType):
        problem = f"The column '{text.name}' holds {text.dataType.simpleString()}."
        raise AlnerError(problem, "Name the column of text, or cast this one to string.")
    names = apart_from_spans([field.name for field in others])
    fields = [StructField(name, field.dataType) for name, field in zip(names, others, strict=True)]
    schema = StructType([*fields, *from_arrow_schema(parquet.schema_of(SPAN_COLUMNS))])
    archive = _archive(predictor)
    _ship(frame.sparkSession, archive)
    choices = archive.name, predictor.mode, predictor.types
    return frame.mapInArrow(partial(_in_executor, choices, position, schema.names), schema)


def _archive(predictor: Predictor) -> Path:
    """The model as one file, named after what it holds. Its card has a project's own cues."""
    card = predictor.card.model_dump_json()
    path = _outbox() / f"alner-model-{short_hash(card)}.zip"
    if not path.exists():
        with zipfile.ZipFile(draft := path.with_suffix(".part"), "w", strict_timestamps=False) as z:
            z.writestr(CARD, card)
            for name in set(files_in(predictor.folder)) - {CARD}:
                z.write(predictor.folder / name, name)
        draft.replace(path)
    return path


@cache
def _outbox() -> Path:
    """An executor that starts late fetches its files then, so they stay until the driver ends."""
    folder = mkdtemp(prefix="alner-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


@lru_cache(maxsize=8)
def _ship(session: Any, archive: Path) -> None:
    session.addArtifacts(str(archive), archive=True)


def _in_executor(
    choices: tuple[str, SentenceMode | None, tuple[str, ...]],
    position: int,
    names: Sequence[str],
    batches: Iterable[Any],
) -> Iterator[Any]:
    import pyarrow

    for batch in batches:
        others = batch.remove_column(position).columns
        try:
            texts = (text.as_py() for text in batch.column(position))
            for rows, spans in _spans(_shipped(*choices), texts):
                taken = (column.take(pyarrow.array(rows, "int64")) for column in others)
                yield pyarrow.record_batch([*taken, *spans.columns], names=names)
        except AlnerError:
            raise
        except Exception as error:  # Spark logs the message, which may quote a note.
            raise RuntimeError(describe(error)) from None


@lru_cache(maxsize=2)  # Spark keeps a Python worker from task to task.
def _shipped(name: str, mode: SentenceMode | None, types: tuple[str, ...]) -> Predictor:
    from pyspark import SparkFiles

    return Predictor(Path(SparkFiles.get(name)), mode, types)
