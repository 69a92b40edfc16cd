"""Documents, sentences and spans. Offsets are code points, end exclusive."""

from alner_tui.text.documents import Document, Example, Sentence
from alner_tui.text.spans import Span, Stretch, Suggestion

__all__ = ["Document", "Example", "Sentence", "Span", "Stretch", "Suggestion"]
