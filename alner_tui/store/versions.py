"""Amended notes. A sentence that two versions share is one row, so it keeps its labels.

The row moves to the new version when the import ends. A changed sentence stays with the old
version, as do its labels, and those spans whose words are still there become suggestions.
"""

import re
import sqlite3
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from alner_tui.store.labels import Label, histories, resolve
from alner_tui.store.types import TypeTable
from alner_tui.text import Span, Suggestion
from alner_tui.text.tokens import tokenize

_SHORT = 20  # Words. A text this short has too few pairs of words to be compared by them.
_MOST_ALIGNED = 5_000  # Changed words, as the time to align them grows with the square.


class SentenceRow(NamedTuple):
    """A sentence as an import stores it."""

    start: int
    tokens: int
    repeat_key: int
    section: str
    text: str


class Amendment(NamedTuple):
    """What a new version takes over from the earlier ones."""

    kept: dict[int, int]  # The id of each sentence that is stored already, by its new start.
    suggestions: list[Suggestion]
    left_behind: int  # Labelled sentences that were changed or cut.


def is_amendment(old: str, new: str) -> bool:
    """Whether half of the shorter text is in the other. If not, they only share an id."""
    words = [re.findall(r"\w+", text.casefold()) for text in (old, new)]
    is_short = min(map(len, words)) <= _SHORT
    first, second = (Counter[object](own if is_short else pairwise(own)) for own in words)
    return 2 * (first & second).total() >= min(first.total(), second.total())


def compare_versions(
    db: sqlite3.Connection,
    types: TypeTable,
    current: sqlite3.Row,
    text: str,
    rows: Sequence[SentenceRow],
) -> Amendment:
    """Match the new text's sentences with those of the `current` row, and then of older ones."""
    query = """SELECT s.* FROM documents AS d JOIN sentences AS s ON s.document = d.id
        WHERE d.name = ? ORDER BY d.id != ?, d.id DESC, s.start"""
    stored = db.execute(query, (current["name"], current["id"])).fetchall()
    query = "SELECT id, text FROM documents WHERE name = ?"
    texts = dict(db.execute(query, (current["name"],)).fetchall())
    history = histories(db, types, (row["id"] for row in stored))
    kept: dict[int, int] = {}
    for columns in (("text", "section"), ("text",)):
        taken, free = set(kept.values()), defaultdict[object, deque[sqlite3.Row]](deque)
        for old in (old for old in stored if old["id"] not in taken):
            free[tuple(old[name] for name in columns)].append(old)
        for row in (row for row in rows if row.start not in kept):
            if same := free[tuple(getattr(row, name) for name in columns)]:
                old = same.popleft()
                labels = history.get(old["id"], ())
                if _spans_fit(labels, texts[old["document"]], old["start"], text, row.start):
                    kept[row.start] = old["id"]
    taken = set(kept.values())
    changed = [old for old in stored if old["document"] == current["id"] and old["id"] not in taken]
    agreed = [resolve(history.get(old["id"], ()), types.names) for old in changed]
    spans = [
        span.shifted(old["start"])
        for old, consensus in zip(changed, agreed, strict=True)
        for span in consensus.spans
    ]
    before = [(old["start"], old["text"]) for old in changed]
    after = [(row.start, row.text) for row in rows if row.start not in kept]
    carried = [
        Suggestion(span, None, "an earlier version") for span in _carried(spans, before, after)
    ]
    return Amendment(kept, carried, sum(c.types != frozenset() or bool(c.spans) for c in agreed))


def _spans_fit(labels: Iterable[Label], old: str, was_at: int, new: str, is_at: int) -> bool:
    """A span that runs into a neighbouring sentence needs that text unchanged too."""
    return all(
        is_at + span.start >= 0
        and old[was_at + span.start : was_at + span.end]
        == new[is_at + span.start : is_at + span.end]
        for label in labels
        for span in label.spans
    )


def _carried(
    spans: Sequence[Span], before: Sequence[tuple[int, str]], after: Sequence[tuple[int, str]]
) -> Iterator[Span]:
    """The spans that lie in a run of words which the changed sentences still have."""
    old, new = (
        [
            (at + start, at + end, text[start:end])
            for at, text in side
            for start, end in tokenize(text)
        ]
        for side in (before, after)
    )
    if not spans or max(len(old), len(new)) > _MOST_ALIGNED:
        return
    matcher = SequenceMatcher(None, [word[2] for word in old], [word[2] for word in new])
    pairs = [(a + k, b + k) for a, b, size in matcher.get_matching_blocks() for k in range(size)]
    starts, ends = (
        {old[a][0]: new[b][0] for a, b in pairs},
        {old[a][1]: new[b][1] for a, b in pairs},
    )
    for span in sorted(set(spans)):
        start, end = starts.get(span.start), ends.get(span.end)
        if start is not None and end is not None and end - start == span.end - span.start:
            yield span.shifted(start - span.start)


def plan_move(db: sqlite3.Connection, sentence: int, document: int, row: SentenceRow) -> None:
    db.execute(
        "INSERT OR IGNORE INTO placements"
        " SELECT document, id, start, repeat_key, section FROM sentences WHERE id = ?",
        (sentence,),
    )
    db.execute(
        "INSERT INTO placements VALUES (?, ?, ?, ?, ?)",
        (document, sentence, row.start, row.repeat_key, row.section),
    )


def move_sentences(db: sqlite3.Connection, importing: int) -> None:
    """Put each shared sentence of an import's notes in the current version, or else the newest.

    If the import was undone, its own versions come last.
    """
    db.execute(
        """UPDATE sentences SET (document, start, repeat_key, section) = (
            SELECT p.document, p.start, p.repeat_key, p.section
            FROM placements AS p JOIN documents AS d ON d.id = p.document
            WHERE p.sentence = sentences.id
            ORDER BY d.replaced_by IS NOT NULL, d.import = :import, d.id DESC LIMIT 1)
        WHERE id IN (SELECT sentence FROM placements AS p
            WHERE (SELECT import FROM documents WHERE id = p.document) = :import)""",
        {"import": importing},
    )
