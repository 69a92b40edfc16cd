"""`rare-first`."""

from alner_tui.strategies.heuristics import m_ade as rare_first

__all__ = ["rare_first"]
