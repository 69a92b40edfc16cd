"""The model that looks for cases, and when it is worth training again."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from pydantic import BaseModel

from alner_tui import __version__
from alner_tui.active.seeds import derive
from alner_tui.errors import AlnerError
from alner_tui.learners import Learner, Progress, Training, load_model, save_model
from alner_tui.learners.registry import LEARNERS
from alner_tui.lexicon import Lexicon
from alner_tui.store.cases.findings import FindingsCache
from alner_tui.store.sharing import umask_of
from alner_tui.store.training import TrainingData
from alner_tui.text import Example
from alner_tui.text.view import readable
from alner_tui.workflows.cases.scoring import NoteScorer
from alner_tui.workflows.cases.subject import Subject
from alner_tui.workflows.learning import project_learner, project_starter
from alner_tui.workflows.provenance import data_fingerprint, short_hash
from alner_tui.workflows.staleness import model_inputs

_GROWTH = 2  # Each training means scoring every note again, so it waits for twice the answers.
_FEWEST_VERDICTS = 100


class _Taught(BaseModel):
    """What the cached model was made from."""

    inputs: str
    answers: int = 0
    data: str = ""


class CaseModel:
    """It begins as the starter, or as a lexicon. Nothing slow is loaded until a note needs it."""

    def __init__(self, subject: Subject, cache: FindingsCache) -> None:
        self._subject, self._cache = subject, cache
        project, settings = subject.project, subject.settings
        self._types = {subject.label, subject.drug_label}
        self._starter = project_starter(project, settings, self._types)
        weights = self._starter and self._starter.weights
        inputs = short_hash(
            *(__version__, model_inputs(project, settings), subject.lexicon.digest()),
            *(
                settings.context.model_dump(),
                weights and weights.exists() and weights.stat()[6:9:2],
            ),
        )
        said = cache.read("model") or {}
        self._taught = _Taught(**said) if said.get("inputs") == inputs else _Taught(inputs=inputs)
        self._scorer: NoteScorer | None = None
        self._wordings: list[str] = []
        self.learn_terms()

    @property
    def name(self) -> str:
        """It changes whenever the findings may."""
        return short_hash(self._taught.model_dump(), [] if self.is_informed else self._wordings)

    @property
    def is_informed(self) -> bool:
        """Whether it knows the type from the starter or from training, and not only its terms."""
        known = self._starter.types if self._starter else {}
        return self._subject.label in known or bool(self._taught.answers)

    def learn_terms(self) -> None:
        """Until a model knows the type, each newly confirmed wording is sought in every note."""
        if self.is_informed:
            return
        label, verdicts = self._subject.label, TrainingData(self._subject.project).verdicts()
        spans = ((e, span) for e in verdicts for span in e.spans if span.label == label)
        said = sorted({readable(e.sentence.text[span.start : span.end]) for e, span in spans})
        is_known = self._given_terms.holds(label, said)
        new = [words for words, known in zip(said, is_known, strict=True) if not known]
        if new != self._wordings:
            self._wordings, self._scorer = new, None

    def scorer(self) -> NoteScorer:
        if self._scorer is None:
            model, folder = None, self._cache.model_folder(self.name)
            if self._taught.answers:
                with suppress(AlnerError, OSError):
                    model = load_model(folder)
                self._taught = self._taught if model else _Taught(inputs=self._taught.inputs)
            if not model and self.is_informed:
                model = self._learner.fit(Training((), self._subject.settings.seeds[0]))
            self._scorer = NoteScorer(self._subject, model, self._terms())
        return self._scorer

    def is_due(self) -> bool:
        """Labels are worth a first training at once. Verdicts say less, so it takes many."""
        labels, verdicts = self._examples()
        label = self._subject.label
        has_labels, has_cases = (
            any(span.label == label for example in own for span in example.spans)
            for own in (labels, verdicts)
        )
        # Without an encoder, a few judged words say nothing of any others.
        can_learn = has_cases and LEARNERS[self._subject.settings.learner].has_encoder
        is_enough = has_labels or (can_learn and len(verdicts) >= _FEWEST_VERDICTS)
        return is_enough and len(labels) + len(verdicts) >= _GROWTH * self._taught.answers

    def train(self, progress: Progress) -> None:
        labels, verdicts = self._examples()
        seed = derive(self._subject.settings.seeds[0], 0, "training")
        model = self._learner.fit(Training(labels, seed, progress=progress, verdicts=verdicts))
        data, count = data_fingerprint([labels, verdicts]), len(labels) + len(verdicts)
        self._taught = _Taught(inputs=self._taught.inputs, answers=count, data=data)
        with umask_of(self._subject.project.root):
            save_model(model, folder := self._cache.model_folder(self.name))
        self._cache.write("model", self._taught.model_dump())
        self._cache.drop_models(but=folder)
        self._scorer = NoteScorer(self._subject, model, self._terms())

    @cached_property
    def _learner(self) -> Learner:
        return project_learner(self._subject.project, self._subject.settings, self._types).learner

    def _examples(self) -> tuple[Sequence[Example], Sequence[Example]]:
        """Labels and verdicts, of the two types alone. Nobody was offered a type that is absent."""
        data = TrainingData(self._subject.project)
        types = frozenset(self._types).intersection(self._subject.project.types().names)

        def narrowed(example: Example) -> Example:
            spans = tuple(span for span in example.spans if span.label in types)
            rejected = tuple(span for span in example.rejected if span.label in types)
            offered = frozenset(filter(example.offers, types))
            return replace(example, spans=spans, types=offered, rejected=rejected)

        labels = [example for example in map(narrowed, data.examples()) if example.types]
        return labels, [e for e in map(narrowed, data.verdicts()) if e.spans or e.rejected]

    @cached_property
    def _given_terms(self) -> Lexicon:
        label = self._subject.label
        return self._subject.lexicon | Lexicon.of([(label, label.replace("_", " ").lower())])

    def _terms(self) -> Lexicon:
        """The lexicon's, the type's own name, and the spans that were confirmed or taught."""
        taught = self._examples() if self._taught.answers else ()
        confirmed = Lexicon.of((self._subject.label, words) for words in self._wordings)
        return (self._given_terms | confirmed).grown(example for own in taught for example in own)
