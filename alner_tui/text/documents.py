"""Documents and sentences. Their `repr`s leave the text out, to keep it from logs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from typing import Any

from alner_tui.text.headings import SectionKind, section_kind
from alner_tui.text.spans import Span, Stretch, Suggestion
from alner_tui.text.tokens import Offsets, count_cost_tokens, split_words, tokenize
from alner_tui.text.view import readable


def stable_hash(text: str) -> int:
    """56 bits that are the same in every process, and fit a database's integer."""
    return int.from_bytes(blake2b(text.encode(), digest_size=7).digest())


def repeat_key(section: str, text: str) -> int:
    """What the repeats of a sentence share: the same words under the same heading."""
    return stable_hash(f"{section.casefold()}\n{' '.join(readable(text).split())}")


@dataclass(frozen=True, slots=True)
class Document:
    """A record as files hold it. Outside `labelled`, the absence of a span means nothing."""

    id: str
    text: str = field(repr=False)
    spans: tuple[Span, ...] = ()
    labelled: tuple[Stretch, ...] = ()
    group: str | None = None  # The patient or source document; None: a group of its own.
    source: str = field(default="", compare=False)  # File and line, for messages.
    meta: Mapping[str, Any] = field(default_factory=dict, hash=False, repr=False)  # Other columns.
    suggestions: tuple[Suggestion, ...] = ()
    split: str | None = None  # Where the file says that it belongs.
    annotator: str | None = None  # Whose labels these are, where the file says.

    @property
    def is_fully_labelled(self) -> bool:
        return Stretch(0, len(self.text)) in self.labelled


@dataclass(frozen=True)
class Sentence:
    """What learners and strategies see. It has no field for labels.

    Its `text` is masked: it has the offsets of the document's own, with invisible characters in the
    place of markup. `view.readable` makes it, or a slice of it, fit to show or compare.
    """

    id: int
    text: str = field(repr=False)
    document: str = ""
    start: int = 0  # In the document.
    section: str = field(default="", repr=False)
    group: str = ""
    # The run of its document's sentences that a model reads it in, itself among them.
    passage: tuple[Sentence, ...] = field(default=(), repr=False, compare=False)

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def section_kind(self) -> SectionKind:
        return section_kind(self.section)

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
    rejected: tuple[Span, ...] = ()  # Words that a reviewer said are not of the span's type.

    def offers(self, label: str) -> bool:
        return self.types is None or label in self.types

    @property
    def own_spans(self) -> list[Span]:
        """The spans that start here, so that one which crosses sentences is counted once."""
        return [span for span in self.spans if span.start >= 0]
