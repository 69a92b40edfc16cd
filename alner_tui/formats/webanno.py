"""WebAnno TSV 3, as INCEpTION and WebAnno export it: one note a file, a token a line.

Offsets count UTF-16 units. The format drops the text between sentences; line breaks stand for it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.base import LONGEST_DOCUMENT, Source, malformed
from alner_tui.formats.plumbing.layers import (
    Annotation,
    holds_entities,
    is_superseded,
    layered_document,
)
from alner_tui.formats.plumbing.offsets import UTF16, same_words
from alner_tui.text import Document

_TOKEN = re.compile(r"\d+-\d+(?:\.\d+)?\t(\d{1,9})-(\d{1,9})\t([^\t]*)((?:\t.*)?)")
_STACKED = re.compile(r"(?:\\.|[^|\\])+")
_VALUE = re.compile(r"((?:\\.|[^\\])*?)(?:\[(\d+)\])?")
_ESCAPE = re.compile(r"\\(->|[\\\[\]|_;*tnrfb])")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
_SHAPE = "1-1<tab>start-end<tab>token, then a cell for each feature"


@dataclass
class _Layer:
    name: str
    first: int  # Its first column after the token.
    features: dict[str, int]  # The plain ones, each with its place among the layer's columns.
    found: dict[object, Annotation] = field(default_factory=dict)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: _CONTROLS.get(match[1], match[1]), text)


def read(source: Source) -> Iterator[Document]:
    if is_superseded(source):
        return
    layers, width = list[_Layer](), 0
    parts, units, waiting, tokens = list[str](), 0, list[str](), []
    for where, line in source.label_lines():
        if line.startswith("#T_"):
            name, *features = line[6:].strip().split("|")
            features = [feature for feature in features if feature]
            if line.startswith("#T_SP=") and holds_entities(name):
                layers.append(_Layer(name, width, _plain(features)))
            else:
                source.notices["layers that hold no entities ignored"] += 1
            width += len(features) or 1
        elif line.startswith("#Text="):
            waiting.append(_unescaped(line[6:]))
        elif line.startswith("#FORMAT=") and not line.startswith("#FORMAT=WebAnno TSV 3"):
            raise AlnerError("This is not WebAnno TSV 3.", "Export it as version 3.", where)
        elif not line.startswith("#"):
            token = _TOKEN.fullmatch(line)
            if not token or len(cells := token[4].split("\t")[1:]) < width:
                raise malformed("WebAnno TSV", _SHAPE, where)
            start, end = int(token[1]), int(token[2])
            if waiting:
                if not units <= start <= LONGEST_DOCUMENT:
                    raise _misplaced(where)
                parts += "\n" * (start - units), "\n".join(waiting)
                units, waiting = start + len(parts[-1].encode("utf-16-le")) // 2, []
            tokens.append((start, end, _unescaped(token[3]), where))
            for layer in layers:
                _add(layer, cells, start, end)
    text = "".join(parts)
    convert = UTF16.to_code_points(text)
    for start, end, word, where in tokens:
        if not same_words(text[convert(start) : convert(end)], word):
            raise _misplaced(where)
    if waiting or (tokens and convert(max(token[1] for token in tokens)) < len(text.rstrip())):
        raise AlnerError("The file seems cut short.", "Export or copy it again.", source.path)

    def converted(layer: _Layer) -> list[Annotation]:
        return [Annotation(convert(a), convert(b), own) for a, b, own in layer.found.values()]

    yield layered_document(source, text, {x.name: (list(x.features), converted(x)) for x in layers})


def _misplaced(where: str) -> AlnerError:
    return AlnerError("This token's offsets do not fit the text.", "Export it again.", where)


def _plain(features: list[str]) -> dict[str, int]:
    """A link to another span takes two columns, `ROLE_...` and its target."""
    links = {at + n for at, name in enumerate(features) if name.startswith("ROLE_") for n in (0, 1)}
    return {name: at for at, name in enumerate(features) if at not in links}


def _add(layer: _Layer, cells: list[str], start: int, end: int) -> None:
    """`_` is no span and `*` no value. `|` stacks spans, and `[n]` joins one over several lines."""
    stacked: dict[object, dict[str, str]] = {}
    for feature, at in layer.features.items() or [("", 0)]:
        if (cell := cells[layer.first + at]) == "_":
            continue
        for level, entry in enumerate(_STACKED.findall(cell)):
            value, number = _VALUE.fullmatch(entry).groups()  # type: ignore[union-attr]
            values = stacked.setdefault(number or (start, end, level), {})
            if value not in ("*", "") and feature:
                values[feature] = _unescaped(value)
    for key, values in stacked.items():
        old = layer.found.get(key)
        # A token's line comes before those of its parts, and both may carry the span.
        edges = (min(old.start, start), max(old.end, end)) if old else (start, end)
        layer.found[key] = Annotation(*edges, values)
