"""The drugs of a note, from a model and a lexicon together."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from operator import attrgetter

from alner_tui.learners.reuse import Marked
from alner_tui.lexicon import Lexicon
from alner_tui.text import Sentence, Span
from alner_tui.text.suspects import DrugMention
from alner_tui.text.view import readable

DRUG = "Drug"

_TERM_ALONE = 0.6  # The confidence in a lexicon's term that the model did not mark.


class DrugFinder:
    """`concept` gives the key that a drug's names share."""

    def __init__(self, label: str, lexicon: Lexicon, concept: Callable[[str], str]) -> None:
        self._label, self._lexicon, self._concept = label, lexicon.only([label]), concept

    def terms(self, sentences: Sequence[Sentence]) -> list[list[Span]]:
        return self._lexicon.match(sentences)

    def mentions(
        self,
        sentences: Sequence[Sentence],
        marked: Iterable[Marked] | None = None,
        matches: Iterable[list[Span]] | None = None,
    ) -> list[DrugMention]:
        """Of one note, with offsets from its start. `matches` are its `terms`, if at hand."""
        found, matches = [], matches or self.terms(sentences)
        for sentence, terms, spans in zip(sentences, matches, marked or repeat(()), strict=False):
            drugs = {span: confidence for span, confidence in spans if span.label == self._label}
            own = {}
            for span, confidence in drugs.items():
                near = _overlapping(terms, span)
                if not any(_holds(term, span) for term in near):
                    own[span] = 1.0 if near else confidence
            kept, every = sorted(own), sorted(drugs)
            for term in (term for term in terms if not _overlapping(kept, term)):
                own[term] = 1.0 if _overlapping(every, term) else _TERM_ALONE
            for span, confidence in sorted(own.items()):
                name = " ".join(readable(sentence.text[span.start : span.end]).split()).strip(
                    "-,/ "
                )
                if len(name) > 1 and any(map(str.isalpha, name)):
                    at = span.shifted(sentence.start)
                    found.append(
                        DrugMention(at.start, at.end, name, self._concept(name), confidence)
                    )
        return found


def _overlapping(spans: Sequence[Span], other: Span) -> Sequence[Span]:
    """Of spans that are in order and apart."""
    first = bisect_right(spans, other.start, key=attrgetter("end"))
    return spans[first : bisect_left(spans, other.end, key=attrgetter("start"))]


def _holds(whole: Span, part: Span) -> bool:
    return whole.start <= part.start and part.end <= whole.end
