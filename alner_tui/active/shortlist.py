"""The part of a large pool that a round scores (after Tsvigun et al. 2022)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice

from alner_tui.lexicon import Lexicon
from alner_tui.text import Sentence
from alner_tui.text.passages import passage_bounds
from alner_tui.text.view import searchable

_SCANNED = 10  # Shortlists' worth of sentences that are searched for cues.


def shortlist(shuffled: Iterable[Sentence], size: int, cues: Lexicon) -> list[Sentence]:
    """Up to three in four from passages with a cue. The rest find what no lexicon knows.

    A model reads a whole passage to score any of it, so a cue's neighbours cost nothing more.
    """
    drawn = list(islice(shuffled, size * (_SCANNED if cues.indexes else 1)))
    passages = defaultdict(list)
    for sentence in drawn:
        passages[_passage_of(sentence)].append(sentence)
    cued = dict.fromkeys(map(_passage_of, _term_by_term(drawn, cues) if len(drawn) > size else []))
    near_cues = islice((sentence for key in cued for sentence in passages[key]), size * 3 // 4)
    chosen = {sentence.id: sentence for sentence in (*near_cues, *drawn[:size])}
    return list(islice(chosen.values(), size))


def _passage_of(sentence: Sentence) -> tuple[str, tuple[int, int]]:
    return sentence.document, passage_bounds(sentence.start)


def _term_by_term(sentences: Sequence[Sentence], cues: Lexicon) -> list[Sentence]:
    """Those with a cue. The types take equal turns, and within a type so do its terms."""
    found = [
        {(span.label, searchable(sentence.text[span.start : span.end])) for span in spans}
        for sentence, spans in zip(sentences, cues.match(sentences), strict=True)
    ]
    variety = Counter(label for label, _ in set().union(*found))
    met, turns = Counter[tuple[str, str]](), []
    for row, terms in enumerate(found):
        if terms:
            turns.append((min(met[term] * variety[term[0]] for term in terms), row))
            met.update(terms)
    return [sentences[row] for _, row in sorted(turns)]
