"""What the search leaves for a screen: the likeliest open cases, and each patient's risk."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from alner_tui.analysis.cases.casebook import Case, Casebook
from alner_tui.store.cases.findings import Finding, FindingsCache

LIKELY = 0.1  # The chance from which a case counts as worth reading.

_QUEUED = 300  # Cases: enough for several people to go on if the search is busy or has stopped.
_MENTIONS = 30  # Of each.


class Status(NamedTuple):
    """Where the search stands."""

    phase: str = "starting"  # Then scoring or training, or empty when it has nothing to do.
    share: float = 0
    open_cases: int = 0
    likely_cases: int = 0
    unscored: int = 0  # Notes that no model has read.
    imports: int = -1  # How many it knows of.


class CaseQueue:
    """The head of the ranking, as the search last wrote it."""

    def __init__(self, cache: FindingsCache) -> None:
        self._cache, self._written = cache, 0
        self.status, self.cases = Status(), list[Case]()

    @staticmethod
    def write(cache: FindingsCache, status: Status, cases: Sequence[Case], book: Casebook) -> None:
        """Patients with no confirmed case have a share of their own, as they may be asked first."""
        new = islice(
            (case for case in cases[_QUEUED:] if not book.has_event(case.patient)), _QUEUED
        )
        rows = [
            (case.chance, [finding.encode() for finding in case.findings[:_MENTIONS]])
            for case in (*cases[:_QUEUED], *new)
        ]
        cache.write("queue", {"status": status, "cases": rows})

    def poll(self) -> bool:
        """Whether there is news."""
        if (written := self._cache.written("queue")) == self._written:
            return False
        self._written = written
        if said := self._cache.read("queue"):
            self.status = Status(*said["status"])
            self.cases = [
                Case([*map(Finding.decode, own)], chance) for chance, own in said["cases"]
            ]
        return True


def write_risks(cache: FindingsCache, risks: Mapping[str, float]) -> None:
    cache.write("risks", {patient: round(risk, 4) for patient, risk in risks.items()})


def read_risks(cache: FindingsCache) -> dict[str, float]:
    return cache.read("risks") or {}
