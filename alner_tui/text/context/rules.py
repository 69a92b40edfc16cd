"""Finding the cues in a sentence, and the spans that each one governs."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import compress, count, pairwise
from operator import itemgetter
from typing import NamedTuple

from alner_tui.config.context import ContextSettings
from alner_tui.text.context.allergy import ALLERGY
from alner_tui.text.context.family import FAMILY
from alner_tui.text.context.historical import HISTORICAL
from alner_tui.text.context.hypothetical import HYPOTHETICAL
from alner_tui.text.context.negated import NEGATED
from alner_tui.text.context.qualifier import END, WORD, Qualifier, Role, plain_word
from alner_tui.text.context.uncertain import UNCERTAIN
from alner_tui.text.documents import Sentence
from alner_tui.text.headings import standard_kind
from alner_tui.text.sections import ITEM
from alner_tui.text.spans import Attributes
from alner_tui.text.tokens import Offsets
from alner_tui.text.view import View

_QUALIFIERS = (NEGATED, UNCERTAIN, HYPOTHETICAL, HISTORICAL, FAMILY, ALLERGY)
ATTRIBUTES = tuple(qualifier.name for qualifier in _QUALIFIERS)

Cues = dict[str, str]  # Each attribute that holds, with the words that say so.

_ASCII_WORD = re.compile(WORD.pattern.replace(r"[^\W\d_]", "[A-Za-z]"), re.ASCII)  # Quicker.
_SUBJECT = 8  # Words between a span and a cue after it.
_PLURAL = ("were", "are", "have", "weren't", "aren't")
_CAUSES = frozenset("cause causes etiology etiologies aetiology aetiologies reasons".split())
_COURSES = frozenset(
    "worse worsened worsening better improved improving persists continues began started".split()
)
_SHORT_ITEM = 40  # Characters in a line of a list that has no bullets.


def as_attributes(cues: Iterable[str]) -> Attributes:
    return tuple((name, True) for name in sorted(cues))


def describe_cues(cues: Cues) -> str:
    """Such as `negated (denies); family (FH)`."""
    return "; ".join(f"{name} ({cue})" if cue else name for name, cue in cues.items())


class _Node:
    """A phrase so far: its role for each attribute, and the words that can follow."""

    __slots__ = ("cues", "following", "roles")

    def __init__(self) -> None:
        self.roles: dict[str, set[Role]] = {}
        self.cues: set[str] = set()  # The attributes that it can give, rather than only stop.
        self.following: dict[str, _Node] = {}

    def add(self, name: str, role: Role) -> None:
        self.roles.setdefault(name, set()).add(role)
        if role not in (Role.STOP, Role.IGNORE):
            self.cues.add(name)

    def found_in(self, words: Sequence[str]) -> Iterator[tuple[int, int, _Node]]:
        """Each phrase among the words, with its first word and the one after its last."""
        for first in compress(count(), map(self.following.__contains__, words)):
            node: _Node | None = self
            for stop in range(first, len(words)):
                if not (node := node and node.following.get(words[stop])):
                    break
                if node.roles:
                    yield first, stop + 1, node

    def at(self, words: Iterable[str]) -> _Node:
        node = self
        for word in words:
            node = node.following.get(word) or node.following.setdefault(word, _Node())
        return node


@cache
def _built_in() -> _Node:
    root = _Node()
    for qualifier in _QUALIFIERS:
        for words, role in qualifier.phrases():
            root.at(words).add(qualifier.name, role)
    return root


class _Hit(NamedTuple):
    first: int
    stop: int
    roles: set[Role]


class _Reading:
    """A sentence's words, and the phrases of each attribute among them."""

    def __init__(self, text: str, phrases: Sequence[_Node]) -> None:
        self.view = View(text)
        self._word = _ASCII_WORD if text.isascii() else WORD
        self.words = words = [*map(plain_word, self._word.findall(self.view.text)), END]
        # Most sentences have no cue, and finding that out takes far less than reading them.
        found = [pair for root in phrases for pair in root.found_in(words)]
        self.hits: dict[str, list[_Hit]] = {name: [] for *_, node in found for name in node.cues}
        if len(phrases) > 1:
            found.sort(key=itemgetter(0, 1))
        for name in self.hits:
            longest = {
                a: _Hit(a, b, node.roles[name]) for a, b, node in found if name in node.roles
            }
            hits: list[_Hit] = []
            for hit in longest.values():
                if not hits or hits[-1].stop < hit.stop:
                    hits.append(hit)
            self.hits[name] = [hit for hit in hits if Role.IGNORE not in hit.roles]

    @cached_property
    def matches(self) -> list[re.Match[str]]:
        return list(self._word.finditer(self.view.text))

    @cached_property
    def starts(self) -> list[int]:
        return list(map(re.Match.start, self.matches))

    def words_in(self, start: int, end: int) -> Offsets:
        first = bisect_right(self.starts, self.view.index(start)) - 1
        if first < 0 or self.matches[first].end() <= self.view.index(start):
            first += 1
        return first, bisect_left(self.starts, self.view.index(end))

    def quote(self, hit: _Hit) -> str:
        last = self.matches[min(hit.stop, len(self.matches)) - 1]
        return " ".join(self.view.text[self.starts[hit.first] : last.end()].split())

    def cue_before(self, name: str, first: int) -> str:
        hits, barrier = self.hits.get(name, ()), None
        for index in range(bisect_left(hits, first, key=lambda hit: hit.first) - 1, -1, -1):
            hit = hits[index]
            if barrier is not None and barrier != hit.stop:
                break
            # A cue may run into the span, as `no history of` does into `history of falls`.
            if Role.BEFORE in hit.roles or (Role.JUST_BEFORE in hit.roles and hit.stop == first):
                return self.quote(hit)
            if Role.STOP in hit.roles:
                if self.words[hit.first] not in (":", "with", "was", "is"):
                    break
                barrier = hit.first  # Straight after its cue, as in `Denies:`, it stops nothing.
        return ""

    def stands_alone(self, first: int, stop: int) -> bool:
        """Whether it is a terse statement, as in `No fever, rash worse` or `No fever, new rash`."""
        near, rest = self.words[max(first - 2, 0) : first + 1], self.words[stop : stop + 20]
        is_new = (",", "new") in pairwise(near) and "or" not in rest
        return is_new or (near[-2:-1] == [","] and not _COURSES.isdisjoint(rest[:1]))

    def cue_after(self, name: str, first: int, stop: int) -> str:
        if not _CAUSES.isdisjoint(self.words[max(first - 3, 0) : first]):
            return ""  # `Other causes of the rash were excluded` speaks of the causes.
        hits = self.hits.get(name, ())
        index = bisect_left(hits, stop, key=lambda hit: hit.first)
        for hit in hits[index : index + _SUBJECT]:
            if Role.JUST_AFTER in hit.roles and hit.first == stop:
                return self.quote(hit)
            if Role.AFTER in hit.roles and hit.first - stop <= _SUBJECT:
                # In `a rash and sepsis was excluded`, the verb has only one subject.
                is_list = not {",", "and", "("}.isdisjoint(self.words[stop : hit.first])
                return self.quote(hit) if not is_list or self.words[hit.first] in _PLURAL else ""
            if Role.STOP in hit.roles:
                break
        return ""


