"""Training the project's model on all of its labels, and scoring it on text that no model chose."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from alner_tui.active.seeds import derive
from alner_tui.errors import AlnerError
from alner_tui.evaluation.scores import count_types
from alner_tui.learners import (
    Training,
    load_model,
    save_model,
)
from alner_tui.store import Project
from alner_tui.store.documents import texts_and_sentences
from alner_tui.store.lexicons import stored_lexicons
from alner_tui.store.models import (
    Card,
    Splitting,
    current_model,
    files_in,
    hash_file,
    new_model,
)
from alner_tui.store.training import TrainingData
from alner_tui.text.sentences import SentenceMode, split_sentences
from alner_tui.workflows.card_scores import CardScorer
from alner_tui.workflows.learning import project_learner, project_starter
from alner_tui.workflows.phases import PhaseWatcher, unwatched
from alner_tui.workflows.provenance import data_fingerprint, versions
from alner_tui.workflows.staleness import DAMAGED, model_inputs, what_changed

_DOCUMENTS_TO_COMPARE = 20_000
_FEWEST_SPANS, _LOWEST_F1 = 20, 0.25  # Of a type that counts as learned.
_NO_LABELS = (
    "The project has no labelled spans to train on.",
    "Label some with `alner label`, or import labelled notes. To use the starter model as it is,"
    " run `alner types add ADE Drug`.",
)


def train(project: Project, flags: Mapping[str, Any], watch: PhaseWatcher = unwatched) -> Card:
    """Replace the project's model. `flags` override its settings."""
    settings, data = project.settings(flags), TrainingData(project)
    examples, verdicts = data.examples(), data.verdicts()
    starter = project_starter(project, settings, project.types().names)
    if not any(example.spans for example in examples) and not (starter and starter.types):
        raise AlnerError(*_NO_LABELS)
    if project.is_locked("engine"):
        remedy = "Quit `alner label` and `alner simulate`, or wait for them, and try again."
        raise AlnerError("A labeller's engine, or other training, is at work here.", remedy)
    with project.lock("engine"):
        watch("loading", 0)
        inputs = model_inputs(project, settings)  # Now, as they may change while it trains.
        learner, _, _, validation = project_learner(project, settings, project.types().names)
        seed, progress = settings.seeds[0], partial(watch, "training")
        model = learner.fit(
            Training(
                examples, derive(seed, 0, "training"), validation, None, progress, verdicts=verdicts
            )
        )
        if not model.types:  # The starter does not fit this encoder.
            raise AlnerError(*_NO_LABELS)
        counts = count_types(examples)
        card = Card(
            trained=datetime.now(UTC).isoformat(timespec="seconds"),
            learner=settings.learner,
            options=_without_paths(getattr(settings, settings.learner).model_dump(mode="json")),
            seed=seed,
            device=learner.device,
            versions=versions(settings.learner),
            fingerprint=data_fingerprint([[*examples, *verdicts]]),
            inputs=inputs,
            sentences=len(examples),
            spans={label: counts[label] for label in model.types},
            lexicons=[stored.name for stored in stored_lexicons(project)],
            splitting=_splitting(project),
            starter=dict(learner.starter_types),
            scores=CardScorer(project).score(model, examples, partial(watch, "scoring")),
        )
        card.unlearned = _unlearned(project, card)
        with project.lock("export", wait=60), new_model(project, _anchored(flags)) as folder:
            save_model(model, folder)
            card.files = {name: hash_file(folder / name) for name in files_in(folder)}
            card.write(folder)
    return card


def refreshed(project: Project, accept_stale: bool, watch: PhaseWatcher = unwatched) -> Card:
    """The card of the project's model, trained or scored again where it is out of date."""
    if (current := current_model(project)) is None:
        return train(project, {}, watch)
    change = what_changed(project)
    if change == DAMAGED or (change and not accept_stale):
        return train(project, current.flags, watch)
    card = Card.read(current.folder)
    if change:  # It keeps its scores too: the types may have other names by now.
        return card.model_copy(update={"stale": True})
    scorer = CardScorer(project)
    if not card.scores or card.scores.fingerprint != scorer.fingerprint:
        card.scores = None
        if scorer.examples:
            model, examples = load_model(current.folder), TrainingData(project).examples()
            card.scores = scorer.score(model, examples, partial(watch, "scoring"))
        card.unlearned = _unlearned(project, card)
    return card


def _unlearned(project: Project, card: Card) -> list[str]:
    """By a type's score, and where it has none, by how much the model had to learn it from."""

    def is_learned(label: str) -> bool:
        if card.scores and (own := card.scores.types.get(label)) and own.spans:
            return own.f1 >= _LOWEST_F1
        return label in card.starter or card.spans.get(label, 0) >= _FEWEST_SPANS

    return [label for label in sorted(project.types().names) if not is_learned(label)]


def _paths_in(options: Mapping[str, Any]) -> dict[str, Path]:
    named = {k: v for k, v in options.items() if v and k.endswith(("encoder", "vectors"))}
    paths = {key: Path(value).expanduser().resolve() for key, value in named.items()}
    return {key: path for key, path in paths.items() if path.exists()}


def _anchored(flags: Mapping[str, Any]) -> dict[str, Any]:
    """They may be used again from another working folder."""
    return {**flags, **{key: str(path) for key, path in _paths_in(flags).items()}}


def _without_paths(options: Mapping[str, Any]) -> dict[str, Any]:
    """A card travels, and a path can name a person or a study."""
    return {**options, **{key: path.name for key, path in _paths_in(options).items()}}


def _splitting(project: Project) -> Splitting:
    """By the mode that gives most documents the sentences that they have; `auto` wins a tie."""
    votes = Counter(dict.fromkeys((SentenceMode.AUTO, SentenceMode.RECORD, SentenceMode.LINE), 0))
    characters = lines = 0
    for text, sentences in islice(texts_and_sentences(project), _DOCUMENTS_TO_COMPARE):
        for sentence in sentences.values():
            characters = max(characters, len(sentence))
            lines = max(lines, len(sentence.splitlines()))
        for mode in votes:
            with suppress(AlnerError):  # Too long to have been imported that way.
                votes[mode] += [part.start for part in split_sentences(text, mode)] == [*sentences]
    return Splitting(mode=votes.most_common(1)[0][0], characters=characters, lines=lines)
