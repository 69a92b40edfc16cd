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
    """A surface, B part of speech, C lexicon, DGH word, JK bigram and LM sentence clusters."""
    vectors: str | None = None
    """A word2vec file (binary if it ends in .bin); null trains on the project's own text."""
    l1: NonNegativeFloat = 0.0
    """CRFsuite's c1."""
    l2: NonNegativeFloat = 0.02
    """CRFsuite's c2."""
    iterations: PositiveInt = 40
    """The most steps of L-BFGS."""
    entity_bias: Annotated[float, Field(ge=-10, le=10)] = 0.5
    """Added to every tag but O, as a CRF trained on little text marks too little."""


class MetaModelSettings(Section):
    """The `meta_model` section."""

    types: Annotated[tuple[str, ...], CommaSeparated] = ()
    """The types that the meta-features are built for; left empty, the rare ones."""
    regressor: Literal["forest", "xgboost"] = "forest"
    """forest, or xgboost, which needs the extra of that name."""
    rehearsal: Literal["labelled", "pool"] = "labelled"
    """Where the first targets come from: labelled is free; pool buys labels, in simulations."""
    rehearsal_batches: Annotated[int, Field(ge=5, le=10_000)] = 20
    """How many batches the rehearsal tries. Each takes one brief training."""
    rehearsal_size: PositiveInt = 8
    """Sentences in each of them."""
    without: Annotated[
        tuple[Literal["entropy", "present", "in_ontology", "novelty", "count", "mwom"], ...],
        CommaSeparated,
        Distinct,
    ] = ()
    """Meta-features to leave out: entropy, present, in_ontology, novelty, count or mwom."""
