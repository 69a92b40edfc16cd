"""Tagged tokens to spans and back, and other reductions for formats that hold less than alner."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from alner_tui.formats.plumbing.base import Notices, Outgoing
from alner_tui.text import Document, Span
from alner_tui.text.bio import encode, flatten, tag_names
from alner_tui.text.tokens import Offsets, tokenize_untouched

TAG = re.compile(r"[O0]|[BIESLU](?:[-_]\S.*)?", re.IGNORECASE)
UNTYPED = "Entity"  # For files whose tags are a bare B and I.


def spans_of(tokens: Iterable[Offsets], tags: Iterable[str]) -> list[Span]:
    """IOB1, IOB2, BIOES and BILOU by one rule: a tag continues an open span of its own type."""
    spans: list[Span] = []
    open_type = None
    for (start, end), tag in zip(tokens, tags, strict=True):
        prefix, label = tag[0].upper(), tag[2:] or UNTYPED
        if prefix not in "O0":
            continues = prefix in "IEL" and label == open_type
            spans.append(Span(spans.pop().start if continues else start, end, label))
        open_type = label if prefix in "BI" else None
    return spans


def joined(words: Sequence[str], gaps: Sequence[str] = ()) -> tuple[str, list[Offsets]]:
    """A text and its tokens. `gaps` go before each word and after the last; by default, spaces."""
    gaps = gaps or ["", *" " * (len(words) - 1), ""]
    parts: list[str] = []
    tokens, end = [], 0
    for gap, word in zip(gaps, words, strict=False):
        start, end = end + len(gap), end + len(gap) + len(word)
        parts += gap, word
        tokens.append((start, end))
    return "".join(parts) + gaps[-1], tokens


def continuous(document: Document, notices: Notices) -> list[Span]:
    """Each fragment becomes a span, except that those parted only by white space become one."""
    spans: set[Span] = set()
    for span in document.spans:
        notices["spans written without their attributes"] += bool(span.attributes or span.drugs)
        if span.fragments:
            notices["discontinuous spans written as their parts"] += 1
            own = flatten([span.shifted(-span.start)], document.text[span.start : span.end])
            parts = (part.shifted(span.start) for part in own)
            spans.update(
                part for part in parts if not document.text[part.start : part.end].isspace()
            )
        else:
            spans.add(span)
    return sorted(spans)


def trimmed(spans: Iterable[Span], text: str, notices: Notices) -> list[Span]:
    kept = set()
    for span in spans:
        mention = text[span.start : span.end]
        start = span.end - len(mention.lstrip())
        notices["spans trimmed of white space"] += mention != mention.strip()
        kept.add(Span(start, start + len(mention.strip()), span.label))
    return sorted(kept)


def tokens_for(text: str, spans: Iterable[Span], starts: Iterable[int] = ()) -> list[Offsets]:
    """Words, cut again at the spans' edges and the sentences' starts."""
    cuts = sorted({edge for span in spans for edge in (span.start, span.end)}.union(starts))
    tokens: list[Offsets] = []
    for start, end in tokenize_untouched(text):
        inner = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
        tokens += zip([start, *inner], [*inner, end], strict=True)
    return tokens


@dataclass(frozen=True)
class TaggedSentence:
    """One sentence as token offsets, with a BIO tag for each token."""

    tokens: list[Offsets]  # In the document.
    tags: list[str]


def tagged_sentences(record: Outgoing, notices: Notices) -> list[TaggedSentence]:
    """IOB2. Sentences that a span crosses are written as one."""
    text = record.document.text
    whole = trimmed(continuous(record.document, notices), text, notices)
    spans = flatten(whole, text)
    notices["spans left out, as they overlap a shorter one"] += len(whole) - len(spans)
    tokens = tokens_for(text, spans, record.sentence_starts)
    types = sorted({span.label for span in spans})
    names, starts = tag_names(types), set(record.sentence_starts)
    sentences: list[TaggedSentence] = []
    for token, tag in zip(tokens, encode(tokens, spans, types), strict=True):
        if not sentences or (token[0] in starts and not names[tag].startswith("I")):
            sentences.append(TaggedSentence([], []))
        sentences[-1].tokens.append(token)
        sentences[-1].tags.append(names[tag])
    return sentences


def without_spaces(label: str, notices: Notices) -> str:
    notices["labels written with _ for a space"] += " " in label
    return label.replace(" ", "_")
