"""The counts that the screen, the dashboard and the committee's page share."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from alner_tui.analysis.cases.casebook import Case, Casebook
from alner_tui.analysis.cases.missed import Missed
from alner_tui.analysis.cases.names import Name
from alner_tui.analysis.phrases import counted

NO_DRUG = Name("", "no drug named")


class Count(NamedTuple):
    """A row of a table of confirmed cases."""

    name: str
    cases: int
    past: int
    patients: int


def tally(named: Iterable[tuple[Name, Case]]) -> list[Count]:
    """Commonest first."""
    groups, shown = defaultdict[str, dict[int, Case]](dict), dict[str, str]()
    for name, case in named:
        groups[name.key][id(case)] = case
        shown.setdefault(name.key, name.shown)
    counts = (_count(shown[key], list(own.values())) for key, own in groups.items())
    return sorted(counts, key=lambda count: (-count.cases, count.name.casefold()))


def _count(name: str, cases: list[Case]) -> Count:
    past = sum(case.is_past for case in cases)
    return Count(name, len(cases), past, len({case.patient for case in cases}))


def by_event(book: Casebook) -> list[Count]:
    return tally((book.names.event(case.evidence.words), case) for case in book.cases("confirmed"))


def by_drug(book: Casebook) -> list[Count]:
    """A case that blames two drugs counts under both."""
    return tally((drug, case) for case in book.cases("confirmed") for drug in _drugs(book, case))


def by_pair(book: Casebook) -> list[Count]:
    return tally(
        (Name(f"{drug.key}\t{event.key}", f"{drug.shown}: {event.shown}"), case)
        for case in book.cases("confirmed")
        for event in [book.names.event(case.evidence.words)]
        for drug in _drugs(book, case)
    )


def _drugs(book: Casebook, case: Case) -> list[Name]:
    return list(map(book.names.drug, case.drugs)) or [NO_DRUG]


def headline(book: Casebook) -> str:
    total = _count("", book.cases("confirmed"))
    return f"{counted(total.cases, 'case')} in {counted(total.patients, 'patient')}"


def discovery(book: Casebook) -> list[tuple[int, int]]:
    """After each case that was read: the cases and the patients that had been confirmed."""
    cases, patients, curve = 0, set[str](), [(0, 0)]
    for case in sorted(book.cases(), key=lambda case: min(v.id for v in case.verdicts)):
        if case.state == "confirmed":
            cases += 1
            patients.add(case.patient)
        curve.append((cases, len(patients)))
    return curve


def error_statement(book: Casebook, missed: Missed | None) -> list[str]:
    """How far the list can be trusted, in plain words."""
    confirmed, rejected = (len(book.cases(state)) for state in ("confirmed", "rejected"))
    said = [
        f"A reviewer read {counted(confirmed + rejected, 'possible case')}, confirmed "
        f"{confirmed:,} and rejected {rejected:,}. Only the confirmed ones are counted."
    ]
    unknown = "How many patients were missed is not known, as no audit has been read."
    said += missed.statement() if missed and missed.read else [unknown]
    return [
        *said,
        "These figures do not cover further events in the patients on the list, the reviewers' own "
        "mistakes, or events that no note records.",
    ]
