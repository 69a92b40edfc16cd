"""A selected sentence: its spans, lexicon terms and MWOM matches, and the doubt under each word."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from rich.cells import cell_len
from textual.content import Content

from alner_tui.evaluation.records import Selection
from alner_tui.text import Sentence, Span
from alner_tui.tui.dashboard.look import muted, styled
from alner_tui.tui.marks import Mark, marked, type_style

_TERM, _MWOM = ("underline", "†"), ("bold italic underline", "‡")
# The least entropy, in nats, for each bar that hangs under a word. Two tags at evens give 0.69.
_DOUBTS = ((0.65, "█", "$error"), (0.25, "▀", "$warning"), (0.05, "·", "$muted"), (0, " ", ""))
_LONGEST_LINE = 400

LEGEND = Content("  ").join(
    [
        styled("span", type_style("", [""])),
        styled("lexicon", _TERM[0]) + styled(_TERM[1], "$accent"),
        styled("MWOM", _MWOM[0]) + styled(_MWOM[1], "$accent"),
    ]
)
DOUBT_LEGEND = muted("doubt ") + Content.assemble(*(bar[1:] for bar in _DOUBTS[2::-1]))


def span_marks(spans: Iterable[Span], types: Sequence[str]) -> list[Mark]:
    """The type follows the last fragment."""
    return [
        Mark(start, end, style, f" {span.label}" * (end == span.end), f"{style} italic")
        for span in spans
        for style in [type_style(span.label, types)]
        for start, end in span.pieces
    ]


def _marks(pick: Selection, types: Sequence[str]) -> list[Mark]:
    """A term that lies within an MWOM match, or in two lexicons, is marked once."""
    mwom = {span.pieces for span in pick.mwom}
    terms = {s.pieces for s in pick.terms if not any(s.overlaps(match) for match in pick.mwom)}
    return span_marks(pick.predicted, types) + [
        Mark(start, end, style, sign * (end == pieces[-1][1]), "$accent")
        for found, (style, sign) in ((terms, _TERM), (mwom, _MWOM))
        for pieces in sorted(found)
        for start, end in pieces
    ]


def excerpt(text: str, marks: Iterable[Mark], start: int, end: int) -> Content:
    inside = [
        mark._replace(
            start=mark.start - start, end=mark.end - start, tag=mark.tag * (mark.end <= end)
        )
        for mark in marks
        if mark.start < end and start < mark.end
    ]
    return marked(text[start:end], inside)


def one_line(text: str, pick: Selection, types: Sequence[str], rare: Sequence[str]) -> Content:
    """For a list, where only the rare types and MWOM are worth their tags."""
    kept = {_MWOM[1], *(f" {label}" for label in rare)}
    marks = (mark if mark.tag in kept else mark._replace(tag="") for mark in _marks(pick, types))
    return excerpt(text, marks, 0, _LONGEST_LINE)


def with_doubt(sentence: Sentence, pick: Selection, types: Sequence[str], width: int) -> Content:
    """Wrapped word by word, with a bar under each as deep as the model's doubt about it."""
    marks, tokens = _marks(pick, types), sentence.tokens
    if len(pick.uncertainty) != len(tokens) or not tokens:
        return marked(sentence.text, marks)
    lines = [Content(), Content()]
    edges = pairwise([0, *(start for start, _ in tokens[1:]), len(sentence.text)])
    for (start, end), word, doubt in zip(edges, sentence.words, pick.uncertainty, strict=True):
        piece = excerpt(sentence.text, marks, start, end).truncate(width, ellipsis=True)
        if lines[-2].cell_length + piece.cell_length > width:
            lines += [Content(), Content()]
        sign, colour = next(bar[1:] for bar in _DOUBTS if max(doubt, 0) >= bar[0])
        lines[-2] += piece
        lines[-1] += styled(sign * cell_len(word), colour).truncate(piece.cell_length, pad=True)
    return Content("\n").join(line for line in lines if line.plain.strip())


def listed(title: str, text: str, spans: Iterable[Span]) -> Content:
    """One line of the spans' words and types, whatever overlaps in the sentence itself."""
    found: dict[str, list[str]] = {}
    for span in spans:
        words = " … ".join(text[max(start, 0) : max(end, 0)] for start, end in span.pieces)
        found.setdefault(words, []).append(span.label)
    items = [
        styled(words, "") + muted(f" {'/'.join(dict.fromkeys(labels))}")
        for words, labels in found.items()
    ]
    return muted(f"{title}: ") + (Content(", ").join(items) if items else muted("none"))
