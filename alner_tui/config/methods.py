"""Settings of the papers' methods."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveInt

from alner_tui.config.base import CommaSeparated, Distinct, Section

GROUP_LETTERS = "ABCDGHJKLM"


def _letters(text: str) -> str:
    letters = set(text.upper()) - set(" ,+")
    if not letters or letters - set(GROUP_LETTERS):
        raise ValueError(f"give one or more of the letters {GROUP_LETTERS}")
    return "".join(sorted(letters))


class FeatureSettings(Section):
    """The `features` section."""

    groups: Annotated[str, AfterValidator(_letters)] = "ABCDGH"
    """The groups of features to use. A is spelling, B part of speech and C lexicons. D, G and H
    are clusters of words, J and K of word pairs, and L and M of sentences."""
    vectors: str | None = None
    """A word2vec file (binary if it ends in .bin); null trains on the project's own text."""
    l1: NonNegativeFloat = 0.0
    """The strength of L1 regularisation, CRFsuite's c1."""
    l2: NonNegativeFloat = 0.02
    """The strength of L2 regularisation, CRFsuite's c2."""
    iterations: PositiveInt = 40
    """The most steps that the optimiser, L-BFGS, takes."""
    entity_bias: Annotated[float, Field(ge=-10, le=10)] = 0.5
    """More makes the model mark more, which trades precision for recall."""


class MetaModelSettings(Section):
    """The `meta_model` section."""

    types: Annotated[tuple[str, ...], CommaSeparated] = ()
    """The types that the meta-features are built for; left empty, the rare ones."""
    regressor: Literal["forest", "xgboost"] = "forest"
    """What predicts a sentence's gain: forest, or xgboost, which needs the extra of that name."""
    rehearsal: Literal["labelled", "pool"] = "labelled"
    """What the regressor first learns from: the labelled sentences, or the pool, whose labels then
    count as cost. Only a simulation can use the pool."""
    rehearsal_batches: Annotated[int, Field(ge=5, le=10_000)] = 20
    """How many batches the rehearsal tries. Each takes one brief training."""
    rehearsal_size: PositiveInt = 8
    """The number of sentences in each of those batches."""
    without: Annotated[
        tuple[Literal["entropy", "present", "in_ontology", "novelty", "count", "mwom"], ...],
        CommaSeparated,
        Distinct,
    ] = ()
    """Meta-features to leave out: entropy, present, in_ontology, novelty, count or mwom."""
