"""The day of a note, from whichever of the warehouse's columns holds it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from typing import Any, NamedTuple

from alner_tui.errors import AlnerError, unknown

_DATED = re.compile(r"date|time|(?<![a-z])(?:dt|dttm|day|ts)(?![a-z])", re.IGNORECASE)
_NOT_THE_NOTES = re.compile(r"birth|dob|death|dod|extract|export|load|updat|modif", re.IGNORECASE)
_THE_NOTES = re.compile(r"note|service|contact|chart", re.IGNORECASE)
_TIME = re.compile(r"[T ]+\d\d?:\d\d.*")
# With each separator as a space. A column's form is the one that reads most of its values.
_FORMS = ["%Y %m %d", "%Y%m%d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%d %b %Y"]
_FORMS += ["%d %b %y", "%d%b%Y", "%b %d %Y", "%d %B %Y", "%B %d %Y"]
_MOST_TRIED = 2_000


class DateColumn(NamedTuple):
    """A column and the form of its dates. With no form, day and month cannot be told apart."""

    name: str
    form: str | None

    def day(self, columns: Mapping[str, Any]) -> date | None:
        return _parsed(_bare(columns.get(self.name)), self.form) if self.form else None


def _bare(value: object) -> str:
    return " ".join(re.split(r"[-/., ]+", _TIME.sub("", str(value).strip())))


def _parsed(value: str, form: str) -> date | None:
    try:
        return datetime.strptime(value, form).date()
    except ValueError:
        return None


def date_column(rows: Iterable[Mapping[str, Any]], chosen: str | None) -> DateColumn | None:
    """The `chosen` one, or else the first whose name and values say that it dates the note."""
    values = defaultdict[str, set[str]](set)
    for row in rows:
        for name, value in row.items():
            own = values[name]
            if (
                value not in (None, "")
                and len(own) < _MOST_TRIED
                and (chosen or _DATED.search(name))
            ):
                own.add(_bare(value))
    if chosen and chosen not in values:
        raise unknown("column", chosen, values, "alner.yaml, cases.date_column")
    named = (name for name in values if values[name] and not _NOT_THE_NOTES.search(name))
    for name in [chosen] if chosen else sorted(named, key=lambda n: not _THE_NOTES.search(n)):
        readings = {form: [_parsed(value, form) for value in values[name]] for form in _FORMS}
        fewest = min(days.count(None) for days in readings.values())
        best = [form for form, days in readings.items() if days.count(None) == fewest]
        if fewest < len(values[name]) / 2:
            return DateColumn(
                name, best[0] if all(readings[f] == readings[best[0]] for f in best) else None
            )
    if chosen:
        remedy = "Name one with dates such as 2026-03-31."
        raise AlnerError(
            f"The column '{chosen}' holds no dates.", remedy, "alner.yaml, cases.date_column"
        )
    return None
