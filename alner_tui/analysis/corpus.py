"""What a project's corpus holds, and what should be looked at before anyone trains on it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from alner_tui.store import Project
from alner_tui.store.documents import count_documents
from alner_tui.store.labels import Consensus
from alner_tui.store.project import SPLITS
from alner_tui.store.sentences import read_sentences, with_consensus
from alner_tui.text import Sentence, Span
from alner_tui.text.bio import flatten
from alner_tui.text.tokens import split_words
from alner_tui.text.view import readable

CHECKS = {
    "shared_with_train": "Sentences that are also in train, which flatters scores",
    "groups_in_train": "Patients or source documents that are also in train, which flatters scores",
    "untrained_types": "Types that have no span in train",
    "duplicate_documents": "Documents that repeat an earlier one",
    "duplicate_sentences": "Sentences that repeat an earlier one",
    "cut_words": "Spans that start or end inside a word",
    "padded_spans": "Spans that start or end with white space",
    "crossing_spans": "Spans that cross sentences, and are learned in parts",
    "overlapped_spans": "Spans that overlap a shorter one, and are not learned whole",
    "conflicts": "Phrases labelled in two ways, which context may justify",
    "disputed": "Sentences on which annotators disagree, which neither train nor score",
}
_MOST_CASES = 20


class Occurrence(NamedTuple):
    """Where a check found something, and the words there."""

    place: str
    phrase: str = ""


@dataclass
class Finding:
    """How often a check found something, with the first few places."""

    count: int = 0
    cases: list[Occurrence] = field(default_factory=list, repr=False)

    def add(self, place: str, phrase: str = "") -> None:
        self.count += 1
        if len(self.cases) < _MOST_CASES:
            self.cases.append(Occurrence(place, phrase))


@dataclass
class SplitStatistics:
    """Of one split. `labelled` counts the sentences that can train or score."""

    documents: int = 0
    groups: int = 0
    sentences: int = 0
    held_out: int = 0
    labelled: int = 0
    types: Counter[str] = field(default_factory=Counter)
    checks: dict[str, Finding] = field(default_factory=lambda: {c: Finding() for c in CHECKS})

    def as_json(self) -> dict[str, Any]:
        """With places but no phrases, as this form tends to end up in logs."""
        checks = {
            name: {"count": finding.count, "cases": [case.place for case in finding.cases]}
            for name, finding in self.checks.items()
        }
        return vars(self) | {"spans": self.types.total(), "checks": checks}


def survey(project: Project) -> dict[str, SplitStatistics]:
    train = _Survey(project, "train", None)
    return {
        split: (train if split == "train" else _Survey(project, split, train)).statistics
        for split in SPLITS
    }


def _plain(text: str) -> str:
    return " ".join(readable(text).casefold().split())


class _Survey:
    def __init__(self, project: Project, split: str, train: _Survey | None) -> None:
        self.train = train
        self.statistics = SplitStatistics(types=Counter(dict.fromkeys(project.types().names, 0)))
        self.checks = self.statistics.checks
        self.texts: set[int] = set()
        self.groups: set[str] = set()
        self.readings: dict[str, dict[str, Finding]] = defaultdict(lambda: defaultdict(Finding))
        self._documents: set[int] = set()
        self._document: tuple[str, int] | None = None  # The one being read, and its hash so far.
        for sentence, consensus in with_consensus(project, read_sentences(project, split)):
            self._check_text(sentence)
            self._check_labels(sentence, consensus)
        self._end_document()
        statistics = self.statistics
        statistics.documents, statistics.groups, statistics.held_out = count_documents(
            project, split
        )
        self._compare()

    def _check_text(self, sentence: Sentence) -> None:
        text = hash(_plain(sentence.text))
        if text in self.texts:
            self.checks["duplicate_sentences"].add(_place(sentence))
        if self.train and text in self.train.texts:
            self.checks["shared_with_train"].add(_place(sentence))
        self.texts.add(text)
        self.groups.add(sentence.group)
        self.statistics.sentences += 1
        if self._document and self._document[0] == sentence.document:
            text = hash((self._document[1], text))
        else:
            self._end_document()
        self._document = sentence.document, text

    def _end_document(self) -> None:
        if self._document:
            name, text = self._document
            if text in self._documents:
                self.checks["duplicate_documents"].add(name)
            self._documents.add(text)

    def _check_labels(self, sentence: Sentence, consensus: Consensus) -> None:
        self.statistics.labelled += consensus.is_usable
        if consensus.disputed:
            self.checks["disputed"].add(_place(sentence))
        text, own = sentence.text, [span for span in consensus.spans if span.start >= 0]
        lost = _lost_in_training(own, text)
        for span in own:
            self.statistics.types[span.label] += 1
            phrase = " ".join(text[start:end] for start, end in span.pieces)
            place = _place(sentence, span)
            edges = (edge for piece in span.pieces for edge in piece)
            faults = {
                "cut_words": any(_is_inside_word(text, edge) for edge in edges),
                "padded_spans": phrase != phrase.strip() and span.end <= len(text),
                "crossing_spans": span.end > len(text),
                "overlapped_spans": span in lost,
            }
            for name in filter(faults.get, faults):
                self.checks[name].add(place, phrase)
            if span.end <= len(text):
                self.readings[_plain(phrase)][span.label].add(place)

    def _compare(self) -> None:
        mixed = [
            (sorted(ways.items(), key=lambda way: -way[1].count), phrase)
            for phrase, ways in self.readings.items()
            if len(ways) > 1
        ]
        for ways, phrase in sorted(mixed, key=lambda item: -item[0][1][1].count):
            counts = (f"{label} {uses.count} ({uses.cases[0].place})" for label, uses in ways)
            self.checks["conflicts"].add(", ".join(counts), phrase)
        if self.train:
            for group in sorted(self.groups & self.train.groups):
                self.checks["groups_in_train"].add(group)
            for label in +self.statistics.types:
                if not self.train.statistics.types[label]:
                    self.checks["untrained_types"].add(label)


def _place(sentence: Sentence, span: Span | None = None) -> str:
    start, end = (span.start, span.end) if span else (0, len(sentence.text))
    return f"{sentence.document} at {sentence.start + start}-{sentence.start + end}"


def _is_inside_word(text: str, edge: int) -> bool:
    """Letters part from digits, as in the tokenizer: `500mg` holds two words."""
    pair = text[edge - 1 : edge + 1] if 0 < edge < len(text) else ""
    return pair.isdigit() or (pair.isalpha() and len(split_words(pair)) == 1)


def _lost_in_training(spans: list[Span], text: str) -> set[Span]:
    if not any(first.overlaps(second) for first, second in pairwise(spans)):
        return set()
    kept = set(flatten(spans, text))
    return {span for span in spans if not kept.issuperset(flatten([span], text))}
