"""What a review is about: one type of event, and the type that stands for drugs."""

from collections.abc import Sequence
from functools import cached_property

from alner_tui.analysis.cases.casebook import Casebook
from alner_tui.analysis.cases.names import Names
from alner_tui.config import Settings
from alner_tui.errors import AlnerError
from alner_tui.learners.starter import RARE_TYPE, map_types
from alner_tui.lexicon import Lexicon, starter_lexicon
from alner_tui.store import Project
from alner_tui.store.cases.verdicts import VerdictLog, merged_names, types_with_verdicts
from alner_tui.store.documents import count_documents
from alner_tui.store.lexicons import project_concepts, project_lexicon
from alner_tui.store.types import add_type
from alner_tui.workflows.drugs import DRUG, DrugFinder


def _by_role(project: Project, settings: Settings) -> dict[str, str]:
    """The project's name for each of the starter's types that it has."""
    types = project.types()
    chosen = {types.current(name): own for name, own in settings.starter_types.items()}
    mapped = map_types([*types.names, *types.former], chosen)
    return {own: types.current(name) for name, own in mapped.items()}


def usual_types(project: Project, settings: Settings) -> Sequence[str]:
    """Those that a review could be about if none is named."""
    types = project.types()
    if event := _by_role(project, settings).get(RARE_TYPE):
        return [event]
    rare = [types.current(name) for name in settings.rare]
    return types_with_verdicts(project.db) or rare or types.names


class Subject:
    """One type's terms, names and verdicts. `refresh` brings the last two up to date."""

    def __init__(self, project: Project, settings: Settings, label: str) -> None:
        self.project, self.settings, self.label = project, settings, label
        roles = _by_role(project, settings)
        self.drug_label, self.blames_drugs = roles.get(DRUG, DRUG), roles.get(RARE_TYPE) == label
        self._concepts, self._log = (
            project_concepts(project, settings),
            VerdictLog(project.db, label),
        )
        self.book = self._new_book()
        self.refresh()

    @property
    def names(self) -> Names:
        return self.book.names

    @cached_property
    def lexicon(self) -> Lexicon:
        """The built-in lists serve whatever the project calls the two types."""
        lexicon = project_lexicon(self.project, self.settings).only([self.label, self.drug_label])
        roles = {DRUG: self.drug_label} | ({RARE_TYPE: self.label} if self.blames_drugs else {})
        built_in = starter_lexicon(roles if self.settings.starter_lexicons else ())
        return lexicon | Lexicon({roles[own]: index for own, index in built_in.indexes.items()})

    @cached_property
    def drugs(self) -> DrugFinder:
        return DrugFinder(self.drug_label, self.lexicon, lambda words: self.names.drug(words).key)

    def refresh(self) -> None:
        if merged_names(self.project.db) != self.names.merged:
            self.book = self._new_book()
        self.book.update(self._log.standing())

    def _new_book(self) -> Casebook:
        merged = merged_names(self.project.db)
        return Casebook(
            Names(self._concepts, {"event": self.label, "drug": self.drug_label}, merged)
        )


def open_subject(project: Project, settings: Settings, name: str | None) -> Subject:
    """A project that has no types yet takes on the one that is asked for."""
    if not count_documents(project).documents:
        raise AlnerError("The project has no notes.", "Add some with `alner import`.", project.root)
    if not project.types().names:
        add_type(project.db, name or RARE_TYPE)
    usual = [project.types().current(name)] if name else usual_types(project, settings)
    if len(usual) > 1:
        remedy = f"Name one with --type ({', '.join(usual)}), or run `alner types add {RARE_TYPE}`."
        raise AlnerError("It is not clear which type is the event.", remedy)
    return Subject(project, settings, usual[0])
