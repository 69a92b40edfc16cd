"""A project's own cues for the context of a span."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from alner_tui.config.base import CommaSeparated, Section

Phrase = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200, pattern=r"\w")]
Phrases = Annotated[tuple[Phrase, ...], CommaSeparated]
ByAttribute = dict[
    Literal["negated", "uncertain", "hypothetical", "historical", "family", "allergy"], Phrases
]


class ContextSettings(Section):
    """The `context` section. Its phrases are added to the built-in ones, and overrule them."""

    before: ByAttribute = Field(default_factory=dict)
    """Cues that come before a span, by attribute: {negated: [nil by way of, kein]}."""
    after: ByAttribute = Field(default_factory=dict)
    """Cues that come after a span: {uncertain: [to be confirmed]}."""
    stops: ByAttribute = Field(default_factory=dict)
    """Phrases that no cue reaches past: {negated: [aber]}."""
    ignore: ByAttribute = Field(default_factory=dict)
    """Phrases that contain a cue, but should not count as one: {negated: [no doubt]}."""
