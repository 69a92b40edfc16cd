"""Reading sentences, with and without their labels."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby, islice

from alner_tui.store.database import paged
from alner_tui.store.labels import Consensus, histories, resolve
from alner_tui.store.project import Project
from alner_tui.text import Example, Sentence
from alner_tui.text.passages import passage_finder

HAS_LABELS = "EXISTS (SELECT 1 FROM live_labels WHERE sentence = s.id)"


def as_sentence(row: sqlite3.Row) -> Sentence:
    """From a row of `live_sentences`."""
    return Sentence(row["id"], row["text"], row["name"], row["start"], row["section"], row["grp"])


def read_sentences(
    project: Project, split: str = "train", held_out: bool | None = None
) -> Iterator[Sentence]:
    query = "SELECT * FROM live_sentences WHERE split = ? AND held_out = coalesce(?, held_out)"
    return map(as_sentence, paged(project.db, query, (split, held_out)))


def sentences_by_id(
    project: Project, ids: Iterable[int], with_replaced: bool = False
) -> dict[int, Sentence]:
    """`with_replaced` finds those too that only an earlier version of their note has."""
    table = "stored_sentences" if with_replaced else "live_sentences"
    query = f"SELECT * FROM {table} WHERE id IN (SELECT value FROM json_each(?))"
    wanted = sorted(ids)
    pages = (json.dumps(wanted[at : at + 1_000]) for at in range(0, len(wanted), 1_000))
    rows = (row for page in pages for row in project.db.execute(query, (page,)).fetchall())
    return {row["id"]: as_sentence(row) for row in rows}


def with_passages(project: Project, sentences: Iterable[Sentence]) -> list[Sentence]:
    """The sentences as a model must be given them."""
    query = """SELECT * FROM live_sentences
        WHERE document = (SELECT document FROM sentences WHERE id = ?)
        AND start >= ? AND start < ? ORDER BY start"""

    def between(sibling: int, first: int, stop: int) -> list[Sentence]:
        return list(map(as_sentence, project.db.execute(query, (sibling, first, stop)).fetchall()))

    placed: list[Sentence] = []
    for _, run in groupby(sentences, lambda sentence: sentence.document):
        own = list(run)
        find = passage_finder(partial(between, own[0].id))
        placed += (replace(s, passage=near) if len(near := find(s.start)) > 1 else s for s in own)
    return placed


def has_sentences(project: Project, split: str, labelled: bool = False) -> bool:
    query = f"SELECT 1 FROM live_sentences AS s WHERE split = ? AND {HAS_LABELS if labelled else 1}"
    return bool(project.db.execute(query, (split,)).fetchone())


def read_examples(project: Project, split: str = "train") -> list[Example]:
    """A split's labelled sentences, held out or not. A learner's come from `store.training`."""
    query = f"SELECT * FROM live_sentences AS s WHERE split = ? AND {HAS_LABELS}"
    return with_labels(project, map(as_sentence, paged(project.db, query, (split,))))


def examples_marking(project: Project, label: str) -> list[Example]:
    """The sentences in which a labeller has marked the type at some time."""
    query = """SELECT DISTINCT sentence FROM labels, json_each(spans) AS span WHERE import IS NULL
        AND json_extract(span.value, '$.label') IN (SELECT value FROM json_each(?))"""
    rows = project.db.execute(query, (json.dumps(project.types().ids_of([label])),)).fetchall()
    return list(examples_by_id(project, (sentence for (sentence,) in rows)).values())


def examples_by_id(project: Project, ids: Iterable[int]) -> dict[int, Example]:
    examples = with_labels(project, sentences_by_id(project, ids).values())
    return {example.sentence.id: example for example in examples}


def with_labels(project: Project, sentences: Iterable[Sentence]) -> list[Example]:
    """Those of the sentences whose labels are known and undisputed."""
    return [
        Example(sentence, consensus.spans, consensus.types)
        for sentence, consensus in with_consensus(project, with_passages(project, sentences))
        if consensus.is_usable
    ]


def with_consensus(
    project: Project, sentences: Iterable[Sentence]
) -> Iterator[tuple[Sentence, Consensus]]:
    types, stream = project.types(), iter(sentences)
    while page := list(islice(stream, 5_000)):
        history = histories(project.db, types, (sentence.id for sentence in page))
        for sentence in page:
            yield sentence, resolve(history.get(sentence.id, ()), types.names)
