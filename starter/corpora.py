"""The starter's training text, drawn afresh for each epoch."""

import csv
import json
import random
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from alner_tui.lexicon import starter_lexicon
from alner_tui.text import Sentence, Span
from starter import synthetic

# An epoch holds every note with an event several times, and a share of the other text.
EVENT_NOTE_REPEATS, QUIET_SHARE, OTHER_SHARE, SYNTHETIC_NOTES = 3, 0.3, 0.3, 1_200
INSERTED_SHARE = 0.5  # Of phee's sentences about a patient, those that are set inside a note.
SWAPPED_SHARES = {"ADE": 0.4, "Drug": 0.4, "suspect": 0.4}

# What each corpus's types are to the starter. Any other type gets a head that only trains.
SHARED_TYPES = {
    "cases-extra": {"ADE": ["ADE"]},
    "phee": {
        name: [name] for name in ("Dosage", "Drug", "Duration", "Frequency", "Reason", "Route")
    },
    "cdr-rare": {"Drug": ["Drug"], "Disease": ["Condition"], "ADE": ["Condition"]},
    "chia": {"Drug": ["Drug"], "Condition": ["Condition"]},
    "ncbi": {"Disease": ["Condition"]},
    "tac": {},
}
# A sentence of phee that tells of a patient, rather than of what a drug can do.
_OF_A_PATIENT = re.compile(
    r"\b(year[- ]old|developed|presented|he|she|report|describe|case of"
    r"|patient (who|with|was)|in an? )",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Text:
    """Some text, labelled for the types in `offered`. Spans of different types may overlap."""

    text: str
    spans: tuple[Span, ...]
    offered: frozenset[str]


def read_corpus(root: Path, name: str) -> list[Text]:
    """The pool, less any text that the test split has too."""
    pool, test = (
        [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []
        for path in (root / name / "pool.jsonl", root / name / "test.jsonl")
    )
    unseen = {row["text"] for row in test}
    heads = {
        label: SHARED_TYPES[name].get(label, [f"{name} {label}"])
        for label in {span["label"] for row in pool for span in row["spans"]}
    }
    offered, texts = frozenset().union(*heads.values()), []
    for row in pool:
        if row["text"] in unseen:
            continue
        spans = [Span(s["start"], s["end"], t) for s in row["spans"] for t in heads[s["label"]]]
        text = Text(row["text"], tuple(spans), offered)
        if name == "cases-extra":
            text = _with_suspects(text, {d for span in row["spans"] for d in span["drugs"]})
        if name == "phee" and _OF_A_PATIENT.search(text.text):
            events = [replace(s, label="ADE") for s in spans if s.label == "phee ADE"]
            text = Text(text.text, (*spans, *events), offered | {"ADE"})
        texts.append(text)
    return texts


def _with_suspects(note: Text, drugs: set[str]) -> Text:
    """Learning which drug is blamed teaches the link that makes a condition an adverse event."""
    found = (re.finditer(rf"\b{re.escape(drug)}\b", note.text, re.IGNORECASE) for drug in drugs)
    spans = {Span(*match.span(), "suspect") for matches in found for match in matches}
    return Text(note.text, (*note.spans, *sorted(spans)), note.offered | {"suspect"})


class Mixture:
    """The corpora in the proportions that the starter trains on."""

    def __init__(self, shared: Path, without: list[str], seed: int) -> None:
        names = [name for name in SHARED_TYPES if name not in without]
        self.corpora = {name: read_corpus(shared / "corpora", name) for name in names}
        self.rng, self.mentions = random.Random(seed), defaultdict(list)
        for text in self.texts():
            for span in text.spans:
                if span.end - span.start < 40:
                    self.mentions[span.label].append(text.text[span.start : span.end])
        self.mentions["suspect"] += self.mentions["Drug"]
        with (shared / "lexicons" / "drugbank_vocabulary.csv").open(encoding="utf-8") as file:
            drugs = [row["Common name"] for row in csv.DictReader(file)]
        self.mentions["Drug"] += [drug for drug in drugs if drug.isalpha()]
        notes = self.corpora["cases-extra"]
        found = starter_lexicon(["Drug"]).match([Sentence(0, note.text) for note in notes])
        # A note that names a drug and has no event is the hardest kind of negative.
        self.with_drugs = {note for note, drugs in zip(notes, found, strict=True) if drugs}
        self.heads = sorted({*synthetic.TYPES}.union(*(text.offered for text in self.texts())))

    def texts(self) -> list[Text]:
        return [text for corpus in self.corpora.values() for text in corpus]

    def epoch(self) -> list[list[Text]]:
        """Passages, each of one or more texts that are read together."""
        rng, passages = self.rng, []
        notes = self.corpora["cases-extra"]
        quiet = [note for note in notes if not note.spans]
        passages += [[self._swapped(note)] for note in notes * EVENT_NOTE_REPEATS if note.spans]
        passages += [
            [note] for note in quiet if note in self.with_drugs or rng.random() < QUIET_SHARE
        ]
        for text in self.corpora.get("phee", []):
            text = self._swapped(text)
            if "ADE" in text.offered and rng.random() < INSERTED_SHARE:
                passages.append(self._inserted(text, rng.choice(quiet)))
            else:
                passages.append([text])
        for name in sorted(self.corpora.keys() - {"cases-extra", "phee"}):
            drawn = rng.sample(self.corpora[name], int(OTHER_SHARE * len(self.corpora[name])))
            while drawn:
                passages.append(
                    [self._swapped(drawn.pop()) for _ in drawn[: rng.choice([1, 1, 2, 5])]]
                )
        for _ in range(SYNTHETIC_NOTES):
            text, spans = synthetic.synthetic_note(rng)
            passages.append([self._swapped(Text(text, tuple(spans), frozenset(synthetic.TYPES)))])
        return passages

    def _inserted(self, sentence: Text, note: Text) -> list[Text]:
        """The sentence among a few of a note's own."""
        parts = [replace(note, text=part) for part in re.split(r"(?<=\.) ", note.text)]
        at = self.rng.randint(0, len(parts))
        return [*parts[:at][-2:], sentence, *parts[at:][:2]]

    def _swapped(self, text: Text) -> Text:
        """Some drugs and events under other names, so that their context has to be learned."""
        names: dict[str, str | None] = {}
        edits: list[tuple[Span, str]] = []
        for span in sorted(text.spans):
            share = SWAPPED_SHARES.get(span.label, 0)
            is_nested = any(
                o.overlaps(span) and (o.start, o.end) != (span.start, span.end) for o in text.spans
            )
            if share and not is_nested and not (edits and edits[-1][0].overlaps(span)):
                new = (
                    self.rng.choice(self.mentions[span.label])
                    if self.rng.random() < share
                    else None
                )
                if new := names.setdefault(text.text[span.start : span.end].casefold(), new):
                    edits.append((span, new))
        words = text.text
        for span, new in reversed(edits):
            words = words[: span.start] + new + words[span.end :]

        def moved(offset: int) -> int:
            return offset + sum(len(new) - (s.end - s.start) for s, new in edits if s.end <= offset)

        spans = (Span(moved(s.start), moved(s.end), s.label) for s in text.spans)
        return Text(words, tuple(spans), text.offered)
