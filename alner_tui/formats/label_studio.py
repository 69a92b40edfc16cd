"""Label Studio's JSON export, in full and as JSON-MIN."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.base import Notices, Outgoing, Source, labelled_document
from alner_tui.formats.plumbing.offsets import QuotedSpan, locate, quote_of
from alner_tui.formats.plumbing.output import atomic_file
from alner_tui.formats.plumbing.records import Id, Offset, Record, as_line, identity, shaped
from alner_tui.formats.plumbing.tags import continuous
from alner_tui.text import Document


class _Value(BaseModel):
    start: Offset
    end: Offset
    labels: list[str]
    text: str | None = None


class _Result(BaseModel):
    type: str = "labels"
    value: dict[str, Any] = {}


class _Annotation(BaseModel):
    result: list[_Result] = []
    was_cancelled: bool | None = False
    ground_truth: bool | None = False
    updated_at: str | None = None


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
    """Whether a field of a JSON-MIN row is a list of labelled regions."""
    return isinstance(value, list) and any(isinstance(v, dict) and "labels" in v for v in value)


def _as_task(row: Record) -> Record:
    regions = [region for value in row.values() if holds_regions(value) for region in value]
    was_labelled = regions or row.get("annotation_id")
    results = [{"value": region} for region in regions]
    return {"data": row, "annotations": [{"result": results}] if was_labelled else []}


def from_record(record: Record, where: str, source: Source) -> list[Document]:
    task = shaped(_Task, record if "data" in record else _as_task(record), where)
    names, notices = shaped(_Names, task.data, where), source.notices
    name, text = names.id or task.id, _text(task.data, source, where)
    notices["predictions ignored"] += len(task.predictions)
    done = [annotation for annotation in task.annotations if not annotation.was_cancelled]
    if not done:
        notices["tasks that were skipped or not yet done, taken as unlabelled"] += 1
        return [Document(name, text, group=names.doc or None, source=where)]
    notices["annotations passed over for a task's ground truth, or its latest"] += len(done) - 1
    chosen = max(reversed(done), key=lambda a: (bool(a.ground_truth), a.updated_at or ""))
    mentions = []
    for result in chosen.result:
        if result.type == "labels":
            value = shaped(_Value, result.value, where)
            notices["regions without a type ignored"] += not value.labels
            pieces = [(value.start, value.end)]
            mentions += [QuotedSpan(pieces, label, value.text, where) for label in value.labels]
        else:
            notices[
                "relations ignored" if result.type == "relation" else "other results ignored"
            ] += 1
    return [
        labelled_document(name, text, locate(text, mentions, notices), where, names.doc or None)
    ]


def _text(data: Record, source: Source, where: str) -> str:
    fields = {key.lower(): value for key, value in data.items() if isinstance(value, str)}
    wanted = (source.options.text_column or "text").lower()
    others = [key for key in fields if key not in ("id", "doc", "created_at", "updated_at")]
    if wanted in fields:
        return fields[wanted]
    if len(others) == 1 and not source.options.text_column:
        return fields[others[0]]
    remedy = f"Name its field with --text-column: {', '.join(others) or 'it has none with text'}."
    raise AlnerError(f"This task has no '{wanted}'.", remedy, where)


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
