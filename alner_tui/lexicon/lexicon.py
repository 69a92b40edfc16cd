"""A lexicon: an index of terms for each entity type."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from importlib.resources import files
from itertools import repeat
from operator import attrgetter
from pathlib import Path

import numpy as np

from alner_tui.lexicon.archive import load_arrays, save_arrays
from alner_tui.lexicon.concepts import Concept, ConceptTable, Terms
from alner_tui.lexicon.index import WINDOW, HashSet, TermIndex, Words, unshouted
from alner_tui.text import Example, Sentence, Span
from alner_tui.text.arrays import Positions, word_offsets
from alner_tui.text.tokens import split_words
from alner_tui.text.view import readable

_SENTENCES_AT_ONCE = 2_000  # Bounds the memory of MWOM's word subsets.
_ORDER = attrgetter("start", "end", "label")  # That of spans, and much quicker.


class Lexicon:
    """Lists of terms by entity type, and the means to find them in sentences."""

    def __init__(self, indexes: Mapping[str, TermIndex] | None = None) -> None:
        self.indexes = dict(sorted((indexes or {}).items()))

    @classmethod
    def of(cls, entries: Iterable[tuple[str, str]]) -> Lexicon:
        """From (type, term) pairs."""
        terms = defaultdict(list)
        for label, term in entries:
            terms[label].append(term)
        return cls({label: TermIndex.build(found) for label, found in terms.items()})

    def __or__(self, other: Lexicon) -> Lexicon:
        shared = self.indexes.keys() & other.indexes.keys()
        merged = {label: self.indexes[label] | other.indexes[label] for label in shared}
        return Lexicon(self.indexes | other.indexes | merged)

    def only(self, labels: Collection[str]) -> Lexicon:
        return Lexicon({label: index for label, index in self.indexes.items() if label in labels})

    def grown(self, examples: Iterable[Example]) -> Lexicon:
        """With the spans labelled so far as further terms."""
        return self | Lexicon.of(
            (span.label, _as_term(example.sentence.text, span))
            for example in examples
            for span in example.own_spans
            if span.end <= len(example.sentence.text)  # Half of a mention is no term.
        )

    def holds(self, label: str, phrases: Sequence[str]) -> list[bool]:
        """Whether each phrase, as a whole, is a term of the type."""
        if label not in self.indexes or not phrases:
            return [False] * len(phrases)
        words = Words([split_words(phrase) or ["."] for phrase in phrases])
        longest = self.indexes[label].longest_phrases(words)
        return list((longest[words.starts] == words.lengths).tolist())

    def match(self, sentences: Sequence[Sentence]) -> list[list[Span]]:
        """The terms in each sentence: leftmost and longest within a type; types may overlap."""
        found: list[list[Span]] = [[] for _ in sentences]
        for base, words, starts, ends in self._passes(sentences):
            for label, index in self.indexes.items():
                firsts, lasts = index.leftmost_phrases(words)
                spans = map(Span, starts[firsts].tolist(), ends[lasts].tolist(), repeat(label))
                for text, span in zip((base + words.text_of[firsts]).tolist(), spans, strict=True):
                    found[text].append(span)
        return found if len(self.indexes) < 2 else [sorted(spans, key=_ORDER) for spans in found]

    def mwom(self, sentences: Sequence[Sentence]) -> list[list[Span]]:
        """Multi-word terms whose content words lie within one window, in any order.

        A match's fragments are the words that matched.
        """
        found: list[list[Span]] = [[] for _ in sentences]
        for base, words, starts, ends in self._passes(sentences):
            for label, index in self.indexes.items():
                for first, bits in np.column_stack(index.loose_phrases(words)).tolist():
                    members = (first + step for step in range(WINDOW) if bits >> step & 1)
                    parts = tuple((starts.item(at), ends.item(at)) for at in members)
                    span = Span(parts[0][0], parts[-1][1], label, parts)
                    found[base + words.text_of.item(first)].append(span)
        return [sorted(spans) for spans in found]

    def _passes(
        self, sentences: Sequence[Sentence]
    ) -> Iterator[tuple[int, Words, Positions, Positions]]:
        for base in range(0, len(sentences) if self.indexes else 0, _SENTENCES_AT_ONCE):
            texts = [sentence.text for sentence in sentences[base : base + _SENTENCES_AT_ONCE]]
            split = list(map(split_words, texts))  # Not `words`, which every sentence would keep.
            yield base, Words(split), *word_offsets(texts, split)

    def digest(self) -> str:
        digest = sha256()
        for label, index in self.indexes.items():
            digest.update(label.encode())
            digest.update(index.phrases.hashes.tobytes())
        return digest.hexdigest()

    def save(self, path: Path) -> None:
        indexes = self.indexes.items()
        save_arrays(path, {label: [part.hashes for part in own.sets] for label, own in indexes})

    @classmethod
    def load(cls, path: Path) -> Lexicon:
        return cls({label: TermIndex(*map(HashSet, own)) for label, own in load_arrays(path)})


def _as_term(text: str, span: Span) -> str:
    term = " ".join(text[start:end] for start, end in span.pieces)
    return unshouted(readable(term)) if text.isupper() else term


def starter_terms(types: Iterable[str]) -> dict[str, Terms]:
    """The built-in terms of each type that has a starter file of its name.

    A line holds a concept's name, and then its synonyms.
    """
    starters = {
        entry.name.removesuffix(".txt").casefold(): entry
        for entry in (files("alner_tui.lexicon") / "starter").iterdir()
    }
    return {
        label: {
            term: Concept("", line.partition("|")[0])
            for line in file.read_text("utf-8").splitlines()
            if line[:1] not in "#"
            for term in line.split("|")
        }
        for label in types
        if (file := starters.get(label.casefold()))
    }


def starter_lexicon(types: Iterable[str]) -> Lexicon:
    return Lexicon({label: TermIndex.build([*own]) for label, own in starter_terms(types).items()})


def starter_tables(types: Iterable[str]) -> list[tuple[str, ConceptTable]]:
    return [(label, ConceptTable.build(own)) for label, own in starter_terms(types).items()]
