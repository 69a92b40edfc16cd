"""Training the project's model on all of its labels, and scoring it on text that no model chose."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from alner_tui.active.sampling import stratum_sizes
from alner_tui.active.seeds import derive, generator
from alner_tui.errors import AlnerError
from alner_tui.evaluation.estimates import Observation, StratifiedSample
from alner_tui.evaluation.scores import Tally, count_types, score_table, tally_examples
from alner_tui.learners import (
    MOST_TEXT,
    Progress,
    Resources,
    TrainedModel,
    Training,
    create_learner,
    load_model,
    save_model,
)
from alner_tui.store import Project
from alner_tui.store.database import paged
from alner_tui.store.lexicons import project_lexicon, stored_lexicons
from alner_tui.store.models import (
    Card,
    CardScores,
    Splitting,
    TypeScores,
    current_model,
    files_in,
    hash_file,
    new_model,
)
from alner_tui.store.sample import read_sample
from alner_tui.store.sentences import read_examples, sample_text
from alner_tui.text import Example
from alner_tui.text.sentences import SentenceMode, split_sentences
from alner_tui.workflows.phases import PhaseWatcher, unwatched
from alner_tui.workflows.provenance import data_fingerprint, short_hash, versions

_DOCUMENTS_TO_COMPARE = 20_000


def training_examples(project: Project) -> list[Example]:
    return read_examples(project, "train", held_out=False)


def is_stale(project: Project, card: Card) -> bool:
    return card.fingerprint != data_fingerprint([training_examples(project)])


def train(project: Project, flags: Mapping[str, Any], watch: PhaseWatcher = unwatched) -> Card:
    """Replace the project's model. `flags` override its settings."""
    settings, examples = project.settings(flags), training_examples(project)
    if not any(example.spans for example in examples):
        remedy = "Label some with `alner label`, or import labelled notes."
        raise AlnerError("The project has no labelled spans to train on.", remedy)
    if project.is_locked("engine"):
        remedy = "Quit `alner label` and `alner simulate`, or wait for them, and try again."
        raise AlnerError("A labeller's engine, or other training, is at work here.", remedy)
    with project.lock("engine"):
        watch("loading", 0)
        text = sample_text(project, MOST_TEXT, held_out=False)
        lexicon, seed = project_lexicon(project, settings), settings.seeds[0]
        learner = create_learner(Resources(settings, lexicon, text, project.folder("cache")))
        validation = read_examples(project, "validation") if learner.continues else []
        progress = partial(watch, "training")
        model = learner.fit(
            Training(examples, derive(seed, 0, "training"), validation, None, progress)
        )
        counts = count_types(examples)
        card = Card(
            trained=datetime.now(UTC).isoformat(timespec="seconds"),
            learner=settings.learner,
            options=_without_paths(getattr(settings, settings.learner).model_dump(mode="json")),
            seed=seed,
            device=learner.device,
            versions=versions(settings.learner),
            fingerprint=data_fingerprint([examples]),
            sentences=len(examples),
            spans={label: counts[label] for label in model.types},
            lexicons=[stored.name for stored in stored_lexicons(project)],
            splitting=_splitting(project),
            scores=Yardstick(project).score(model, examples, partial(watch, "scoring")),
        )
        with project.lock("export", wait=60), new_model(project, _anchored(flags)) as folder:
            save_model(model, folder)
            card.files = {name: hash_file(folder / name) for name in files_in(folder)}
            card.write(folder)
    return card


def refreshed(project: Project, accept_stale: bool, watch: PhaseWatcher = unwatched) -> Card:
    """The card of the project's model, trained or scored again where its labels have changed."""
    if (current := current_model(project)) is None:
        return train(project, {}, watch)
    card = Card.read(current.folder)
    card.stale = is_stale(project, card)
    if card.stale:  # If it is kept, so are its scores: the types may have other names by now.
        return card if accept_stale else train(project, current.flags, watch)
    yardstick = Yardstick(project)
    if not card.scores or card.scores.fingerprint != yardstick.fingerprint:
        card.scores = None
        if yardstick.examples:
            model, examples = load_model(current.folder), training_examples(project)
            card.scores = yardstick.score(model, examples, partial(watch, "scoring"))
    return card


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
    documents = paged(project.db, "SELECT id, text FROM live_documents", page=100)
    for document, text in islice(documents, _DOCUMENTS_TO_COMPARE):
        query = "SELECT start, text FROM sentences WHERE document = ? ORDER BY id"
        sentences = dict(project.db.execute(query, (document,)).fetchall())
        for sentence in sentences.values():
            characters = max(characters, len(sentence))
            lines = max(lines, len(sentence.splitlines()))
        for mode in votes:
            with suppress(AlnerError):  # Too long to have been imported that way.
                votes[mode] += [part.start for part in split_sentences(text, mode)] == [*sentences]
    return Splitting(mode=votes.most_common(1)[0][0], characters=characters, lines=lines)


class Yardstick:
    """The imported test split; failing that, the labeller's random sample of held-out groups."""

    def __init__(self, project: Project) -> None:
        self.types, self.examples = project.types().names, read_examples(project, "test")
        self.members = [] if self.examples else read_sample(project.db)
        self.strata = {member.sentence: member.stratum for member in self.members}
        if self.members:
            held_out = read_examples(project, "train", held_out=True)
            self.examples = [e for e in held_out if e.sentence.id in self.strata]
        self.fingerprint = short_hash(data_fingerprint([self.examples]), len(self.members))

    def score(
        self, model: TrainedModel, trained_on: Sequence[Example], progress: Progress
    ) -> CardScores | None:
        if not self.examples:
            return None
        spans = model.predict([example.sentence for example in self.examples], progress).spans
        if self.members:
            observations = [
                Observation(self.strata[example.sentence.id], example, own)
                for example, own in zip(self.examples, spans, strict=True)
            ]
            types = self._estimate(
                StratifiedSample(observations, stratum_sizes(self.members), self.types)
            )
        else:
            types = dict(self._tabulate(tally_examples(self.examples, spans)))
        known = {example.sentence.text for example in trained_on}
        return CardScores(
            source="held-out" if self.members else "test",
            fingerprint=self.fingerprint,
            sentences=len(self.examples),
            seen_in_training=sum(example.sentence.text in known for example in self.examples),
            types=types,
        )

    def _tabulate(self, counts: Tally) -> dict[str, TypeScores]:
        gold, strict = count_types(self.examples), score_table(counts["strict"])
        return {
            label: TypeScores(
                spans=gold.total() if label in ("micro", "macro") else gold[label],
                precision=score.precision,
                recall=score.recall,
                f1=score.f1,
                strict_f1=strict[label].f1,
            )
            for label, score in score_table(counts["lenient"]).items()
            if label != "rare"
        }

    def _estimate(self, sample: StratifiedSample) -> dict[str, TypeScores | None]:
        table = self._tabulate(sample.counts())
        return {
            label: estimate
            and table[label].model_copy(update={"f1": estimate.f1, "interval": estimate[1:]})
            for label, estimate in sample.estimates(generator(0, 0, "intervals")).items()
        }
