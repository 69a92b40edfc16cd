"""Every setting, with its default."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from alner_tui.config.base import BudgetOrZero, BudgetText, CommaSeparated, Distinct, Section
from alner_tui.config.budget import Budget
from alner_tui.config.cases import CaseSettings
from alner_tui.config.context import ContextSettings
from alner_tui.config.labelling import LabellingSettings
from alner_tui.config.methods import FeatureSettings, MetaModelSettings


class TransformerSettings(Section):
    """The `transformer` section."""

    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    """A Hugging Face encoder's name, or a folder that holds one."""
    recipe: Literal["fast", "paper"] = "fast"
    """fast, or paper: paper 1's schedule, with early stopping and EWC."""
    effort: Literal["normal", "high"] = "normal"
    """high makes `train` add a larger encoder: a better model, and ten times as slow."""
    large_encoder: str = "sentence-transformers/all-mpnet-base-v2"
    """The encoder that high effort adds: a name, or a folder."""
    device: str = "auto"
    """auto (CUDA or MPS when present), cpu, cuda, cuda:1 or mps."""
    precision: Literal["auto", "bfloat16", "float32"] = "auto"
    """auto (bfloat16, and int8 for scoring, where the processor has them), bfloat16 or float32."""
    lowercase: bool | None = None
    """Whether the tokenizer lower-cases; null asks the encoder's vocabulary."""
    layers: PositiveInt | None = None
    """The encoder's lowest layers to keep; null is all, but 4 of MiniLM-L6 in the fast recipe."""
    epochs: PositiveInt | None = None
    """Passes over the labelled sentences; null leaves it to the recipe."""
    learning_rate: PositiveFloat | None = None
    """The encoder's peak learning rate; null leaves it to the recipe."""
    ewc_strength: NonNegativeFloat = 100.0
    """How firmly the paper recipe holds to the last round's weights."""


class CostSettings(Section):
    """The rates that turn tokens and spans into estimated seconds."""

    seconds_per_token: NonNegativeFloat = 0.28
    """Estimated reading time, until a project has labelling times of its own."""
    seconds_per_span: NonNegativeFloat = 4.7
    """Estimated time to mark one span."""


class Settings(Section):
    """All of a project's settings."""

    learner: Literal["transformer", "features"] = "transformer"
    """transformer, or features: a CRF that needs no download."""
    strategy: Annotated[tuple[str, ...], CommaSeparated, Distinct, Field(min_length=1)] = (
        "rare-first",
    )
    """The strategies that `simulate` compares; `label` uses the first."""
    seeds: Annotated[tuple[NonNegativeInt, ...], CommaSeparated, Distinct, Field(min_length=1)] = (
        0,
    )
    """One run for each seed and strategy."""
    rare: Annotated[tuple[str, ...], CommaSeparated, Distinct] = ()
    """The rare types. Left empty, they are found from the labels."""
    split: Literal["random", "kmeans"] = "random"
    """How the initial set is drawn: random, of size `initial`, or paper 1's kmeans split."""
    initial: BudgetOrZero = "3000t"
    """250 sentences, 1500t tokens, 20m estimated minutes, 1% of the pool, or 0 for no labels."""
    batch: Annotated[tuple[BudgetText, ...], CommaSeparated, Field(min_length=1)] = ("1500t",)
    """Each round's budget. A list of several sets the number of rounds too."""
    rounds: Annotated[int, Field(ge=0, le=10_000)] = 4
    """Rounds after round 0."""
    target: Literal["pool"] | Annotated[float, Field(gt=0, le=1)] | None = None
    """Stop a run at this strict micro-F1; pool means that of training on the whole pool."""
    shortlist: Annotated[int, Field(ge=100)] = 10_000
    """Of a larger pool, a round scores only this many sentences."""
    starter: bool | str = True
    """Begin from the built-in starter model, which knows drugs and adverse events; or a file."""
    starter_types: dict[str, str | None] = Field(default_factory=dict)
    """The starter's type for one of yours, or null for none: {Harm: ADE, Dose: null}."""
    examples: dict[str, list[str]] = Field(default_factory=dict)
    """Phrases like those that a rare type occurs in, to start the search for it: {Fall: [fell]}."""
    starter_lexicons: bool = True
    """Use the built-in lexicon of each type that has one by its name."""
    transformer: TransformerSettings = TransformerSettings()
    """The transformer learner."""
    features: FeatureSettings = FeatureSettings()
    """The features learner."""
    meta_model: MetaModelSettings = MetaModelSettings()
    """The m-optimal strategy."""
    cost: CostSettings = CostSettings()
    """The model behind estimated minutes."""
    labelling: LabellingSettings = LabellingSettings()
    """`alner label`."""
    cases: CaseSettings = CaseSettings()
    """`alner cases`."""
    context: ContextSettings = ContextSettings()
    """Your own cues for negated, uncertain, hypothetical, historical, family and allergy."""

    @property
    def batches(self) -> list[Budget]:
        texts = self.batch if len(self.batch) > 1 else self.batch * self.rounds
        return [Budget.parse(text) for text in texts]
