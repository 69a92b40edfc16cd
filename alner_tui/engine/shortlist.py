"""The part of a large pool that a round scores (after Tsvigun et al. 2022)."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

from alner_tui.lexicon import Lexicon
from alner_tui.text import Sentence

_SCANNED = 10  # Shortlists' worth of sentences that are searched for cues.


def shortlist(shuffled: Iterable[Sentence], size: int, cues: Lexicon) -> list[Sentence]:
    """Up to half with a cue, and the rest by chance, which finds what no lexicon knows."""
    drawn = list(islice(shuffled, size * (_SCANNED if cues.indexes else 1)))
    cued = _term_by_term(drawn, cues)[: size // 2] if len(drawn) > size else []
    chosen = {sentence.id: sentence for sentence in (*cued, *drawn[:size])}
    # Copies, as a sentence keeps its words once it is scored, and the pool outlives the round.
    return [replace(sentence) for sentence in islice(chosen.values(), size)]


def _term_by_term(sentences: Sequence[Sentence], cues: Lexicon) -> list[Sentence]:
    """Those with a cue. Each term gets a sentence before any gets a second."""
    met, turns = Counter[str](), []
    for row, (sentence, spans) in enumerate(zip(sentences, cues.match(sentences), strict=True)):
        if terms := {sentence.text[span.start : span.end].casefold() for span in spans}:
            turns.append((min(met[term] for term in terms), row))
            met.update(terms)
    return [sentences[row] for _, row in sorted(turns)]
