"""The design of the held-out sample. It never looks at a held-out label."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from alner_tui.evaluation.estimates import LEAST_COVER
from alner_tui.lexicon import Lexicon
from alner_tui.text import Sentence

# For each rare type, each sentence's chance of holding it, as some model judges.
Scorer = Callable[[Sequence[Sentence]], Mapping[str, Sequence[float]]]

_FEWEST_CHECKS = 20  # Of a wave, before any score speaks for it.
_LIKELY, _POSSIBLE = 8.0, 2.0  # How much more often than otherwise these strata are asked.


class SampleMember(NamedTuple):
    """A held-out sentence that may be asked as a check."""

    sentence: int
    stratum: str
    lot: float  # A random number: a stratum's lowest is asked first.
    stands_for: float = 1.0  # Sentences, where only a share of the population is listed.
    boost: float = 1.0  # Of its stratum's share of the checks.
    wave: int = 1  # The drawing that listed it. No stratum is in two.
    importing: int = 1  # The import that brought it.


def stratify(sentences: Sequence[Sentence], lexicon: Lexicon) -> list[str]:
    """Each sentence's stratum: the type of its rarest lexicon cue, or "" if it has none."""
    cues = [{span.label for span in spans} for spans in lexicon.match(sentences)]
    counts = Counter(label for labels in cues for label in labels)
    return [min(labels, key=lambda t: (counts[t], t), default="") for labels in cues]


def stratify_by_chance(chances: Mapping[str, Sequence[float]]) -> dict[int, tuple[str, float]]:
    """The stratum and boost, by position, of the sentences that most probably hold a rare type.

    Those that the model would flag are `likely`, and the next three times as many `possible`.
    """
    strata: dict[int, tuple[str, float]] = {}
    for name, boost, times in (("likely", _LIKELY, 1), ("possible", _POSSIBLE, 4)):
        for label, own in sorted(chances.items(), key=lambda item: sum(item[1])):
            flagged = max(sum(chance >= 0.5 for chance in own), len(own) // 100)
            if flagged <= len(own) // 5:  # Else a plain sample finds enough of them.
                for row in sorted(range(len(own)), key=lambda row: -own[row])[: times * flagged]:
                    strata.setdefault(row, (f"{label} {name}", max(boost / len(chances), 1)))
    return strata


def sampled_part(members: Sequence[SampleMember], answered: Collection[int]) -> list[SampleMember]:
    """The members of the waves that have enough checks, in nearly all of their strata."""
    waves = defaultdict(list)
    for member in members:
        waves[member.wave].append(member)
    part = []
    for own in waves.values():
        sizes, checks = stratum_sizes(own), [m for m in own if m.sentence in answered]
        covered = sum(sizes[stratum] for stratum in {check.stratum for check in checks})
        is_enough = len(checks) >= min(_FEWEST_CHECKS, len(own) / 2)
        if is_enough and covered >= LEAST_COVER * sum(sizes.values()):
            part += own
    return part


def stratum_sizes(members: Iterable[SampleMember]) -> dict[str, float]:
    sizes: dict[str, float] = defaultdict(float)
    for member in members:
        sizes[member.stratum] += member.stands_for
    return dict(sizes)


def asking_order(members: Sequence[SampleMember]) -> dict[int, float]:
    """The sentences in order, each with its chance of inclusion were the sample to end there.

    Wherever it ends, each stratum has a simple random sample, in proportion to its boost and the
    square root of its size: that lifts rare cues, and leaves no stratum with a huge weight.
    """
    sizes, drawn, turns = stratum_sizes(members), Counter[str](), []
    for member in sorted(members, key=lambda member: member.lot):
        size, before = sizes[member.stratum], drawn[member.stratum]
        turn = before / size**0.5 / member.boost
        turns.append((turn, member.lot, member.sentence, (before + 1) / size))
        drawn[member.stratum] += 1
    return {sentence: inclusion for _, _, sentence, inclusion in sorted(turns)}
