"""Spans, and the one way in which they are written to JSON: in files and in the store alike."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from alner_tui.text.tokens import Offsets

Attributes = tuple[tuple[str, Literal[True] | str], ...]  # Sorted by name; an absent one is false.


@dataclass(frozen=True, slots=True)
class Span:
    """A mention. A discontinuous one runs from its first fragment's start to its last one's end.

    `drugs` are the medicines that are suspected of causing it, likeliest first.
    """

    start: int
    end: int
    label: str
    fragments: tuple[Offsets, ...] = ()
    attributes: Attributes = field(default=(), repr=False)
    drugs: tuple[str, ...] = field(default=(), repr=False)

    def __lt__(self, other: Span) -> bool:
        place = (other.start, other.end, other.label, other.fragments)
        return (self.start, self.end, self.label, self.fragments) < place

    @property
    def pieces(self) -> tuple[Offsets, ...]:
        return self.fragments or ((self.start, self.end),)

    def overlaps(self, other: Span) -> bool:
        return self.start < other.end and other.start < self.end

    def shifted(self, by: int) -> Span:
        moved = tuple((start + by, end + by) for start, end in self.fragments)
        return Span(self.start + by, self.end + by, self.label, moved, self.attributes, self.drugs)

    def clipped(self, start: int, end: int) -> Span | None:
        """The part within the bounds, if there is one."""
        pieces = [(max(a, start), min(b, end)) for a, b in self.pieces if a < end and start < b]
        if not pieces:
            return None
        fragments = tuple(pieces) if len(pieces) > 1 else ()
        return replace(self, start=pieces[0][0], end=pieces[-1][1], fragments=fragments)


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A span that a model, a rule or a file proposes. It is no label: it never trains or scores."""

    span: Span
    confidence: float | None = None
    source: str = ""


@dataclass(frozen=True, slots=True)
class Stretch:
    """Text that someone read, and the types that were on offer (None: all of them)."""

    start: int
    end: int
    types: frozenset[str] | None = None


def attributes_of(values: Mapping[str, str]) -> Attributes:
    """From a format whose values are all text, where `true` and `false` spell a flag."""
    kept = (item for item in sorted(values.items()) if item[1].lower() not in ("false", ""))
    return tuple((name, True if value.lower() == "true" else value) for name, value in kept)


def encode_span(span: Span) -> dict[str, Any]:
    """The span as a JSON object, without the keys that it has no use for."""
    record: dict[str, Any] = {"start": span.start, "end": span.end, "label": span.label}
    if span.fragments:
        record["fragments"] = [list(fragment) for fragment in span.fragments]
    if span.attributes:
        record["attributes"] = dict(span.attributes)
    if span.drugs:
        record["drugs"] = list(span.drugs)
    return record


def decode_span(record: Mapping[str, Any]) -> Span:
    """The inverse of `encode_span`. Other keys are passed over."""
    start, end, label = record["start"], record["end"], record["label"]
    if len(record) == 3:  # Nearly every span, and a project can hold millions.
        return Span(start, end, label)
    fragments = tuple(sorted(map(tuple, record.get("fragments") or ())))
    attributes = sorted(item for item in (record.get("attributes") or {}).items() if item[1])
    fragments = () if fragments == ((start, end),) else fragments
    return Span(start, end, label, fragments, tuple(attributes), tuple(record.get("drugs") or ()))
