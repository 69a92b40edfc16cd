"""The values that every layer shares. Their `repr`s leave the text out, to keep it from logs."""

from dataclasses import dataclass, field
from functools import cached_property

from alner_tui.text.tokens import Offsets, count_cost_tokens, split_words, tokenize


@dataclass(frozen=True, order=True, slots=True)
class Span:
    """A mention. A discontinuous one runs from its first fragment's start to its last one's end."""

    start: int
    end: int
    label: str
    fragments: tuple[Offsets, ...] = ()

    @property
    def pieces(self) -> tuple[Offsets, ...]:
        return self.fragments or ((self.start, self.end),)

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def shifted(self, by: int) -> "Span":
        fragments = tuple((start + by, end + by) for start, end in self.fragments)
        return Span(self.start + by, self.end + by, self.label, fragments)

    def clipped(self, start: int, end: int) -> "Span | None":
        """The part within the bounds, if there is one."""
        pieces = [(max(a, start), min(b, end)) for a, b in self.pieces if a < end and start < b]
        if not pieces:
            return None
        fragments = tuple(pieces) if len(pieces) > 1 else ()
        return Span(pieces[0][0], pieces[-1][1], self.label, fragments)


@dataclass(frozen=True, slots=True)
class Stretch:
    """Text that someone read, and the types that were on offer (None: all of them)."""

    start: int
    end: int
    types: frozenset[str] | None = None


@dataclass(frozen=True, slots=True)
class Document:
    """A record as files hold it. Outside `labelled`, the absence of a span means nothing."""

    id: str
    text: str = field(repr=False)
    spans: tuple[Span, ...] = ()
    labelled: tuple[Stretch, ...] = ()
    group: str | None = None  # The patient or source document; None: a group of its own.
    source: str = field(default="", compare=False)  # File and line, for messages.

    @property
    def is_fully_labelled(self) -> bool:
        return Stretch(0, len(self.text)) in self.labelled


@dataclass(frozen=True)
class Sentence:
    """What learners and strategies see. It has no field for labels."""

    id: int
    text: str = field(repr=False)
    document: str = ""
    start: int = 0  # In the document.
    section: str = field(default="", repr=False)
    group: str = ""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @cached_property
    def tokens(self) -> list[Offsets]:
        return tokenize(self.text)

    @cached_property
    def words(self) -> list[str]:
        return split_words(self.text)

    @cached_property
    def cost_tokens(self) -> int:
        return count_cost_tokens(self.text)


@dataclass(frozen=True)
class Example:
    """A sentence whose labels are known, for the `types` that were on offer (None: all).

    Span offsets count from the sentence's start. A span that crosses into a neighbouring
    sentence is whole in both, so it may start below 0 or end past the text.
    """

    sentence: Sentence
    spans: tuple[Span, ...]
    types: frozenset[str] | None = None

    def offers(self, label: str) -> bool:
        return self.types is None or label in self.types

    @property
    def own_spans(self) -> list[Span]:
        """The spans that start here, so that one which crosses sentences is counted once."""
        return [span for span in self.spans if span.start >= 0]
