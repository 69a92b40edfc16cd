"""The names under which events and drugs are counted."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from alner_tui.lexicon.concepts import Concepts, term_key
from alner_tui.store.cases.verdicts import NameKind
from alner_tui.text.documents import stable_hash

# A `severe rash` and a `drug-induced rash` are both a rash.
_QUALIFIER = re.compile(
    r"(?:(?:an?|the|new|mild|moderate|severe|marked|significant|recurrent|persistent|worsening"
    r"|grade \w+|\w+ ?[- ] ?(?:induced|associated|related)) )+(?=\w)",
    re.IGNORECASE,
)
_SITE = re.compile(r" (?:in|of|on|over) .*", re.IGNORECASE)  # As in `myalgia in both thighs`.
_MOST_MERGES = 20  # Names that are merged in a circle must still end.


class Name(NamedTuple):
    """Words with the same `key` are counted together. `code` is a vocabulary's, or empty."""

    key: str
    shown: str
    code: str = ""


class Names:
    """A lexicon's concept where it has one, and then whatever a reviewer merged that into."""

    def __init__(
        self,
        concepts: Concepts,
        labels: Mapping[NameKind, str],
        merged: Mapping[tuple[NameKind, int], str],
    ) -> None:
        self._concepts, self._labels, self.merged = concepts, labels, merged
        self._known: dict[tuple[NameKind, str], Name] = {}

    def event(self, words: str) -> Name:
        return self.of("event", words)

    def drug(self, words: str) -> Name:
        return self.of("drug", words)

    def of(self, kind: NameKind, words: str) -> Name:
        if (name := self._known.get((kind, words))) is None:
            name = self._known[kind, words] = self.lineage(kind, words)[-1]
        return name

    def lineage(self, kind: NameKind, words: str) -> list[Name]:
        """The words' own name, and each that it was merged into in turn."""
        names = [self.unmerged(kind, words)]
        while into := self.merged.get((kind, stable_hash(names[-1].key))):
            names.append(self.unmerged(kind, into)._replace(shown=into))
            if names[-1].key == names[-2].key or len(names) > _MOST_MERGES:
                break
        return names

    def unmerged(self, kind: NameKind, words: str) -> Name:
        qualifier = _QUALIFIER.match(words) if kind == "event" else None
        bare = words[qualifier.end() :] if qualifier else words
        forms = [words, bare, _SITE.sub("", bare)] if kind == "event" else [words]
        if concept := next(filter(None, self._concepts.find(self._labels[kind], forms)), None):
            return Name(term_key(concept.name), concept.name, concept.code)
        is_acronym = bare.isupper() and len(bare) <= 5
        shown = bare if is_acronym else " ".join(map(_lowered, bare.split()))
        return Name(term_key(bare) or bare, shown)


def _lowered(word: str) -> str:
    """Capitals that only begin a sentence, or shout, make no other name. `QT` keeps its own."""
    return word.lower() if word.istitle() or (word.isupper() and len(word) > 5) else word
