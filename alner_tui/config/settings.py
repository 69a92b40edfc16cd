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
    """How to train: fast, or paper, which follows paper 1 and is much slower."""
    effort: Literal["normal", "high"] = "normal"
    """high makes `train` add a larger encoder, which predicts about ten times more slowly."""
    large_encoder: str = "sentence-transformers/all-mpnet-base-v2"
    """The encoder that high effort adds: a name, or a folder."""
    device: str = "auto"
    """Where to compute: cpu, cuda, cuda:1 or mps. auto takes a GPU if one works."""
    precision: Literal["auto", "bfloat16", "float32"] = "auto"
    """auto takes the quickest numbers that the processor has. bfloat16 or float32 fixes them."""
    lowercase: bool | None = None
    """Whether the tokenizer lower-cases; null asks the encoder's vocabulary."""
    layers: PositiveInt | None = None
    """How many of the encoder's layers to keep. null keeps all, but only four of the default
    encoder's in the fast recipe."""
    epochs: PositiveInt | None = None
    """Passes over the labelled sentences; null leaves it to the recipe."""
    learning_rate: PositiveFloat | None = None
    """The encoder's peak learning rate; null leaves it to the recipe."""
    ewc_strength: NonNegativeFloat = 100.0
    """How firmly the paper recipe holds a model near the last round's weights."""


class CostSettings(Section):
    """The rates that turn tokens and spans into estimated seconds."""

    seconds_per_token: NonNegativeFloat = 0.28
    """The time to read a token, until the project has labelling times of its own."""
    seconds_per_span: NonNegativeFloat = 4.7
    """The time to mark one span."""


class Settings(Section):
    """All of a project's settings."""

    learner: Literal["transformer", "features"] = "transformer"
    """The kind of model: transformer, or features, which is quicker and needs no download."""
    strategy: Annotated[tuple[str, ...], CommaSeparated, Distinct, Field(min_length=1)] = (
        "rare-first",
    )
    """The strategies that `simulate` compares; `label` uses the first."""
    seeds: Annotated[tuple[NonNegativeInt, ...], CommaSeparated, Distinct, Field(min_length=1)] = (
        0,
    )
    """The random seeds. `simulate` plays one run for each seed and strategy."""
    rare: Annotated[tuple[str, ...], CommaSeparated, Distinct] = ()
    """The rare types. Left empty, they are found from the labels."""
    split: Literal["random", "kmeans"] = "random"
    """How a simulation draws its first labels: random, or kmeans, as paper 1 does."""
    initial: BudgetOrZero = "3000t"
    """The labels that a simulation starts with: 250 (sentences), 1500t (tokens), 20m (minutes),
    1% (of the pool) or 0."""
    batch: Annotated[tuple[BudgetText, ...], CommaSeparated, Field(min_length=1)] = ("1500t",)
    """The labels that each round adds, in the same units. A list also sets the number of rounds."""
    rounds: Annotated[int, Field(ge=0, le=10_000)] = 4
    """The number of rounds after the first training, which is round 0."""
    target: Literal["pool"] | Annotated[float, Field(gt=0, le=1)] | None = None
    """Stop a run at this strict micro-F1. pool means the score that all of the labels give."""
    shortlist: Annotated[int, Field(ge=100)] = 10_000
    """The most unlabelled sentences that a round scores."""
    starter: bool | str = True
    """Whether to begin from the starter model, which knows drugs and adverse events. It can also
    name a file of starter weights."""
    starter_types: dict[str, str | None] = Field(default_factory=dict)
    """Which of the starter's types each of yours begins from: {Harm: ADE, Dose: null}."""
    examples: dict[str, list[str]] = Field(default_factory=dict)
    """Typical phrases of a rare type, to start the search for it: {Fall: [fell, slipped]}."""
    starter_lexicons: bool = True
    """Whether types such as Drug and ADE use alner's built-in lists of terms."""
    transformer: TransformerSettings = TransformerSettings()
    """The transformer learner."""
    features: FeatureSettings = FeatureSettings()
    """The features learner."""
    meta_model: MetaModelSettings = MetaModelSettings()
    """The m-optimal strategy."""
    cost: CostSettings = CostSettings()
    """How labelling time is estimated."""
    labelling: LabellingSettings = LabellingSettings()
    """The labeller, `alner label`."""
    cases: CaseSettings = CaseSettings()
    """The review of cases, `alner cases`."""
    context: ContextSettings = ContextSettings()
    """Your own phrases for negated, uncertain, hypothetical, historical, family and allergy."""

    @property
    def batches(self) -> list[Budget]:
        texts = self.batch if len(self.batch) > 1 else self.batch * self.rounds
        return [Budget.parse(text) for text in texts]
