"""JSON records, one a line or all in one list, and a check of their shape."""

import json
from collections.abc import Callable, Iterator
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ValidationError

from alner_tui.errors import AlnerError, at_line
from alner_tui.formats.plumbing.base import Source
from alner_tui.formats.plumbing.files import check_line, open_text, read_text, record_lines
from alner_tui.text import Document

Record = dict[str, Any]

_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False)


def _as_id(value: object) -> object:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value) if type(value) in (int, float) else value


def _no_boolean(value: object) -> object:
    return None if isinstance(value, bool) else value


Id = Annotated[str, BeforeValidator(_as_id)]  # Tools write ids as numbers too.
Offset = Annotated[int, BeforeValidator(_no_boolean)]


def read_records(source: Source) -> Iterator[tuple[str, Record]]:
    """Each record after its place, with its keys in lower case."""
    for where, value in _values(source):
        with source.record():
            if not isinstance(value, dict):
                raise AlnerError("This is not a JSON object.", "Give one for each document.", where)
            record = {key.lower(): item for key, item in value.items()}
            text = record.get("text", "")
            if (text is None or text != text) and "tokens" not in record:  # pandas writes NaN.
                source.without_text(where)
            else:
                yield where, record


def peer_records(
    source: Source, fits: Callable[[Record], bool]
) -> Iterator[tuple[Source, str, Record]]:
    """For a look ahead: the records that fit, from each JSON file of the reading.

    Among several files, one whose first record does not fit is passed over.
    """
    for peer in source.peers:
        if peer.options.format in ("json", "prodigy", "doccano"):
            rehearsal, is_asked = peer.rehearsal(), peer.options.format != "json"
            for number, (where, record) in enumerate(read_records(rehearsal)):
                if is_asked or fits(record):
                    yield rehearsal, where, record
                elif number == 0 and len(source.peers) > 1:
                    break


def is_whole_file(source: Source) -> bool:
    """Whether the file is one JSON value, rather than one a line."""
    with open_text(source.path, source.options.encoding) as file:
        first = file.read(10_000).strip().partition("\n")[0].partition("\r")[0].rstrip()
    return first.startswith("[") or (len(first) < 1_000 and first.endswith(("{", "[", ",")))


def _values(source: Source) -> Iterator[tuple[str, Any]]:
    if is_whole_file(source):
        whole = _parse(read_text(source.path, source.options.encoding), source)
        for number, value in enumerate(whole if isinstance(whole, list) else [whole], 1):
            yield f"{source.path}, record {number}", value
    else:
        for number, line in record_lines(source.path, source.options.encoding, source.share):
            if not line.isspace():
                where = source.at(number)
                with source.record():
                    bare = check_line(line, where).rstrip("\r\n")
                    yield where, _parse(bare, source, where)


def _parse(text: str, source: Source, where: str = "") -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        problem = f"This is not valid JSON: {error.msg.removesuffix(' at')} (column {error.colno})."
        where = where or at_line(source.path, error.lineno)
        remedy = "Check that the file is complete."
        if text.startswith("```", error.pos):  # As a language model wraps its answer.
            remedy = "Take out the lines of three backticks."
        raise AlnerError(problem, remedy, where) from None
    except RecursionError, ValueError:
        problem = "This JSON is nested too deeply, or holds too long a number."
        raise AlnerError(
            problem, "Check that it is the right file.", where or source.path
        ) from None


def shaped[Shape: BaseModel](shape: type[Shape], record: object, where: str) -> Shape:
    try:
        return shape.model_validate(record)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        problem = f"'{place}' is wrong or missing: {fault['msg'].split(' or instance of')[0]}."
        raise AlnerError(problem, "Correct it, or name the format with --format.", where) from None


def identity(document: Document) -> Record:
    return {"id": document.id} | ({"doc": document.group} if document.group else {})


def as_line(record: Record) -> str:
    line = _ENCODER.encode(record)
    for separator in "\x85\u2028\u2029":  # Some readers end a line at these.
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line + "\n"
