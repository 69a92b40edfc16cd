"""The project's lexicons."""

from alner_tui.config import Settings
from alner_tui.lexicon import Lexicon, starter_lexicon
from alner_tui.store.project import Project


def project_lexicon(project: Project, settings: Settings) -> Lexicon:
    return starter_lexicon(project.types().names) if settings.starter_lexicons else Lexicon()
