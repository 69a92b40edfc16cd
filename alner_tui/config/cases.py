"""Settings of `alner cases`."""

from pydantic import Field

from alner_tui.config.base import Section


class CaseSettings(Section):
    """The `cases` section."""

    date_column: str | None = None
    """The column that dates a note; null takes the first with a name such as note_date."""
    keys: dict[str, str] = Field(default_factory=dict)
    """Other keys for the review's actions, such as {confirm: enter, reject: "n backspace"}."""
