"""`alner label`: the screen on which a person labels spans."""

from alner_tui.tui.labeller.app import LabellerApp, open_labeller

__all__ = ["LabellerApp", "open_labeller"]
