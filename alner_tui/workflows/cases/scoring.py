"""From notes to findings: what a model suspects, what a lexicon matches, and what was labelled."""

from collections.abc import Iterator, Sequence
from itertools import islice, repeat

import numpy as np

from alner_tui.learners import Predictions, TrainedModel
from alner_tui.lexicon import Lexicon
from alner_tui.store.cases.findings import Finding
from alner_tui.store.cases.notes import Note
from alner_tui.store.sentences import with_consensus
from alner_tui.store.suggestions import read_suggestions
from alner_tui.text import Sentence, Span
from alner_tui.text.context import ContextRules
from alner_tui.text.suspects import Suspects
from alner_tui.workflows.cases.subject import Subject
from alner_tui.workflows.drugs import Marked

_LEAST = 0.01  # A reviewer wants even faint suspicions, at the end of the queue.
_EDGE, _SURE_EDGE = 0.4, 0.3  # A word is in a finding from this share of the peak, or this chance.
_TERM, _TERM_WITH_MODEL = 0.1, 0.005  # The chance of a lexicon's term.
_SUGGESTED = 0.5  # That of an imported suggestion with no confidence.
_NO_DRUG = 0.2  # What is left of the odds of an adverse event if its note names no drug.
_LINKING = frozenset(
    "a an and as at by for from her his in including of on or the to was were with".split()
)


class NoteScorer:
    """With no model, or one that lacks the type, the lexicon's terms are the only suspects."""

    def __init__(self, subject: Subject, model: TrainedModel | None, terms: Lexicon) -> None:
        self._subject, self._model, self._terms = subject, model, terms.only([subject.label])
        self._rules = ContextRules(subject.settings.context)
        self.knows_type = model is not None and subject.label in model.types

    def findings(self, notes: Sequence[Note]) -> Iterator[list[Finding]]:
        """For each note, in order."""
        sentences = [sentence for note in notes for sentence in note.sentences]
        marked: Iterator[Marked] = repeat(())
        suspected: Iterator[Marked] = repeat(())
        if self._model and sentences:
            found = self._model.predict(sentences)
            marked = map(list, map(zip, found.spans, found.confidences))
            suspected = _suspected(found, self._subject.label) if self.knows_type else suspected
        terms = iter(self._terms.match(sentences))
        for note in notes:
            own = (list(islice(each, len(note.sentences))) for each in (marked, suspected))
            yield list(self._of_note(note, next(own), next(own), terms))

    def _of_note(
        self, note: Note, marked: list[Marked], suspected: list[Marked], terms: Iterator[list[Span]]
    ) -> Iterator[Finding]:
        subject, project = self._subject, self._subject.project
        drugs = subject.drugs.mentions(note.sentences, marked)
        suspects = Suspects(note.sentences, drugs)
        term_chance = _TERM_WITH_MODEL if self.knows_type else _TERM
        odds = _NO_DRUG if subject.blames_drugs and not drugs else 1
        # The test split's labels are for scoring models, so a review is not told of them.
        labelled = with_consensus(project, note.sentences if note.split == "train" else ())
        answers = {sentence.id: consensus for sentence, consensus in labelled}
        offers = read_suggestions(project.db, project.types(), (s.id for s in note.sentences))
        for sentence, guesses, matches in zip(note.sentences, suspected, terms, strict=False):
            answer = answers.get(sentence.id)
            known = [span for span in answer.spans if span.label == subject.label] if answer else []
            spans = [(span, 1.0) for span in known if span.start >= 0]
            if not answer or (answer.types is not None and subject.label not in answer.types):
                offered = (
                    (offer.span, offer.confidence or _SUGGESTED)
                    for offer in offers.get(sentence.id, ())
                    if offer.span.label == subject.label and offer.span.start >= 0
                )
                others = [*offered, *guesses, *((term, term_chance) for term in matches)]
                for span, chance in sorted(others, key=lambda pair: -pair[1]):
                    if not any(span.overlaps(taken) for taken, _ in spans):
                        revised = odds * chance / (odds * chance + 1 - chance)
                        spans.append((_whole_term(span, matches), revised))
            yield from self._described(note, sentence, spans, suspects)

    def _described(
        self, note: Note, sentence: Sentence, spans: Marked, suspects: Suspects
    ) -> Iterator[Finding]:
        places = [(span.start, min(span.end, len(sentence.text))) for span, _ in spans]
        contexts = self._rules.cues(sentence, places)
        for (span, chance), (start, end), cues in zip(spans, places, contexts, strict=True):
            drugs = span.drugs or suspects.of((sentence.start + start, sentence.start + end))
            said = {name: cues.get(name, "") for name, _ in span.attributes} or cues
            facts = (sentence.text, note.patient, note.imported, round(chance, 4))
            yield Finding(sentence.id, start, end, *facts, drugs, said)


def _whole_term(span: Span, terms: Sequence[Span]) -> Span:
    """A model that is unsure may mark only the `failure` of `renal failure`."""
    holding = (term for term in terms if term.start <= span.start and span.end <= term.end)
    return span if span.attributes or span.drugs else next(holding, span)


def _can_bound(word: str) -> bool:
    return word[0].isalnum() and word.lower() not in _LINKING


def _suspected(found: Predictions, label: str) -> Iterator[Marked]:
    """Each sentence's runs of likely words, however unlikely the sentence is as a whole."""
    column, (starts, ends) = found.types.index(label), found.offsets
    chances = found.type_marginals[:, column]
    begins = found.marginals[:, 1 + 2 * column] > found.marginals[:, 2 + 2 * column]
    for row, peak in enumerate(np.maximum.reduceat(chances, found.firsts).tolist()):
        runs: list[list[int]] = []
        if peak >= _LEAST:
            place, words = found.words_of(row), found.sentences[row].words
            for word in np.flatnonzero(chances[place] >= min(_EDGE * peak, _SURE_EDGE)).tolist():
                at = place.start + word
                if runs and runs[-1][-1] == at - 1 and not begins[at] and words[word] not in ",;(":
                    runs[-1].append(at)
                elif _can_bound(words[word]):
                    runs.append([at])
            for run in runs:
                while not _can_bound(words[run[-1] - place.start]):
                    run.pop()
        yield [
            (Span(starts.item(run[0]), ends.item(run[-1]), label), float(chances[run].max()))
            for run in runs
        ]
