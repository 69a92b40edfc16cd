"""`alner cases`: the screen on which a person confirms or rejects cases."""

from alner_tui.tui.cases.app import CasesApp, open_review

__all__ = ["CasesApp", "open_review"]
