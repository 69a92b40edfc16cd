"""What a term stands for, so that its synonyms can be counted together."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alner_tui.lexicon.archive import load_arrays, save_arrays
from alner_tui.lexicon.index import Hashes, HashSet, stem, without_possessives
from alner_tui.text.arrays import Positions
from alner_tui.text.tokens import split_words


class Concept(NamedTuple):
    """A vocabulary's code, which may be empty, and its preferred name."""

    code: str
    name: str


Terms = Mapping[str, Concept | None]  # Each term, with its concept if it has one.


@lru_cache(maxsize=1 << 18)
def _spelling(word: str) -> str:
    """`haemorrhage`, `oedema` and `sulphate` as Americans write them."""
    word = stem(word).replace("ae", "e").replace("oe", "e").replace("sulph", "sulf")
    return "" if word in "-.," else word


def term_key(phrase: str) -> str:
    """What a phrase shares with its other spellings, whatever their case, hyphens and plurals."""
    return " ".join(filter(None, map(_spelling, without_possessives(split_words(phrase)))))


def _hashed(phrases: Iterable[str]) -> Hashes:
    keys = (term_key(phrase).encode(errors="surrogatepass") for phrase in phrases)
    return np.frombuffer(b"".join(blake2b(key, digest_size=8).digest() for key in keys), "<u8")


def likeliest(term: str, concepts: Sequence[Concept]) -> Concept | None:
    """Of those that claim a term, the first that it names. A shared synonym belongs to none."""
    if len(concepts) == 1:
        return concepts[0]
    key, names = term_key(term), [term_key(concept.name) for concept in concepts]
    if key in names:
        return concepts[names.index(key)]
    return concepts[0] if len(set(names)) == 1 else None


@dataclass(frozen=True)
class ConceptTable:
    """The concepts of one list of terms, in arrays that load in an instant at any size."""

    keys: HashSet
    numbers: Positions  # Each key's concept, or -1.
    records: NDArray[np.uint8]  # Each concept's code, a tab and its name, end to end.
    edges: Positions

    @classmethod
    def build(cls, terms: Terms) -> ConceptTable:
        known = {term: concept for term, concept in terms.items() if concept}
        claims: dict[int, tuple[str, list[Concept]]] = {}
        for key, (term, concept) in zip(_hashed(known).tolist(), known.items(), strict=True):
            claims.setdefault(key, (term, []))[1].append(concept)
        numbers = {concept: n for n, concept in enumerate(dict.fromkeys(known.values()))}
        keys = sorted(claims)
        chosen = (likeliest(*claims[key]) for key in keys)
        records = ["\t".join(concept).encode(errors="replace") for concept in numbers]
        return cls(
            HashSet(np.array(keys, np.uint64)),
            np.array([numbers[concept] if concept else -1 for concept in chosen], np.int32),
            np.frombuffer(b"".join(records), np.uint8),
            np.cumsum([0, *map(len, records)]),
        )

    def find(self, phrases: Sequence[str]) -> list[Concept | None]:
        return [self._concept(place) for place in self.keys.locate(_hashed(phrases)).tolist()]

    def _concept(self, place: int) -> Concept | None:
        if place < 0 or (number := self.numbers[place]) < 0:
            return None
        record = self.records[self.edges[number] : self.edges[number + 1]]
        return Concept(*record.tobytes().decode().split("\t", 1))


class Concepts:
    """The concepts that several lexicons know, by entity type. An earlier table has priority."""

    def __init__(self, tables: Iterable[tuple[str, ConceptTable]] = ()) -> None:
        self.tables = list(tables)

    def find(self, label: str, phrases: Sequence[str]) -> list[Concept | None]:
        """The concept that each phrase, as a whole, stands for.

        A synonym follows its name into an earlier table, so `Lasix` takes furosemide's code.
        """
        found: list[Concept | None] = [None] * len(phrases)
        names = [phrases]
        for table in reversed([table for own, table in self.tables if own == label]):
            choices = zip(*map(table.find, names), found, strict=True)
            found = [next(filter(None, own), None) for own in choices]
            names.append([concept.name if concept else "" for concept in found])
        return found

    def save(self, path: Path) -> None:
        save_arrays(
            path, {n: (t.keys.hashes, t.numbers, t.records, t.edges) for n, t in self.tables}
        )

    @classmethod
    def load(cls, path: Path) -> Concepts:
        return cls(
            (label, ConceptTable(HashSet(keys), *rest))
            for label, (keys, *rest) in load_arrays(path)
        )
