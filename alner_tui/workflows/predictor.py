"""A saved model, run on whole documents."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain, compress, islice
from pathlib import Path

from alner_tui.analysis.cases.names import Names
from alner_tui.errors import AlnerError, unknown
from alner_tui.learners import Progress, TrainedModel, first_pass, load_model, model_types, silent
from alner_tui.learners.reuse import CachedModel, Marked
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
from alner_tui.workflows.drugs import DRUG, DrugFinder

_CHUNK = 100_000  # Characters; what a kill costs at most, unless one document is longer.
_FAIR_AGREEMENT = 0.8  # A small model's F1 against the full one.

Note = Sequence[Sentence]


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
        self.types, known = tuple(types), model_types(self.folder)
        for name in types:
            if name not in (*known, *self.card.unlearned):
                raise unknown("entity type", name, known)
        roles = map_types(known, self.card.starter)
        self._roles = {own: name for name, own in roles.items()}
        bars = self.card.first_pass
        self._bars = {name: bars[name] for name in types} if bars.keys() >= {*types} else {}

    @property
    def notice(self) -> str | None:
        """What the user should know of the accuracy that is given up for speed."""
        if self._bars:
            return (
                "a first pass skips the passages that are unlikely to hold these types, and loses"
                " about 2% of those that do. Without --types, every passage is read."
            )
        known = {t: f1 for t, f1 in self.card.agreement.items() if self._wants(t)}
        if poor := [label for label, f1 in known.items() if (f1 or 0) < _FAIR_AGREEMENT]:
            return (
                f"this small model is far from the full one on {', '.join(poor)}."
                " Where these matter, export the model without --fast."
            )
        return None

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
        notes: list[Note] = list(map(self.sentences, documents))
        if self._bars:
            notes, progress = self._flagged(notes, progress), silent
        marked = self._marked(notes, progress)
        found = [
            [mention for pair in zip(*own, strict=True) for mention in self._mentions(*pair)]
            for own in zip(notes, marked, strict=True)
        ]
        self._blame(found, notes, marked)
        return found

    def _flagged(self, notes: list[Note], progress: Progress) -> list[Note]:
        """The notes with a wanted span in a passage that the first pass keeps; others are emptied.

        Such a note is then read whole, as an event's drugs may stand anywhere in it.
        """
        is_kept = iter(first_pass.worth_reading(self._small, self._bars, [*chain(*notes)]))
        kept = [list(compress(note, islice(is_kept, len(note)))) for note in notes]
        return [
            note if any(span.label in self._bars for span, _ in chain(*marked)) else ()
            for note, marked in zip(notes, self._marked(kept, progress), strict=True)
        ]

    def _marked(self, notes: Sequence[Note], progress: Progress) -> list[list[Marked]]:
        """For each sentence of each note."""
        each = iter(self._cached.marked(list(chain.from_iterable(notes)), progress))
        return [list(islice(each, len(note))) for note in notes]

    def _wants(self, label: str) -> bool:
        return not self.types or label in self.types

    def _mentions(self, sentence: Sentence, marked: Marked) -> list[Mention]:
        if not (wanted := [pair for pair in marked if self._wants(pair[0].label)]):
            return []
        context = self._rules.cues(sentence, [(span.start, span.end) for span, _ in wanted])
        whole = readable(sentence.text)
        return [
            Mention(
                start=sentence.start + span.start,
                end=sentence.start + span.end,
                label=span.label,
                confidence=round(confidence, 3),
                text=readable(sentence.text[span.start : span.end]),
                sentence=whole,
                section=sentence.section,
                cues=cues,
            )
            for (span, confidence), cues in zip(wanted, context, strict=True)
        ]

    def _blame(
        self, found: list[list[Mention]], notes: list[Note], marked: list[list[Marked]]
    ) -> None:
        label = self._roles.get(RARE_TYPE)
        events = ([mention for mention in own if mention.label == label] for own in found)
        if not (cases := [case for case in zip(events, notes, marked, strict=True) if case[0]]):
            return
        # One search of the lexicon for all notes, as starting one costs more than a note does.
        terms = iter(self._drugs.terms([sentence for _, note, _ in cases for sentence in note]))
        for own, note, spans in cases:
            drugs = self._drugs.mentions(note, spans, list(islice(terms, len(note))))
            suspects = Suspects(note, drugs)
            for event in own:
                event.drugs = suspects.of((event.start, event.end))

    @cached_property
    def _small(self) -> TrainedModel:
        return load_model(self.folder / first_pass.FOLDER)

    @cached_property
    def _cached(self) -> CachedModel:
        return CachedModel(self.model)

    @cached_property
    def _drugs(self) -> DrugFinder:
        """The built-in lexicon stands in for a model that has no type for drugs."""
        label, concepts = self._roles.get(DRUG, DRUG), Concepts(starter_tables([DRUG]))
        lexicon = Lexicon({label: starter_lexicon([DRUG]).indexes[DRUG]})
        names = Names(concepts, {"drug": DRUG}, {})

        def key(words: str) -> str:
            return names.unmerged("drug", words).key

        return DrugFinder(label, lexicon, lru_cache(1 << 14)(key))
