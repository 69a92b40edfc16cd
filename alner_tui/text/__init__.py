"""Documents, sentences and spans. Offsets are code points, end exclusive."""

from alner_tui.text.model import Document, Example, Sentence, Span, Stretch

__all__ = ["Document", "Example", "Sentence", "Span", "Stretch"]
