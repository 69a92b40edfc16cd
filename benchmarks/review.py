"""`alner cases` from no labels: how soon a reviewer finds the events, and how true the audit is.

    python -m benchmarks.review [--notes pool] [--learner features] [--train]

A script that knows the gold spans answers the review. It reads a case's sentence, confirms or
rejects, and adds any other event of that sentence. A note is found once such a sentence is read.
Two other orders of reading stand beside it; like `p`, they pass over the notes that were found.
"""

import argparse
import random
import re
import shutil
import tempfile
from functools import cache
from math import ceil
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.stats import hypergeom
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from alner_tui.evaluation.audit import Stratum, draw_sample, interval_of_total
from alner_tui.formats.reading import read_documents
from alner_tui.lexicon import starter_lexicon
from alner_tui.store import Project
from alner_tui.store.importing import import_documents
from alner_tui.store.sentences import read_sentences
from alner_tui.text import Document
from alner_tui.workflows.cases.auditing import unaudited
from alner_tui.workflows.cases.review import Review
from alner_tui.workflows.cases.search import CaseSearch
from alner_tui.workflows.cases.subject import open_subject
from benchmarks.corpora import CORPORA, WORK, print_table

SHARES = (0.01, 0.02, 0.03, 0.05, 0.075, 0.1)
AUDITED_AT = (0.02, 0.05)
RANK_EVERY = 10  # Answers. The screen's search ranks after each, which would only take longer.
CAUSAL = re.compile(
    r"induced|discontinu|stopped|withdr[ae]w|due to|secondary to|caused by|side.effect|adverse"
    r"|toxicity|overdose|reaction|developed",
    re.IGNORECASE,
)


class Reading:
    """The sentences that were read, and the notes with an event that were found."""

    def __init__(self, notes, sentences):
        self.events = {
            s.id: [e for e in notes[s.document].spans if e.start < s.end and s.start < e.end]
            for s in sentences
        }
        self.wanted = {name for name, note in notes.items() if note.spans}
        self.read, self.found = set(), {}  # Each note, with the share read by then.

    def take(self, sentence):
        self.read.add(sentence.id)
        if self.events[sentence.id]:
            self.found.setdefault(sentence.document, self.share)
        return self.events[sentence.id]

    @property
    def share(self):
        return len(self.read) / len(self.events)

    def row(self, among):
        took = np.sort([self.found.get(name, 1) for name in self.wanted & among])
        most = took[ceil(0.9 * len(took)) - 1]
        needed = f"{most:.1%}" if most < 1 else f"over {SHARES[-1]:.0%}"
        return [*(f"{np.mean(took <= share):.1%}" for share in SHARES), needed]


def keyword_order(sentences):
    """A drug and a causal word; then a causal word in a note with a drug; then any causal word."""
    has_drug = list(map(bool, starter_lexicon(["Drug"]).match(sentences)))
    notes = {sentence.document for sentence, has in zip(sentences, has_drug, strict=True) if has}
    scores = [
        bool(CAUSAL.search(s.text)) * (1 + has + (s.document in notes)) + has / 2
        for s, has in zip(sentences, has_drug, strict=True)
    ]
    return np.argsort(-np.array(scores), kind="stable")


def keywords(reading, sentences):
    for row in keyword_order(sentences):
        if sentences[row].document not in reading.found and reading.share < SHARES[-1]:
            reading.take(sentences[row])
    return reading


def relevance_feedback(reading, sentences):
    """As ASReview: TF-IDF, a balanced linear model, the likeliest first. Keywords start it."""
    texts = [sentence.text for sentence in sentences]
    vectors = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit_transform(texts)
    order, labels = keyword_order(sentences), {}
    while reading.share < SHARES[-1]:
        fresh = (r for r in order if r not in labels and sentences[r].document not in reading.found)
        for _, row in zip(range(RANK_EVERY), fresh, strict=False):
            labels[row] = bool(reading.take(sentences[row]))
        if len(set(labels.values())) > 1:
            model = LogisticRegression(class_weight="balanced")
            model.fit(vectors[list(labels)], list(labels.values()))
            order = np.argsort(-model.decision_function(vectors))
    return reading


def answer(review, reading):
    visit = review.visit
    sentence = visit.sentence(visit.finding.sentence)
    start, end = sentence.start + visit.finding.start, sentence.start + visit.finding.end
    events = reading.take(sentence)
    is_event = any(event.start < end and start < event.end for event in events)
    if events and not is_event:
        review.add_event([(events[0].start, events[0].end)])
        review.decide(True)
    if review.visit is visit:
        review.decide(is_event)


