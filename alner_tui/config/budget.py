"""Budgets as users write them: `250`, `1500t`, `20m`, `1%`."""

import re
from dataclasses import dataclass
from enum import StrEnum


class Unit(StrEnum):
    """What a budget counts. Each value is the suffix that users write."""

    SENTENCES = ""
    TOKENS = "t"
    MINUTES = "m"
    PERCENT = "%"


@dataclass(frozen=True)
class Budget:
    """An amount of labelling, in one unit."""

    amount: float
    unit: Unit

    @classmethod
    def parse(cls, text: str) -> Budget:
        match = re.fullmatch(r"(\d{1,12}(?:\.\d+)?)\s*([tm%]?)", text.strip().lower())
        if not match or not float(match[1]):
            raise ValueError(
                "A budget is above zero: 250 (sentences), 1500t (tokens), "
                "20m (estimated minutes) or 1% (of the pool)"
            )
        return cls(float(match[1]), Unit(match[2]))

    def __str__(self) -> str:
        return f"{self.amount:.12g}{self.unit}"
