"""The form in which an attribute's cues are written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import lru_cache
from itertools import product

from alner_tui.text.headings import SectionKind

# A hyphen between two words is a space, so `3-day` and `3 day` are one phrase.
WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?|\d+(?:\.\d+)?|(?<!\w)-|-(?!\w)|[^\w\s-]")
END = "$"  # The word that follows a sentence's last.
_NUMBERS = frozenset("one two three four five six seven eight nine ten twelve few several".split())


@lru_cache(maxsize=1 << 16)
def plain_word(word: str) -> str:
    """A word as cues are compared with it. Every number is 0."""
    word = word.casefold().replace("’", "'")
    return "0" if word[0].isdigit() or word in _NUMBERS else word


class Role(IntEnum):
    """What a phrase does."""

    BEFORE = auto()  # It governs what follows, up to a stop.
    JUST_BEFORE = auto()
    AFTER = auto()  # It governs the subject of its clause.
    JUST_AFTER = auto()
    STOP = auto()
    IGNORE = auto()  # It holds a shorter cue or stop, and is neither.


@dataclass(frozen=True)
class Qualifier:
    """The cues of one attribute.

    Phrases are parted by two spaces or a line end. Within one, `a|b` is either word, `a_b` is two
    words as one choice, and `[a|b]` may be left out. The longest phrase at a place wins.
    """

    name: str
    before: str = ""
    just_before: str = ""
    after: str = ""
    just_after: str = ""
    stop: str = ""
    ignore: str = ""
    sections: tuple[SectionKind, ...] = ()  # In these, it holds without a cue.
    despite_section: str = ""  # Words that say otherwise, anywhere before the span.

    def phrases(self) -> Iterator[tuple[tuple[str, ...], Role]]:
        for role in Role:
            for phrase in re.split(r"\s{2,}", getattr(self, role.name.lower()).strip()):
                for words in product(*map(_choices, phrase.split())) if phrase else ():
                    yield tuple(" ".join(words).replace("_", " ").split()), role


def _choices(part: str) -> list[str]:
    return ["", *part[1:-1].split("|")] if part.startswith("[") else part.split("|")


# Where a new statement begins, whatever the attribute.
TURNS = """
    ;  but  however  although  though  whereas  except  apart|aside from  nevertheless  yet
    presented|presents|presenting  admitted  now  currently  today  0 )
"""
NEW_CLAUSES = """
    ,|and|so|then he|she|they|we|i|it|there|pt|patient|the_patient|his|her
    who  when  until  subsequently  later
"""
