"""Settings of `alner label`."""

from typing import Annotated

from pydantic import Field

from alner_tui.config.base import Section


class LabellingSettings(Section):
    held_out_share: Annotated[float, Field(ge=0, le=0.5)] = 0.15
    """The share of unlabelled groups that an import sets aside for measuring progress."""
    guidelines: dict[str, str] = Field(default_factory=dict)
    """What each type means, shown while labelling: {TYPE: text}."""