def review_cases(reading, project, flags, new_patients_only, retrains):
    """Also gives, at each of `AUDITED_AT`, whether each patient left has an event, by rank."""
    subject = open_subject(project, project.settings(flags), "ADE")
    search = CaseSearch(open_subject(Project(project.root), subject.settings, "ADE"))
    review, left = Review(subject, "script", 0), {}
    review.new_patients_only = new_patients_only
    while reading.share < SHARES[-1]:
        while search.step(may_train=retrains):
            pass
        review.poll()
        for share in (share for share in AUDITED_AT if share <= reading.share):
            left.setdefault(share, [name in reading.wanted for name, _ in unaudited(subject)])
        if not review.visit:
            break
        for _ in range(RANK_EVERY):
            if review.visit:
                answer(review, reading)
    return reading, left


def first_drugs(search, notes, sentences):
    """How often the first drug of a gold event's likeliest finding is a gold one, or part of it."""
    places, right = {sentence.id: sentence for sentence in sentences}, {}
    for found in search.findings():
        sentence, first = places[found.sentence], "".join(found.drugs[:1]).casefold()
        start, end = sentence.start + found.start, sentence.start + found.end
        for event in notes[sentence.document].spans if sentence.document in notes else ():
            if event.start < end and start < event.end:
                gold = [drug.casefold() for drug in event.drugs]
                is_right = any(first in drug or drug in first for drug in gold) if first else False
                right.setdefault((sentence.document, event), (is_right, first in gold))
    total = sum(len(note.spans) for note in notes.values())
    counts = map(sum, zip(*right.values(), strict=True))
    return [total, len(right), *(f"{n / len(right):.1%}; {n / total:.1%} of all" for n in counts)]


@cache
def plain_interval(size, read, found):
    """The exact interval of a simple random sample."""
    totals = np.arange(size + 1)
    tails = hypergeom.sf(found - 1, size, totals, read), hypergeom.cdf(found, size, totals, read)
    return totals[np.minimum(*tails) > 0.025][[0, -1]]


def audits(has_event, read, times=500):
    """How often the interval holds the truth, and its mean width; then those of plain samples."""
    rng, size, truth = random.Random(0), len(has_event), sum(has_event)
    own, plain, same = [], [], []
    for _ in range(times):
        listed, strata = draw_sample(size, rng), []
        for number in sorted({draw.stratum for draw in listed}):
            members = round(sum(1 / draw.chance for draw in listed if draw.stratum == number))
            events = [has_event[draw.rank] for draw in listed[:read] if draw.stratum == number]
            strata.append(Stratum(members, len(events), sum(events)))
        own.append(interval_of_total(strata))
        found = sum(rng.sample(has_event, read))
        plain.append(plain_interval(size, read, found))
        same.append(interval_of_total([Stratum(size, read, found)]))
    return [
        f"{fmean(low <= truth <= high for low, high in each):.1%}, "
        f"{fmean(high - low for low, high in each):.0f} wide"
        for each in (own, plain, same)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", default="pool,test", help="pool is the part to tune on")
    parser.add_argument("--learner")
    parser.add_argument("--train", action="store_true", help="also train on verdicts; it is slow")
    options = parser.parse_args()
    paths = [CORPORA / "cases" / f"{name}.jsonl" for name in options.notes.split(",")]
    notes = {note.id: note for note in read_documents(paths)}
    scored, flags = WORK / f"review-{options.notes}", {"learner": options.learner}
    if not scored.exists():
        import_documents(Project.create(scored), (Document(n.id, n.text) for n in notes.values()))
    project = Project(scored)
    search = CaseSearch(open_subject(project, project.settings(flags), "ADE"))
    search.finish()
    sentences, readings = list(read_sentences(project)), {}
    for title, new_only in (("every case", False), ("new patients only (`p`)", True)):
        with tempfile.TemporaryDirectory() as folder:
            copy = Project(shutil.copytree(scored, Path(folder) / "project"))
            reading = Reading(notes, sentences)
            _, left = review_cases(reading, copy, flags, new_only, options.train)
        readings[f"alner, {title}"] = reading
    for title, method in (("Keywords", keywords), ("TF-IDF feedback", relevance_feedback)):
        readings[title] = method(Reading(notes, sentences), sentences)
    last = {note.id: note for note in read_documents(paths[-1:])}
    for part, own in {options.notes: notes, paths[-1].stem: last}.items():
        header = ["Sentences read", *(f"{share:.1%}" for share in SHARES), "To find 90%"]
        rows = ([title, *each.row(own.keys())] for title, each in readings.items())
        count = len(reading.wanted & own.keys())
        print_table(f"{part}: found, of {count} notes with an event", header, rows)
        header = ["Events", "With a finding", "Right, in part", "Right, exactly"]
        print_table(f"{part}: the first drug", header, [first_drugs(search, own, sentences)])
    header = ["After reading", "Missed", "Audited", "alner", "Plain, exact", "Plain, same interval"]
    rows = (
        [f"{share:.0%}", f"{sum(own)} of {len(own):,}", read, *audits(own, read)]
        for share, own in left.items()
        for read in (100, 200)
    )
    print_table("500 audits: intervals that hold the truth", header, rows)


if __name__ == "__main__":
    main()
