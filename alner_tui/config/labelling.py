"""Settings of `alner label`."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from alner_tui.config.base import BudgetText, Section


class LabellingSettings(Section):
    """The `labelling` section."""

    budget: BudgetText = "500"
    """The progress bar's goal: 500 (sentences), 9000t, 120m or 5%. It stops nobody."""
    retrain_every: PositiveInt = 20
    """The model trains again after this many sentences. Checks do not count."""
    shortlist: Annotated[int, Field(ge=100)] | None = None
    """A `shortlist` for labelling alone. A smaller one makes a round quicker on a slow machine."""
    held_out_share: Annotated[float, Field(ge=0, le=0.5)] = 0.15
    """The share of unlabelled patients that an import holds out, to measure the model on."""
    check_share: Annotated[float, Field(ge=0, le=1)] = 0.2
    """The share of the sentences asked that are checks, drawn from the held-out patients."""
    overlap: Annotated[float, Field(ge=0, le=1)] = 0.1
    """The share of sentences that a second person labels too, without seeing the first answer."""
    idle_seconds: PositiveFloat = 60
    """A longer pause between two keys is not counted as labelling time."""
    guidelines: dict[str, str] = Field(default_factory=dict)
    """What each type means, shown while labelling: {TYPE: text}."""
    keys: dict[str, str] = Field(default_factory=dict)
    """Other keys for the labeller's actions, such as {skip: ctrl+s, delete: "x backspace"}."""
