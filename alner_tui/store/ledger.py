"""Where each labelled sentence of the train split stands, kept up to date from the log's tail."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from zlib import crc32

from alner_tui.evaluation.cost import Cost
from alner_tui.store.database import paged
from alner_tui.store.labels import (
    IMPORT,
    Consensus,
    Label,
    overrules,
    parse_label,
    resolve,
    standing,
)
from alner_tui.store.pool import count_imports
from alner_tui.store.project import Project
from alner_tui.store.types import TypeTable
from alner_tui.text import Span

_ROWS = """SELECT l.*, s.tokens, s.held_out FROM live_labels AS l
    CROSS JOIN live_sentences AS s ON s.id = l.sentence WHERE s.split = 'train'"""


class LedgerEntry:
    """One sentence's rows of the label log, and their consensus.

    Nearly every sentence has one answer and nothing else. Such a `plain` row is counted as it is
    stored, and parsed only when it is looked at, so that a large project opens quickly.
    """

    def __init__(self, sentence: int, stored: Sequence[sqlite3.Row], types: TypeTable) -> None:
        self.sentence, self._stored, self._types = sentence, stored, types
        self.held_out = bool(stored and stored[0]["held_out"])
        self.plain = stored[0] if len(stored) == 1 and stored[0]["action"] == "accept" else None
        if self.plain:
            self.offered = types.on_offer(stored[0]["types"], stored[0]["id"], stored[0]["import"])
            name_of, records = types.shown.get, json.loads(stored[0]["spans"])
            spans = {(s["start"], s["end"], n) for s in records if (n := name_of(s["label"]))}
        else:
            self.offered = self.consensus.types
            spans = {(span.start, span.end, span.label) for span in self.consensus.spans}
        # The type of each agreed span that starts here.
        self.span_types = [label for start, _, label in spans if start >= 0]

    @cached_property
    def history(self) -> list[Label]:
        return [parse_label(row, self._types) for row in self._stored]

    @cached_property
    def rows(self) -> list[Label]:
        """Those that stand, oldest first."""
        return standing(self.history)

    @cached_property
    def consensus(self) -> Consensus:
        return resolve(self.history, self._types.names)

    @property
    def answers(self) -> dict[str, Label]:
        """Each annotator's latest answer of their own."""
        return {row.annotator: row for row in self.rows if row.action == "accept"}

    @property
    def versions(self) -> dict[str, tuple[Span, ...]]:
        """The answers that no later one has overruled."""
        rows: list[Label] = []
        for row in self.rows:
            if row.action in ("accept", "settle"):
                rows = [*(earlier for earlier in rows if not overrules(row, earlier)), row]
        return {row.annotator: row.spans for row in rows}

    @property
    def is_answered(self) -> bool:
        return self.consensus.types != frozenset() or bool(self.consensus.disputed)

    @property
    def is_settled(self) -> bool:
        return self.last("settle") is not None

    @property
    def is_skipped(self) -> bool:
        last = self.last("skip", "accept", "settle")
        is_left = last is not None and last.action == "skip"
        return is_left and all(row.origin == IMPORT for row in self.answers.values())

    def last(self, *actions: str) -> Label | None:
        return next((row for row in reversed(self.rows) if row.action in actions), None)

    def left_by(self, annotator: str) -> Label | None:
        """The row that says how far someone had got, if nobody has answered since.

        Once it has an answer, only this annotator's own row counts, and no flag.
        """
        for row in reversed(self.rows):
            if row.action in ("accept", "settle"):
                break
            if not self.is_answered or (row.annotator == annotator and row.action != "flag"):
                return row
        return None

    @property
    def work(self) -> Cost:
        """What the people who answered it spent on their first reading."""
        if not self._stored or (self.plain and self.plain["import"]):
            return Cost()
        tokens = self._stored[0]["tokens"]
        if self.plain:
            return Cost(1, tokens, len(self.span_types), self.plain["seconds"] or 0)
        firsts = {
            row.annotator: Cost(1, tokens, len(row.spans), row.seconds or 0)
            for row in reversed(self.rows)
            if row.action == "accept" and row.origin != IMPORT
        }
        return sum(firsts.values(), Cost())

    @property
    def sole_reader(self) -> str | None:
        """The person who answered it, if nobody else has, and no import."""
        if self.plain:
            return None if self.plain["import"] else str(self.plain["annotator"])
        answers = list(self.answers.values())
        is_alone = len(answers) == 1 and answers[0].origin != IMPORT and not self.is_settled
        return answers[0].annotator if is_alone else None


class Ledger:
    """The label log in memory, with the totals that a labeller's screen shows."""

    def __init__(self, project: Project, overlap: float = 0) -> None:
        self.project, self._overlap = project, overlap
        self._start_again()

    def _start_again(self) -> None:
        self._imports, self.types = count_imports(self.project.db), self.project.types()
        self.entries: dict[int, LedgerEntry] = {}
        self.spans: Counter[str] = Counter()
        self.disputed: set[int] = set()
        self.awaiting: dict[int, str] = {}  # A second opinion; with who gave the first.
        self.read_to = 0  # The id of the last row of the log that was read.
        self._work: dict[int, Cost] = {}

    @property
    def spent(self) -> Cost:
        costs = self._work.values()
        tokens, seconds = sum(c.tokens for c in costs), sum(c.seconds for c in costs)
        return Cost(len(costs), tokens, self.spans.total(), seconds)

    def catch_up(self) -> bool:
        """Read the rest of the log, and say whether there was anything new.

        An import's rows appear all at once, perhaps behind `read_to`, so it starts again then.
        """
        db = self.project.db
        now = count_imports(db), self.project.types().names
        if has_changed := now != (self._imports, self.types.names):
            self._start_again()
        if rows := list(paged(db, _ROWS, after=self.read_to)):
            if self.read_to:
                self.refresh(list(dict.fromkeys(row["sentence"] for row in rows)))
            else:
                self._enter_all(rows, self.project.types())
            self.read_to = rows[-1]["id"]
        return has_changed or bool(rows)

    def read_all(self) -> Ledger:
        self.catch_up()
        return self

    def refresh(self, sentences: Sequence[int]) -> None:
        query = f"{_ROWS} AND l.sentence IN (SELECT value FROM json_each(?)) ORDER BY l.id"
        rows = self.project.db.execute(query, (json.dumps(sentences),)).fetchall()
        self._enter_all(rows, types := self.project.types())
        for sentence in set(sentences).difference(row["sentence"] for row in rows):
            self._enter(LedgerEntry(sentence, (), types))

    def _enter_all(self, rows: Iterable[sqlite3.Row], types: TypeTable) -> None:
        stored = defaultdict(list)
        for row in rows:
            stored[row["sentence"]].append(row)
        for sentence, own in stored.items():
            self._enter(LedgerEntry(sentence, own, types))

    def _enter(self, entry: LedgerEntry) -> None:
        sentence = entry.sentence
        if old := self.entries.pop(sentence, None):  # So that the latest comes last.
            self.spans.subtract(old.span_types)
            self._work.pop(sentence, None)
            self.disputed.discard(sentence)
            self.awaiting.pop(sentence, None)
        self.entries[sentence] = entry
        for label in entry.span_types:
            self.spans[label] += 1
        if (work := entry.work).sentences:
            self._work[sentence] = work
        if not entry.plain and entry.consensus.disputed:
            self.disputed.add(sentence)
        if crc32(b"%d" % sentence) < self._overlap * 2**32 and (reader := entry.sole_reader):
            self.awaiting[sentence] = reader
