"""Settings of the papers' methods."""

from typing import Annotated

from alner_tui.config.base import CommaSeparated, Section


class FeatureSettings(Section):
    groups: str = "ABCDGH"
    """Feature groups, by their letters."""


class MetaModelSettings(Section):
    types: Annotated[tuple[str, ...], CommaSeparated] = ()
    """The types that the meta-features are built for; left empty, the rare ones."""
