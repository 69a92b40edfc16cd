"""Where each labelled sentence of the train split stands, kept up to date from the log's tail."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

from alner_tui.evaluation.cost import Cost
from alner_tui.store.labels import IMPORT, Consensus, Label, histories, resolve, standing
from alner_tui.store.project import Project
from alner_tui.text import Span


@dataclass(frozen=True, slots=True)
class LedgerEntry:
    """One sentence's rows of the label log, and their consensus."""

    sentence: int
    tokens: int
    held_out: bool
    rows: list[Label]  # Those that stand, oldest first.
    consensus: Consensus

    @property
    def answers(self) -> dict[str, Label]:
        """Each annotator's latest answer of their own."""
        return {row.annotator: row for row in self.rows if row.action == "accept"}

    @property
    def versions(self) -> dict[str, tuple[Span, ...]]:
        """The answers that no settlement has overruled."""
        versions: dict[str, tuple[Span, ...]] = {}
        for row in self.rows:
            if row.action == "settle":
                versions.clear()
            if row.action in ("accept", "settle"):
                versions[row.annotator] = row.spans
        return versions

    @property
    def is_answered(self) -> bool:
        return self.consensus.types != frozenset() or bool(self.consensus.disputed)

    @property
    def is_settled(self) -> bool:
        return self.last("settle") is not None

    @property
    def is_skipped(self) -> bool:
        return not self.is_answered and self.last("skip") is not None

    def last(self, *actions: str) -> Label | None:
        return next((row for row in reversed(self.rows) if row.action in actions), None)

    @property
    def work(self) -> Cost:
        """What the people who answered it spent on their first reading."""
        firsts = {
            row.annotator: Cost(1, self.tokens, len(row.spans), row.seconds or 0)
            for row in reversed(self.rows)
            if row.action == "accept" and row.origin != IMPORT
        }
        return sum(firsts.values(), Cost())


class Ledger:
    """The label log in memory, with the totals that a labeller's screen shows."""

    def __init__(self, project: Project, overlap: float = 0) -> None:
        self.project, self._overlap = project, overlap
        self._start_again()

    def _start_again(self) -> None:
        self.types = self.project.types()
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

    def catch_up(self, most: int = 400) -> bool:
        """Read up to `most` more rows of the log, and say whether there was anything new."""
        has_new_types = self.project.types().names != self.types.names
        if has_new_types:
            self._start_again()
        query = "SELECT id, sentence FROM live_labels WHERE id > ? ORDER BY id LIMIT ?"
        if rows := self.project.db.execute(query, (self.read_to, most)).fetchall():
            self.refresh(list(dict.fromkeys(row["sentence"] for row in rows)))
            self.read_to = rows[-1]["id"]
        return has_new_types or bool(rows)

    def read_all(self) -> "Ledger":
        while self.catch_up():
            pass
        return self

    def refresh(self, sentences: Sequence[int]) -> None:
        db, types = self.project.db, self.project.types()
        query = "SELECT tokens, held_out FROM live_sentences WHERE id = ? AND split = 'train'"
        found = histories(db, types, sentences)
        for sentence in sentences:
            if row := db.execute(query, (sentence,)).fetchone():
                history = found.get(sentence, [])
                consensus = resolve(history, types.names)
                self._enter(
                    LedgerEntry(sentence, row[0], bool(row[1]), standing(history), consensus)
                )

    def _enter(self, entry: LedgerEntry) -> None:
        sentence, answers = entry.sentence, entry.answers
        if old := self.entries.pop(sentence, None):  # So that the latest comes last.
            self.spans.subtract(span.label for span in old.consensus.spans if span.start >= 0)
        self.entries[sentence] = entry
        self.spans.update(span.label for span in entry.consensus.spans if span.start >= 0)
        self._work.pop(sentence, None)
        if (work := entry.work).sentences:
            self._work[sentence] = work
        (self.disputed.add if entry.consensus.disputed else self.disputed.discard)(sentence)
        self.awaiting.pop(sentence, None)
        is_shared = crc32(b"%d" % sentence) < self._overlap * 2**32
        if is_shared and len(answers) == 1 and IMPORT not in answers and not entry.is_settled:
            self.awaiting[sentence] = next(iter(answers))
