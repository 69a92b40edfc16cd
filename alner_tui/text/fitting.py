"""Adding proposed spans to a sentence without overlapping those that it has."""

from collections.abc import Iterable

from alner_tui.text.spans import Span


def fit_between(proposed: Iterable[Span], marked: Iterable[Span] = ()) -> tuple[Span, ...]:
    """The marked spans, and the proposed ones that fit between them, longest first."""
    spans = list(marked)
    for span in sorted(proposed, key=lambda span: (span.start - span.end, span)):
        if not any(map(span.overlaps, spans)):
            spans.append(span)
    return tuple(sorted(spans))
