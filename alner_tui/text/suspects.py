"""The drugs that a note blames for an event, likeliest first.

Each mention of a drug gets a score from its place and from the words around it. A drug's chance is
the sum over its mentions. The weights were fitted to model-labelled case reports.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from math import exp, log, log1p, sqrt
from operator import attrgetter
from typing import NamedTuple

from alner_tui.text.documents import Sentence
from alner_tui.text.headings import SectionKind
from alner_tui.text.tokens import Offsets
from alner_tui.text.view import readable

_STOPPED = "discontinu|stop|withdr[ae]w|withh[eo]ld|held|hold|ceas|cessat|suspend|interrupt|d/c"
_FEW_WORDS = r"(?:[\w/-]+,? ){0,3}"
_CUES_BEFORE = {
    "blamed": r"\b(?:(?:due|secondary|attribut\w+|related|reaction|allergy|sensitivity) to|2/2"
    r"|(?:caused|induced|triggered) by|associated with|from|(?:effects?|overdose|ingestion) of)",
    "preceded": r"\b(?:after|following|since|during|on|under|post|while|receiv\w+|taking|taken)",
    "stopped": rf"\b(?:{_STOPPED})\w*",
    "remedy": r"\b(?:(?:treated|managed|replaced|improved|resolved) (?:with|by)|started on|reversed"
    r"|(?:switched|changed|responded|responsive) to|given|required|requiring)",
}
_CUES_AFTER = {
    "blamed": r"\W{0,2}(?:induced|associated|related|toxicity|overdose|poisoning|intoxication"
    r"|allergy|hypersensitivity|caus\w+)",
    "stopped": rf"[^.;]{{0,40}}?\b(?:{_STOPPED})",
    "remedy": r"[^.;]{0,30}?\b(?:was|were) (?:started|given|initiated|administered|added|begun)",
}
_BEFORE = {name: re.compile(f"{cue} {_FEW_WORDS}$") for name, cue in _CUES_BEFORE.items()}
_AFTER = {name: re.compile(cue) for name, cue in _CUES_AFTER.items()}
_CLASS = re.compile(r"(?:therap(?:y|ies)|treatment|drugs?|medications?|agents?|biotics?|tors?)$")
_SPACES = re.compile(r"\s\s+|[^\S ]")
_NEAR = 60  # Characters on each side of a drug in which cues are looked for.
_NEAREST = 60  # Mentions on each side of an event. With all, a long list would take hours.
_MOST, _LEAST_SHARE = 5, 0.1  # A drug is listed if it has this share of the first one's chance.
_STRONG = 7  # The summed score of a drug that is plainly blamed.
_NO_DRUG, _NONE_STOPPED = 0.02, 0.4

WEIGHTS = {
    "doubt": -4.0,
    "same sentence": 0.8,
    "distance before": -0.3,
    "distance after": -1.6,
    "comes after": -0.7,
    "blamed": 1.3,
    "preceded": 0.6,
    "stopped": 1.6,
    "remedy": -1.4,
    "is class": -1.3,
    "among allergies": -3.0,
}


class DrugMention(NamedTuple):
    """A drug in a note. Mentions of the same `concept` count as one drug."""

    start: int
    end: int
    name: str
    concept: str
    confidence: float = 1.0


class Suspects:
    """The drugs of one note, ready to be ranked for each of its events."""

    def __init__(self, sentences: Sequence[Sentence], drugs: Sequence[DrugMention]) -> None:
        self._starts, drugs = [sentence.start for sentence in sentences], sorted(drugs)
        self._drugs, self._names = drugs, {drug.concept: drug.name for drug in reversed(drugs)}
        self._places = [self._place(drug.start) for drug in drugs]
        self._own = [_signs(sentences[p], d) for p, d in zip(self._places, drugs, strict=True)]
        # A remedy counts against a drug only if that comes after the event.
        self._scores = [
            sum(WEIGHTS[sign] * value for sign, value in own.items() if sign != "remedy")
            for own in self._own
        ]
        self._was_stopped = any(own["stopped"] for own in self._own)

    def _place(self, offset: int) -> int:
        return max(bisect_right(self._starts, offset) - 1, 0)

    def of(self, event: Offsets) -> tuple[str, ...]:
        """The names of the likeliest drugs, as their first mentions spell them."""
        chances = self._chances(event)
        ranked = sorted(chances, key=lambda name: -chances[name])[:_MOST]
        return tuple(name for name in ranked if chances[name] >= _LEAST_SHARE * chances[ranked[0]])

    def support(self, event: Offsets) -> float:
        """The share that is left of an adverse event's odds, if the note hardly blames a drug."""
        strength = min(sum(self._chances(event).values()) / _STRONG, 1)
        return max(sqrt(strength), _NO_DRUG) * (1 if self._was_stopped else _NONE_STOPPED)

    def _chances(self, event: Offsets) -> dict[str, float]:
        chances = defaultdict[str, float](float)
        (start, end), sentence = event, self._place(event[0])
        at = bisect_right(self._drugs, start, key=attrgetter("start"))
        near = slice(max(at - _NEAREST, 0), at + _NEAREST)
        columns = (self._drugs, self._places, self._own, self._scores)
        mentions = zip(*(column[near] for column in columns), strict=True)
        for drug, place, own, score in mentions:
            if (drug.start, drug.end) == event:
                continue
            if drug.start >= end:
                score += WEIGHTS["comes after"] + WEIGHTS["remedy"] * own["remedy"]
                score += WEIGHTS["distance after"] * log1p((drug.start - end) / 20)
            else:
                score += WEIGHTS["distance before"] * log1p(max(start - drug.end, 0) / 20)
            score += WEIGHTS["same sentence"] * (place == sentence)
            chances[self._names[drug.concept]] += exp(score)
        return chances


def _signs(sentence: Sentence, drug: DrugMention) -> dict[str, float]:
    start, end = drug.start - sentence.start, drug.end - sentence.start
    before, after = (
        _SPACES.sub(" ", readable(text).casefold())
        for text in (sentence.text[max(start - _NEAR, 0) : start], sentence.text[end : end + _NEAR])
    )
    signs: dict[str, float] = {
        name: bool(cue.search(before) or (name in _AFTER and _AFTER[name].match(after)))
        for name, cue in _BEFORE.items()
    }
    return signs | {
        "doubt": -log(max(drug.confidence, 0.01)),
        "is class": bool(_CLASS.search(drug.name.casefold())),
        "among allergies": sentence.section_kind is SectionKind.ALLERGIES,
    }
