"""The design of the held-out sample. It never looks at a held-out label."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from math import ceil
from typing import NamedTuple

from alner_tui.evaluation.estimates import LEAST_COVER
from alner_tui.lexicon import Lexicon
from alner_tui.text import Sentence

_FEWEST_CHECKS = 20  # Of a wave, before any score speaks for it.
_LIKELY, _POSSIBLE = 8.0, 2.0  # How much more often than otherwise these strata are asked.
_RARE = 0.1  # Of the sentences. A plain sample finds enough of a type that is marked in more.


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


def focused(
    members: Sequence[SampleMember],
    closed: Collection[int],
    scores: Mapping[str, Mapping[int, float]],
    revision: int,
) -> list[SampleMember]:
    """The members that a model moves to new strata, which are asked more often.

    For each type, `scores` is 1 for a sentence that the model marks, and lower for the rest. The
    marked are `likely`, and the next three times as many `possible`. Every chance stays known:
    scores do not depend on lots, so the old strata keep a random sample; those that are `closed`
    stand only for themselves; and the others draw new lots.
    """
    rng, moved = random.Random(f"strata {revision}"), dict[int, SampleMember]()
    for wave in _by_wave(members):
        marked = {t: sum(own[m.sentence] == 1 for m in wave) for t, own in scores.items()}
        rare = sorted(
            (t for t in marked if 0 < marked[t] <= _RARE * len(wave)), key=marked.__getitem__
        )
        tiers = [(t, "likely", 1, _LIKELY) for t in rare] + [
            (t, "possible", 4, _POSSIBLE) for t in rare
        ]
        for label, tier, times, boost in tiers:
            ranked = sorted(wave, key=lambda m: -scores[label][m.sentence])[: times * marked[label]]
            boost = max(boost / len(rare), 1)
            for member in ranked:
                if member.boost < boost and member.sentence not in moved:
                    name = "asked" if member.sentence in closed else f"{label} {tier}"
                    moved[member.sentence] = member._replace(
                        stratum=f"{name} {revision}", lot=rng.random(), boost=boost
                    )
    return list(moved.values())


def _by_wave(members: Iterable[SampleMember]) -> Iterable[list[SampleMember]]:
    waves = defaultdict(list)
    for member in members:
        waves[member.wave].append(member)
    return waves.values()


def sampled_part(members: Sequence[SampleMember], answered: Collection[int]) -> list[SampleMember]:
    """The members of the waves that have enough checks."""
    return [m for wave in _by_wave(members) if not _lacking(wave, answered) for m in wave]


def checks_lacking(members: Sequence[SampleMember], answered: Collection[int]) -> int:
    """The fewest further checks after which a score can speak for some wave."""
    return min((_lacking(wave, answered) for wave in _by_wave(members)), default=0)


def _lacking(wave: Sequence[SampleMember], answered: Collection[int]) -> int:
    """A wave needs a number of checks, and one in nearly all of its strata."""
    checks = Counter(member.stratum for member in wave if member.sentence in answered)
    missed = [member for member in wave if member.stratum not in checks]
    if len(missed) <= (1 - LEAST_COVER) * len(wave):
        missed = [m for m in missed if m.boost > 1]  # Small, but they may hold most of a rare type.
    fewest = min(_FEWEST_CHECKS, ceil(len(wave) / 2))
    return max(fewest - checks.total(), len({member.stratum for member in missed}))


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
