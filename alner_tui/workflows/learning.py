"""The one place where a project's learner is assembled."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from alner_tui.config import Settings
from alner_tui.learners import MOST_TEXT, Learner, Resources, create_learner
from alner_tui.learners.registry import LEARNERS
from alner_tui.learners.starter import WEIGHTS, Starter, known_as, map_types
from alner_tui.lexicon import Lexicon
from alner_tui.store import Project
from alner_tui.store.lexicons import project_lexicon
from alner_tui.store.training import TrainingData
from alner_tui.text import Example, Sentence


class ProjectLearner(NamedTuple):
    """A learner, with what it was given of the project."""

    learner: Learner
    lexicon: Lexicon
    text: Sequence[Sentence]
    validation: Sequence[Example]  # Empty unless the learner stops early on it.


def project_learner(project: Project, settings: Settings, types: Collection[str]) -> ProjectLearner:
    data, lexicon = TrainingData(project), project_lexicon(project, settings).only(types)
    text = data.text(MOST_TEXT)
    starter = project_starter(project, settings, types)
    learner = create_learner(Resources(settings, lexicon, text, project.folder("cache"), starter))
    return ProjectLearner(learner, lexicon, text, data.validation() if learner.continues else [])


def project_starter(project: Project, settings: Settings, types: Collection[str]) -> Starter | None:
    """The starter that the settings ask for. A type that was renamed keeps what it began from."""
    if (
        not settings.starter
        or not LEARNERS[settings.learner].has_encoder
        or settings.transformer.recipe == "paper"
    ):
        return None
    table = project.types()
    chosen = {table.current(name): own for name, own in settings.starter_types.items()}
    mapped = map_types(
        dict.fromkeys([*table.names, *table.former, *types]),
        chosen | {old: None for old, new in table.former.items() if new in chosen or known_as(new)},
    )
    weights = WEIGHTS if settings.starter is True else Path(settings.starter).expanduser()
    current = {table.former.get(name, name): own for name, own in mapped.items()}
    return Starter(weights, {name: own for name, own in current.items() if name in types})


def current_type_names(project: Project, settings: Settings) -> Settings:
    """The settings, with each type that they name checked and brought up to date."""
    types = project.types()

    def current(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(sorted(set(map(types.current, names))))

    meta_model = settings.meta_model.model_copy(
        update={"types": current(settings.meta_model.types)}
    )
    examples = {types.current(name): phrases for name, phrases in settings.examples.items()}
    return settings.model_copy(
        update={"rare": current(settings.rare), "meta_model": meta_model, "examples": examples}
    )
