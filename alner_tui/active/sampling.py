"""The design of the held-out sample. It looks at text and lexicon alone, never at a label."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from alner_tui.lexicon import Lexicon
from alner_tui.text import Sentence


class SampleMember(NamedTuple):
    """A held-out sentence that may be asked as a check."""

    sentence: int
    stratum: str
    lot: float  # A random number: a stratum's lowest is asked first.
    stands_for: float = 1.0  # Sentences, where only a share of the population is listed.


def stratify(sentences: Sequence[Sentence], lexicon: Lexicon) -> list[str]:
    """Each sentence's stratum: the type of its rarest lexicon cue, or "" if it has none."""
    cues = [{span.label for span in spans} for spans in lexicon.match(sentences)]
    counts = Counter(label for labels in cues for label in labels)
    return [min(labels, key=lambda t: (counts[t], t), default="") for labels in cues]


def stratum_sizes(members: Iterable[SampleMember]) -> dict[str, float]:
    sizes: dict[str, float] = defaultdict(float)
    for member in members:
        sizes[member.stratum] += member.stands_for
    return dict(sizes)


def asking_order(members: Sequence[SampleMember]) -> dict[int, float]:
    """The sentences in order, each with its chance of inclusion were the sample to end there.

    Wherever it ends, each stratum has a simple random sample, in proportion to the square root of
    its size: that lifts rare cues, and leaves no stratum with a huge weight.
    """
    sizes, drawn, turns = stratum_sizes(members), Counter[str](), []
    for member in sorted(members, key=lambda member: member.lot):
        size, before = sizes[member.stratum], drawn[member.stratum]
        turns.append((before / size**0.5, member.lot, member.sentence, (before + 1) / size))
        drawn[member.stratum] += 1
    return {sentence: inclusion for _, _, sentence, inclusion in sorted(turns)}
