"""Reading sentences, with and without their labels."""

import json
import sqlite3
from collections.abc import Iterable, Iterator

from alner_tui.store.database import paged
from alner_tui.store.labels import histories, resolve
from alner_tui.store.project import Project
from alner_tui.text import Example, Sentence


def as_sentence(row: sqlite3.Row) -> Sentence:
    """From a row of `live_sentences`."""
    return Sentence(row["id"], row["text"], row["name"], row["start"], row["section"], row["grp"])


def read_sentences(
    project: Project, split: str = "train", held_out: bool | None = None
) -> Iterator[Sentence]:
    query = "SELECT * FROM live_sentences WHERE split = ? AND held_out = coalesce(?, held_out)"
    return map(as_sentence, paged(project.db, query, (split, held_out)))


def sentences_by_id(project: Project, ids: Iterable[int]) -> dict[int, Sentence]:
    query = "SELECT * FROM live_sentences WHERE id IN (SELECT value FROM json_each(?))"
    rows = project.db.execute(query, (json.dumps(list(ids)),)).fetchall()
    return {row["id"]: as_sentence(row) for row in rows}


def read_examples(
    project: Project, split: str = "train", held_out: bool | None = None
) -> list[Example]:
    """The sentences of a split whose labels are known and undisputed."""
    query = (
        "SELECT * FROM live_sentences AS s WHERE split = ? AND held_out = coalesce(?, held_out)"
        " AND EXISTS (SELECT 1 FROM live_labels WHERE sentence = s.id)"
    )
    sentences = list(map(as_sentence, paged(project.db, query, (split, held_out))))
    types, examples = project.types(), []
    for first in range(0, len(sentences), 5_000):
        page = sentences[first : first + 5_000]
        history = histories(project.db, types, (sentence.id for sentence in page))
        for sentence in page:
            if (verdict := resolve(history[sentence.id], types.names)).is_usable:
                examples.append(Example(sentence, verdict.spans, verdict.types))
    return examples
