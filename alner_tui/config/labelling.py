"""Settings of `alner label`."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from alner_tui.config.base import BudgetText, Section


class LabellingSettings(Section):
    """The `labelling` section."""

    budget: BudgetText = "500"
    """What the progress bar counts up to: 500 sentences, 9000t, 120m worked or 5% of the pool."""
    retrain_every: PositiveInt = 20
    """Sentences between retrainings."""
    shortlist: Annotated[int, Field(ge=100)] | None = None
    """A `shortlist` for labelling alone. A smaller one makes a round quicker on a slow machine."""
    held_out_share: Annotated[float, Field(ge=0, le=0.5)] = 0.15
    """The share of unlabelled groups that an import sets aside for measuring progress."""
    check_share: Annotated[float, Field(ge=0, le=1)] = 0.2
    """The share of the sentences asked that are drawn from those groups."""
    overlap: Annotated[float, Field(ge=0, le=1)] = 0.1
    """The share of sentences that a second annotator labels too, blind."""
    idle_seconds: PositiveFloat = 60
    """A longer pause between two keys is not counted as labelling time."""
    guidelines: dict[str, str] = Field(default_factory=dict)
    """What each type means, shown while labelling: {TYPE: text}."""
    keys: dict[str, str] = Field(default_factory=dict)
    """Other keys for the labeller's actions, such as {skip: ctrl+s, delete: "x backspace"}."""
