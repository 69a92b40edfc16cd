"""Label Studio's exports: JSON in full, and the flat rows of JSON-MIN and CSV."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from math import isfinite
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.base import Notices, Outgoing, Source, document_as_read
from alner_tui.formats.plumbing.offsets import QuotedSpan, locate, quote_of
from alner_tui.formats.plumbing.output import atomic_file
from alner_tui.formats.plumbing.records import Id, Offset, Record, as_line, identity, shaped
from alner_tui.formats.plumbing.tags import continuous
from alner_tui.formats.warehouse import as_id
from alner_tui.text import Document, Suggestion
from alner_tui.text.markup import masked
from alner_tui.text.tokens import Offsets
from alner_tui.text.view import View

_ADDRESS = re.compile(r"(?:/data/|(?:https?|s3|gs|azure-blob|file)://|/storage-data/)\S+")
_OWN_FIELDS = ("id", "doc", "created_at", "updated_at", "annotator", "annotation_id", "lead_time")
_TYPE_KEYS = ("labels", "hypertextlabels", "htmllabels", "taxonomy")


class _Region(BaseModel):
    start: Offset
    end: Offset
    labels: list[str]
    text: str | None = None


class _Result(BaseModel):
    type: str = "labels"
    value: dict[str, Any] = {}
    score: Any = None


class _Prediction(BaseModel):
    result: list[_Result] = []
    model_version: Id = ""
    created_at: str | None = None


class _Annotation(BaseModel):
    result: list[_Result] = []
    was_cancelled: bool | None = False
    skipped: bool | None = False  # Its name before version 1.
    ground_truth: bool | None = False
    updated_at: str | None = None
    completed_by: Any = None

    @property
    def annotator(self) -> str:
        who = self.completed_by
        who = who.get("email") or who.get("id") if isinstance(who, dict) else who
        name = as_id(str(who or ""))
        return f"user {name}" if name.isdigit() else name


class _Task(BaseModel):
    id: Id = ""
    data: dict[str, Any]
    annotations: list[_Annotation] = Field(
        [], validation_alias=AliasChoices("annotations", "completions")
    )
    predictions: list[Any] = []


class _Names(BaseModel):
    id: Id = ""
    doc: Id = ""


def holds_regions(value: object) -> bool:
    """Whether a field of a flat row is a list of labelled regions."""
    return isinstance(value, list) and any(
        isinstance(v, dict) and any(key.endswith("labels") or key == "taxonomy" for key in v)
        for v in value
    )


def from_cells(cells: dict[str, str], where: str) -> Record:
    """A row of the CSV export, whose regions are JSON in a cell."""
    row: Record = {name.strip().lower(): cell for name, cell in cells.items()}
    row |= {name: as_id(row[name]) for name in _OWN_FIELDS if name in row}
    for name, cell in row.items():
        if re.match(r'\s*\[\s*\{\s*"', cell) and name != "text":
            try:
                row[name] = json.loads(cell)
            except ValueError, RecursionError:
                problem = f"The cell '{name}' holds labels that are not valid JSON."
                raise AlnerError(problem, "Export the project again.", where) from None
    return row


def _as_annotations(row: Record) -> list[Record]:
    lists = (value for value in row.values() if isinstance(value, list))
    regions = [
        item for value in lists for item in value if isinstance(item, dict) and "start" in item
    ]
    results = [{"value": region} for region in regions]
    own = {"result": results, "completed_by": row.get("annotator")}
    return (
        [own | {"updated_at": row.get("updated_at")}] if regions or row.get("annotation_id") else []
    )


def _tasks(records: Iterable[tuple[str, Record]]) -> Iterator[tuple[str, Record]]:
    """A flat export has a row for each annotation of a task."""
    flat: dict[object, tuple[str, Record]] = {}
    for where, record in records:
        if isinstance(record.get("data"), dict):
            yield where, record
        else:
            key = repr((record["id"], record.get("text"))) if record.get("id") else where
            _, task = flat.setdefault(key, (where, {"data": record, "annotations": []}))
            task["annotations"] += _as_annotations(record)
    # Such rows leave out a field with no regions. If all do, the project may have offered none.
    has_regions = any(own["result"] for _, task in flat.values() for own in task["annotations"])
    for where, task in flat.values():
        yield where, task if has_regions else task | {"annotations": []}


def from_records(records: Iterable[tuple[str, Record]], source: Source) -> Iterator[Document]:
    for where, record in _tasks(records):
        with source.record():
            yield from _documents(shaped(_Task, record, where), where, source)


def _documents(task: _Task, where: str, source: Source) -> list[Document]:
    """The ground truth, or else each person's latest annotation, the latest of all first."""
    names, notices = shaped(_Names, task.data, where), source.notices
    text = _text(task.data, source, where)
    if not text.strip():
        source.without_text(where)
        return []
    note = Document(names.id or task.id, text, group=names.doc or None, source=where)
    note = source.with_columns(note, task.data)
    note = replace(note, suggestions=_predicted(task, note, source))
    done = [a for a in task.annotations if not (a.was_cancelled or a.skipped)]
    if not done:
        notices["tasks that were skipped or not yet done, taken as unlabelled"] += 1
        return [note]
    ordered = sorted(done, key=lambda a: (bool(a.ground_truth), a.updated_at or ""))[::-1]
    latest: dict[str, _Annotation] = {}
    for annotation in ordered[:1] if ordered[0].ground_truth else ordered:
        latest.setdefault(annotation.annotator, annotation)
    passed_over = len(done) - len(latest)
    notices["annotations passed over for a task's ground truth, or a later one"] += passed_over
    return [
        replace(_labelled(note, annotation, notices), annotator=who if len(latest) > 1 else None)
        for who, annotation in latest.items()
    ]


