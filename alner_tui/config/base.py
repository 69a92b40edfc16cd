"""What all groups of settings share. A field's docstring is its comment in the example file."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict

from alner_tui.config.budget import Budget


class Section(BaseModel):
    """A group of settings. It refuses names that it does not know."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
    )


def _as_list(value: object) -> object:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return [value] if isinstance(value, int | float) else value


CommaSeparated = BeforeValidator(_as_list)
Distinct = AfterValidator(lambda items: tuple(dict.fromkeys(items)))
BudgetText = Annotated[str, AfterValidator(lambda text: str(Budget.parse(text)))]
BudgetOrZero = Annotated[
    str, AfterValidator(lambda text: "0" if text.rstrip("tm%") == "0" else str(Budget.parse(text)))
]