class ContextRules:
    """The built-in cues and a project's own. They give each span its attributes."""

    def __init__(self, settings: ContextSettings | None = None) -> None:
        own, settings = _Node(), settings or ContextSettings()
        for role, listed in (
            (Role.BEFORE, settings.before),
            (Role.AFTER, settings.after),
            (Role.STOP, settings.stops),
            (Role.IGNORE, settings.ignore),
        ):
            for name, phrases in listed.items():
                for phrase in phrases:
                    own.at(map(plain_word, WORD.findall(phrase))).add(name, role)
        self._phrases = (_built_in(), own) if own.following else (_built_in(),)

    def cues(self, sentence: Sentence, spans: Sequence[Offsets]) -> list[Cues]:
        """For spans that count from the sentence's start. Its passage shows a list's lead-in."""
        if not spans:
            return []
        reading, inherited = _Reading(sentence.text, self._phrases), self._inherited(sentence)
        kind, found = sentence.section_kind, []
        named = reading.hits.keys() | inherited.keys()
        if not (possible := [q for q in _QUALIFIERS if q.name in named or kind in q.sections]):
            return [{} for _ in spans]
        for start, end in spans:
            (first, stop), cues = reading.words_in(max(start, 0), end), {}
            for qualifier in possible:
                name = qualifier.name
                is_apart = qualifier is NEGATED and reading.stands_alone(first, stop)
                if cue := (
                    (not is_apart and reading.cue_before(name, first))
                    or reading.cue_after(name, first, stop)
                    or inherited.get(name)
                ):
                    cues[name] = cue
                elif kind in qualifier.sections and not _overrules(qualifier, reading, first):
                    cues[name] = sentence.section
            found.append(cues)
        return found

    def in_note(self, sentences: Sequence[Sentence], spans: Sequence[Offsets]) -> list[Cues]:
        """For spans that count from the note's start. Each is read in the sentence of its start."""
        ends, owned = [sentence.end for sentence in sentences], defaultdict(list)
        for number, (start, _) in enumerate(spans):
            owned[bisect_right(ends, start)].append(number)
        found: list[Cues] = [{} for _ in spans]
        for place, numbers in owned.items():
            for sentence in sentences[place : place + 1]:
                at = sentence.start
                own = [(spans[n][0] - at, spans[n][1] - at) for n in numbers]
                for number, cues in zip(numbers, self.cues(sentence, own), strict=True):
                    found[number] = cues
        return found

    def _inherited(self, sentence: Sentence) -> Cues:
        """What an item takes from the line that opens its list, such as `Call us if you have:`."""
        if not _is_item(sentence.text):
            return {}
        for other in reversed(sentence.passage):
            if other.start < sentence.start:
                if other.text.endswith(":"):
                    if standard_kind(other.text[:-1]):
                        break
                    lead = _Reading(other.text[:-1], self._phrases)
                    cues = {name: lead.cue_before(name, len(lead.words)) for name in lead.hits}
                    return cues if other.section == sentence.section else {}
                if not _is_item(other.text):
                    break
        return {}


def _is_item(text: str) -> bool:
    is_short = len(text) <= _SHORT_ITEM and not text.endswith(".") and ":" not in text
    return is_short or bool(ITEM.match(text))


def _overrules(qualifier: Qualifier, reading: _Reading, first: int) -> bool:
    near = reading.words[max(first - 40, 0) : first]
    return not set(qualifier.despite_section.split()).isdisjoint(near)
