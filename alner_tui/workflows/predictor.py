"""A saved model, run on whole documents."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path

from alner_tui.analysis.cases.names import Names
from alner_tui.errors import AlnerError, unknown
from alner_tui.learners import Progress, TrainedModel, load_model, model_types, silent
from alner_tui.learners.starter import RARE_TYPE, map_types
from alner_tui.lexicon import Lexicon, starter_lexicon
from alner_tui.lexicon.concepts import Concepts
from alner_tui.lexicon.lexicon import starter_tables
from alner_tui.store import Project
from alner_tui.store.models import Card, current_model
from alner_tui.text import Document, Sentence
from alner_tui.text.context import ContextRules
from alner_tui.text.notes import sentences_of
from alner_tui.text.sentences import SentenceMode, check_sentences
from alner_tui.text.suspects import Suspects
from alner_tui.text.view import readable
from alner_tui.workflows.drugs import DRUG, DrugFinder, Marked

_CHUNK = 400_000  # Characters; what a kill costs at most, unless one document is longer.
_SENTENCES_AT_ONCE = 4_096


@dataclass(slots=True)
class Mention:
    """A predicted span. Offsets are code points into the whole text, end exclusive.

    Its `text` and `sentence` are as a person reads them, without markup. `cues` has the words
    behind each of its `attributes`. An adverse event has its suspected `drugs`, likeliest first.
    """

    start: int
    end: int
    label: str
    confidence: float
    text: str = field(repr=False)
    sentence: str = field(repr=False)
    section: str = field(repr=False)
    drugs: tuple[str, ...] = field(default=(), repr=False)
    cues: dict[str, str] = field(default_factory=dict, repr=False)

    @property
    def attributes(self) -> dict[str, bool]:
        return dict.fromkeys(sorted(self.cues), True)


def weight(document: Document) -> int:
    """The work that it takes, in characters. Even an empty one takes some."""
    return len(document.text) + 20


def chunks(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Each chunk depends on its documents alone, so a resumed job makes the same batches.

    That matters, as the last digits of an encoder's output can depend on its batch.
    """
    chunk, size = [], 0
    for document in documents:
        chunk.append(document)
        if (size := size + weight(document)) >= _CHUNK:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def model_folder(folder: Path) -> Path:
    """A project stands for its trained model."""
    if not (folder / "project.db").is_file():
        return folder
    if current := current_model(Project(folder)):
        return current.folder
    raise AlnerError("This project has no model yet.", "Run `alner train`.", folder)


class Predictor:
    """A saved model that cuts documents into sentences, and finds the spans in them."""

    def __init__(
        self, folder: Path, mode: SentenceMode | None = None, types: Sequence[str] = ()
    ) -> None:
        """Without a `mode`, text is cut into sentences as it was in the model's project."""
        given, folder = folder, model_folder(folder)
        self.card, self.mode = Card.read(folder), mode
        if given != folder:
            self.card.context = Project(given).settings().context
        self._rules = ContextRules(self.card.context)
        self.card.check_files(folder)
        self.given, self.folder = given, folder.resolve()  # Absolute, so it is no name on a hub.
        self.types, self.notice, known = tuple(types), None, model_types(self.folder)
        for name in types:
            if name not in (*known, *self.card.unlearned):
                raise unknown("entity type", name, known)
        roles = map_types(known, self.card.starter)
        self._roles = {own: name for name, own in roles.items()}

    @cached_property
    def model(self) -> TrainedModel:
        """It loads when it is first needed, so a parent of workers never loads it."""
        return load_model(self.folder)

    def check(self, document: Document) -> None:
        """Raise if the document cannot be cut into sentences."""
        check_sentences(document.text, self.mode or self.card.splitting.mode_for(document.text))

    def sentences(self, document: Document) -> list[Sentence]:
        text = document.text
        try:
            return sentences_of(text, self.mode or self.card.splitting.mode_for(text), document.id)
        except AlnerError as error:
            raise AlnerError(error.problem, error.remedy, document.source) from None

    def mentions(
        self, documents: Sequence[Document], progress: Progress = silent
    ) -> list[list[Mention]]:
        """For each document, in order."""
        found: list[list[Mention]] = [[] for _ in documents]
        notes = list(map(self.sentences, documents))
        owned = [(own, s) for own, note in zip(found, notes, strict=True) for s in note]
        marked: list[Marked] = []
        for first in range(0, len(owned), _SENTENCES_AT_ONCE):
            progress(first / len(owned))
            some = owned[first : first + _SENTENCES_AT_ONCE]
            predictions = self.model.predict([sentence for _, sentence in some])
            judged = zip(some, predictions.spans, predictions.confidences, strict=True)
            for (own, sentence), spans, confidences in judged:
                marked.append(list(zip(spans, confidences, strict=True)))
                context = self._rules.cues(sentence, [(span.start, span.end) for span in spans])
                own += (
                    Mention(
                        start=sentence.start + span.start,
                        end=sentence.start + span.end,
                        label=span.label,
                        confidence=round(confidence, 3),
                        text=readable(sentence.text[span.start : span.end]),
                        sentence=readable(sentence.text),
                        section=sentence.section,
                        cues=cues,
                    )
                    for span, confidence, cues in zip(spans, confidences, context, strict=True)
                )
        each = iter(marked)
        for own, note in zip(found, notes, strict=True):
            self._blame(own, note, list(islice(each, len(note))))
        return [[m for m in own if not self.types or m.label in self.types] for own in found]

    def _blame(self, mentions: list[Mention], note: list[Sentence], marked: list[Marked]) -> None:
        if events := [
            mention for mention in mentions if mention.label == self._roles.get(RARE_TYPE)
        ]:
            suspects = Suspects(note, self._drugs.mentions(note, marked))
            for event in events:
                event.drugs = suspects.of((event.start, event.end))

    @cached_property
    def _drugs(self) -> DrugFinder:
        """The built-in lexicon stands in for a model that has no type for drugs."""
        label, concepts = self._roles.get(DRUG, DRUG), Concepts(starter_tables([DRUG]))
        lexicon = Lexicon({label: starter_lexicon([DRUG]).indexes[DRUG]})
        names = Names(concepts, {"drug": DRUG}, {})
        return DrugFinder(label, lexicon, lambda words: names.drug(words).key)