def _predicted(task: _Task, note: Document, source: Source) -> tuple[Suggestion, ...]:
    """The spans of the latest prediction. An export may list predictions by their ids alone."""
    given = [shaped(_Prediction, p, note.source) for p in task.predictions if isinstance(p, dict)]
    ignored = len(task.predictions) - bool(given)
    source.notices["predictions passed over for a later one, or given only by id"] += ignored
    if not given:
        return ()
    latest = sorted(given, key=lambda prediction: prediction.created_at or "")[-1]
    regions = (result for result in latest.result if "start" in result.value)
    scored = [(m, _score(result)) for result in regions for m in _mentions(result.value, note)]
    try:
        spans = locate(note.text, [mention for mention, _ in scored], source.notices)
    except AlnerError:  # A model's slip must not keep people's labels out.
        source.notices["predictions left out, as their offsets do not fit the text"] += 1
        return ()
    name = latest.model_version or source.path.name
    return tuple(Suggestion(s, score, name) for s, (_, score) in zip(spans, scored, strict=True))


def _score(result: _Result) -> float | None:
    score = result.value.get("score", result.score)
    return score if isinstance(score, int | float) and isfinite(score) else None


def _labelled(note: Document, annotation: _Annotation, notices: Notices) -> Document:
    mentions, places, read = [], set(), set()
    for result in annotation.result:
        if "start" not in result.value:
            notices[f"{'relations' if result.type == 'relation' else 'other results'} ignored"] += 1
            continue
        places.add(
            place := repr([result.value.get(key) for key in ("start", "end", "startOffset")])
        )
        if found := _mentions(result.value, note):
            mentions += found
            read.add(place)
    # An annotation of choices alone is from a task that may have offered no spans.
    is_whole = places == read and bool(places or not annotation.result)
    spans = locate(note.text, mentions, notices)
    return document_as_read(note, spans, is_whole, notices)


def _mentions(value: Record, note: Document) -> list[QuotedSpan]:
    """None for a region whose type or place cannot be read."""
    labels: list[Any] = next(
        (value[key] for key in _TYPE_KEYS if isinstance(value.get(key), list)), []
    )
    labels = [path[-1] if isinstance(path, list) and path else path for path in labels]
    if isinstance(value["start"], str) and not value["start"].isdigit():
        place = _in_html(value, note.text)
        return (
            _mentions({"start": place[0], "end": place[1], "labels": labels}, note) if place else []
        )
    if not labels:
        return []
    region = shaped(_Region, value | {"labels": labels}, note.source)
    pieces = [(region.start, region.end)]
    return [QuotedSpan(pieces, label, region.text, note.source) for label in region.labels]


def _in_html(value: Record, text: str) -> Offsets | None:
    """Its offsets count what a browser shows. They choose among the places of the quoted words."""
    with suppress(KeyError, TypeError, ValueError, AttributeError):
        view, words = View(masked(text)), value["text"].replace("\\n", " ").split()
        places = [m.span() for m in re.finditer(r"\s*".join(map(re.escape, words)), view.text)]
        if len(places) > 1:
            places = [place for place in places if place[0] == int(value["globalOffsets"]["start"])]
        if words and places:
            return view.back(*places[0])
    return None


def _text(data: Record, source: Source, where: str) -> str:
    fields = {key.lower(): value for key, value in data.items() if isinstance(value, str)}
    wanted = (source.options.text_column or "text").lower()
    others = [key for key in fields if key not in _OWN_FIELDS and fields[key]]
    if wanted not in fields and (len(others) != 1 or source.options.text_column):
        choices = ", ".join(others) or "it has none with text"
        remedy = f"Name its field with --text-column: {choices}."
        raise AlnerError(f"This task has no '{wanted}'.", remedy, where)
    text = fields[wanted if wanted in fields else others[0]]
    if _ADDRESS.fullmatch(text):
        problem = "This task holds the path or URL of its text, and not the text."
        raise AlnerError(problem, "Put each file's text in the place of its path.", where)
    return text


def _task(document: Document, notices: Notices) -> Record:
    results = [
        {
            "id": f"s{number}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {"start": span.start, "end": span.end}
            | {"text": quote_of(span, document.text), "labels": [span.label]},
        }
        for number, span in enumerate(continuous(document, notices), 1)
    ]
    data = identity(document) | {"text": document.text}
    return {"data": data, "annotations": [{"result": results}]}


def write(records: Iterable[Outgoing], path: Path, notices: Notices) -> None:
    with atomic_file(path) as file:
        file.write("[")
        for number, record in enumerate(records):
            file.write(
                ("," if number else "") + "\n" + as_line(_task(record.document, notices))[:-1]
            )
        file.write("\n]\n")
