"""From notes to findings: what a model suspects, what a lexicon matches, and what was labelled."""

from collections.abc import Iterator, Sequence
from itertools import islice, repeat

from alner_tui.learners import TrainedModel
from alner_tui.learners.reuse import Marked
from alner_tui.lexicon import Lexicon
from alner_tui.store.cases.findings import Finding
from alner_tui.store.cases.notes import Note
from alner_tui.store.labels import IMPORT, Label, histories, resolve, standing
from alner_tui.store.suggestions import read_suggestions
from alner_tui.text import Sentence, Span
from alner_tui.text.context import ContextRules
from alner_tui.text.suspects import Suspects
from alner_tui.workflows.cases.guesses import guesses
from alner_tui.workflows.cases.subject import Subject

_TERM, _TERM_WITH_MODEL = 0.1, 0.005  # The chance of a lexicon's term.
_SUGGESTED = 0.5  # That of an imported suggestion with no confidence.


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
        guessed: Iterator[Marked] = repeat(())
        if self._model and sentences:
            found = self._model.predict(sentences)
            marked = map(list, map(zip, found.spans, found.confidences, strict=True))
            guessed = guesses(found, self._subject.label) if self.knows_type else guessed
        terms = iter(self._terms.match(sentences))
        for note in notes:
            own = (list(islice(each, len(note.sentences))) for each in (marked, guessed))
            yield list(self._of_note(note, next(own), next(own), terms))

    def _of_note(
        self, note: Note, marked: list[Marked], guessed: list[Marked], terms: Iterator[list[Span]]
    ) -> Iterator[Finding]:
        subject, db, types = self._subject, self._subject.project.db, self._subject.project.types()
        suspects = Suspects(note.sentences, subject.drugs.mentions(note.sentences, marked))
        term_chance = _TERM_WITH_MODEL if self.knows_type else _TERM
        ids = [sentence.id for sentence in note.sentences]
        # The test split's labels are for scoring models, so a review is not told of them.
        logs = histories(db, types, ids) if note.split == "train" else {}
        offers = read_suggestions(db, types, ids)
        for sentence, own, matches in zip(note.sentences, guessed, terms, strict=False):
            answer = resolve(log := logs.get(sentence.id, ()), types.names)
            spans = [(s, 1.0) for s in answer.spans if s.label == subject.label and s.start >= 0]
            if answer.types is not None and subject.label not in answer.types:
                offered = (
                    (offer.span, offer.confidence or _SUGGESTED)
                    for offer in offers.get(sentence.id, ())
                    if offer.span.label == subject.label and offer.span.start >= 0
                )
                others = [*offered, *own, *((term, term_chance) for term in matches)]
                for span, chance in sorted(others, key=lambda pair: -pair[1]):
                    whole = _whole_term(span, matches)
                    if not any(whole.overlaps(taken) for taken, _ in spans):
                        at = whole.shifted(sentence.start)
                        share = suspects.support((at.start, at.end)) if subject.blames_drugs else 1
                        spans.append((whole, share * chance / (share * chance + 1 - chance)))
            yield from self._described(note, sentence, spans, suspects, log)

    def _described(
        self,
        note: Note,
        sentence: Sentence,
        spans: Marked,
        suspects: Suspects,
        log: Sequence[Label],
    ) -> Iterator[Finding]:
        """A labeller was shown the context, so theirs stands even where they took it all off."""
        seen = {span for row in standing(log) if row.origin != IMPORT for span in row.spans}
        places = [(span.start, min(span.end, len(sentence.text))) for span, _ in spans]
        contexts = self._rules.cues(sentence, places)
        for (span, chance), (start, end), cues in zip(spans, places, contexts, strict=True):
            drugs = span.drugs or suspects.of((sentence.start + start, sentence.start + end))
            if span.attributes or (chance == 1 and span in seen):
                cues = {name: cues.get(name, "") for name, _ in span.attributes}
            facts = (sentence.text, note.patient, note.imported, round(chance, 6))
            yield Finding(sentence.id, start, end, *facts, drugs, cues)


def _whole_term(span: Span, terms: Sequence[Span]) -> Span:
    """A model that is unsure may mark only the `failure` of `renal failure`."""
    holding = (term for term in terms if term.start <= span.start and span.end <= term.end)
    return span if span.attributes or span.drugs else next(holding, span)
