"""The labels that a model disputes. The last list is kept in the cache, and holds no text."""

import json
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from alner_tui.formats.plumbing.output import atomic_file
from alner_tui.store.labels import Label, parse_span, stored_span
from alner_tui.store.project import Project
from alner_tui.store.sharing import share
from alner_tui.store.types import TypeTable
from alner_tui.text import Span
from alner_tui.text.view import readable

DOUBT = "doubt"  # The origin of an answer that was given with a doubt on the screen.

_FILE = "doubts.json"


class Doubt(NamedTuple):
    """A sentence's likeliest slip and its mend. With no `old` it adds, with no `new` deletes."""

    sentence: int
    chance: float  # That the sentence holds a slip.
    old: Span | None
    new: Span | None

    @property
    def span(self) -> Span:
        """The one in question."""
        return next(filter(None, (self.old, self.new)))

    def describe(self, text: str) -> str:
        def quote(span: Span) -> str:
            return f"“{' '.join(readable(text[span.start : span.end]).split())}”"

        old, new = self.old, self.new
        if old and new and old.label != new.label:
            return f"make {quote(old)} {new.label}, not {old.label}?"
        if old and new:
            return f"change {quote(old)} to {quote(new)}?"
        return f"{'unmark' if old else 'mark'} {quote(self.span)} as {self.span.label}?"


def is_confirmed(doubt: Doubt, rows: Sequence[Label], spans: Collection[Span]) -> bool:
    """Whether a person has answered a doubt of this sentence, and this part is as they left it."""
    if not (answers := [r for r in rows if r.origin == DOUBT and r.action in ("accept", "settle")]):
        return False
    return not any(span.overlaps(doubt.span) for span in set(spans) ^ set(answers[-1].spans))


def write_doubts(project: Project, types: TypeTable, doubts: Sequence[Doubt], read_to: int) -> None:
    """`read_to` is the last row of the label log that they take account of."""
    rows = [
        [sentence, chance, *(span and stored_span(span, types) for span in spans)]
        for sentence, chance, *spans in doubts
    ]
    with atomic_file(path := project.folder("cache") / _FILE) as file:
        json.dump({"read_to": read_to, "doubts": rows}, file)
    share(path)


def read_doubts(project: Project, types: TypeTable, least: float) -> tuple[int, list[Doubt]]:
    """That row's id, and the doubts with at least this chance. A damaged file counts as none."""

    def parse(sentence: int, chance: float, *records: dict[str, Any] | None) -> Doubt | None:
        old, new = (record and parse_span(record, types) for record in records)
        is_whole = [bool(old), bool(new)] == list(map(bool, records)) and old != new
        return Doubt(sentence, chance, old or None, new or None) if is_whole else None

    try:
        stored = json.loads((project.root / "cache" / _FILE).read_bytes())
        doubts = (parse(*row) for row in stored["doubts"] if row[1] >= least)
        return int(stored["read_to"]), list(filter(None, doubts))
    except OSError, ValueError, KeyError, TypeError:
        return 0, []
