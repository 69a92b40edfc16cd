"""One question for a person."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from alner_tui.store.labels import Action
from alner_tui.text import Sentence, Span


@dataclass(frozen=True)
class Task:
    """A sentence as it is put to a person."""

    sentence: Sentence
    origin: str
    reason: str
    spans: tuple[Span, ...] = ()
    suggested: frozenset[Span] = frozenset()  # Those of them that nobody has confirmed.
    are_suggestions: bool = False  # Whether the model and the lexicons had a say.
    sources: Mapping[Span, str] = field(default_factory=dict)  # Of those that a file suggested.
    terms: tuple[Span, ...] = ()
    around: tuple[tuple[str, ...], tuple[str, ...]] = field(default=((), ()), repr=False)
    inclusion: float | None = None
    action: Action = "accept"  # What Enter records.
    is_answered: bool = False
    is_complete: bool = False  # Saving it unchanged would add nothing.
    versions: Mapping[str, tuple[Span, ...]] = field(default_factory=dict)  # To compare.
