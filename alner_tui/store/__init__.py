"""The project folder: its settings, its two databases and its lexicons."""

from alner_tui.store.project import Project

__all__ = ["Project"]
