"""The context of a span: whether it is denied, doubted, only feared, past or someone else's.

Each attribute has a module of cues. `rules.py` applies them, and needs no labels.
"""

from alner_tui.text.context.rules import (
    ATTRIBUTES,
    ContextRules,
    Cues,
    as_attributes,
    describe_cues,
)

__all__ = ["ATTRIBUTES", "ContextRules", "Cues", "as_attributes", "describe_cues"]
