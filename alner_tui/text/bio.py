"""BIO tags, the view of spans that sequence models learn. Tag 0 is O; then B, I for each type."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from alner_tui.text.documents import Example
from alner_tui.text.spans import Span
from alner_tui.text.tokens import Offsets, cut_at
from alner_tui.text.view import readable


def tag_names(types: Sequence[str]) -> list[str]:
    return ["O", *(f"{prefix}-{label}" for label in types for prefix in "BI")]


def types_in(examples: Iterable[Example]) -> tuple[str, ...]:
    return tuple(sorted({span.label for example in examples for span in example.spans}))


def flatten(spans: Iterable[Span], text: str) -> list[Span]:
    """Spans that BIO tags can hold, in order.

    Each fragment becomes a span, except that fragments parted only by white space (a wrapped
    line) stay one. What lies outside the text is cut off. Of two that overlap, the shorter stays.
    """
    pieces: list[Span] = []
    for whole in spans:
        if (span := whole.clipped(0, len(text))) is None:
            continue
        for number, (start, end) in enumerate(span.pieces):
            wrapped = number > 0 and not readable(text[pieces[-1].end : start]).strip()
            pieces.append(Span(pieces.pop().start if wrapped else start, end, span.label))
    kept: list[Span] = []
    taken = bytearray(len(text))
    for piece in sorted(pieces, key=lambda piece: (piece.end - piece.start, piece)):
        if not any(taken[piece.start : piece.end]):
            taken[piece.start : piece.end] = b"\1" * (piece.end - piece.start)
            kept.append(piece)
    return sorted(kept)


def encode(tokens: Sequence[Offsets], spans: Iterable[Span], types: Sequence[str]) -> list[int]:
    """Tag the tokens that each flat span touches."""
    tags = [0] * len(tokens)
    for span in spans:
        first = bisect_right(tokens, span.start, key=lambda token: token[1])
        stop = bisect_left(tokens, span.end, key=lambda token: token[0])
        if first < stop:
            begin = 1 + 2 * types.index(span.label)
            tags[first:stop] = [begin] + [begin + 1] * (stop - first - 1)
    return tags


@dataclass(frozen=True)
class Tagged:
    """A training sentence, its words cut again at its spans' edges."""

    words: list[str] = field(repr=False)
    tokens: list[Offsets]
    tags: list[int]


def tag(example: Example, types: Sequence[str]) -> Tagged:
    text = example.sentence.text
    spans = flatten((span for span in example.spans if span.label in types), text)
    tokens = cut_at(example.sentence.tokens, (edge for s in spans for edge in (s.start, s.end)))
    tokens = [(start, end) for start, end in tokens if readable(text[start:end])] or tokens
    words = [readable(word := text[start:end]) or word for start, end in tokens]
    return Tagged(words, tokens, encode(tokens, spans, types))
