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


def sample_text(project: Project, most: int, held_out: bool | None = None) -> list[Sentence]:
    """Training sentences, evenly spread over the project if it has more than `most`."""
    (last,) = project.db.execute("SELECT coalesce(max(id), 0) FROM sentences").fetchone()
    query = (
        "SELECT * FROM live_sentences"
        " WHERE id % ? = 0 AND split = 'train' AND held_out = coalesce(?, held_out)"
    )
    return list(map(as_sentence, paged(project.db, query, (1 + last // most, held_out))))


def sentences_by_id(project: Project, ids: Iterable[int]) -> dict[int, Sentence]:
    query = "SELECT * FROM live_sentences WHERE id IN (SELECT value FROM json_each(?))"
    wanted = sorted(ids)
    pages = (json.dumps(wanted[at : at + 1_000]) for at in range(0, len(wanted), 1_000))
    rows = (row for page in pages for row in project.db.execute(query, (page,)).fetchall())
    return {row["id"]: as_sentence(row) for row in rows}


def neighbours(project: Project, sentence: Sentence) -> tuple[str, str]:
    """The text of the sentences before and after it in its document."""
    around = sentences_by_id(project, (sentence.id - 1, sentence.id + 1))
    texts = {n - sentence.id: s.text for n, s in around.items() if s.document == sentence.document}
    return texts.get(-1, ""), texts.get(1, "")


def search_pool(project: Project, words: str) -> Iterator[Sentence]:
    """The sentences that are neither held out nor for testing and hold the words, in any case."""
    query = (
        "SELECT * FROM live_sentences WHERE split = 'train' AND NOT held_out"
        " AND instr(lower(text), lower(?))"
    )
    return map(as_sentence, paged(project.db, query, (words,), page=200))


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
            if (consensus := resolve(history[sentence.id], types.names)).is_usable:
                examples.append(Example(sentence, consensus.spans, consensus.types))
    return examples
