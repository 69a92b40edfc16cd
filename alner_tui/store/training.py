"""What may reach a learner, a lexicon or a strategy. Every workflow reads it from here alone."""

import json
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from math import ceil, gcd

from alner_tui.evaluation.copies import bare_text
from alner_tui.evaluation.cost import Cost
from alner_tui.store.cases.verdicts import VerdictLog, types_with_verdicts
from alner_tui.store.database import paged
from alner_tui.store.project import Project
from alner_tui.store.sentences import (
    HAS_LABELS,
    as_sentence,
    read_examples,
    with_labels,
    with_passages,
)
from alner_tui.text import Example, Sentence, Span
from alner_tui.text.passages import NEIGHBOURS

_PAGE = 400  # A reader holds up a labeller's save, so each read is short.


def _learnable(condition: str, columns: str = "*") -> str:
    """The rule: the train split, less the held-out groups and any copy of a check."""
    return f"""SELECT {columns} FROM live_sentences AS s WHERE {condition}
        AND split = 'train' AND NOT held_out
        AND NOT EXISTS (SELECT 1 FROM sample WHERE sample.repeat_key = s.repeat_key)"""


class TrainingData:
    """The project's pool, with and without its labels, as it stands at each call."""

    def __init__(self, project: Project) -> None:
        self._project, self._db = project, project.db

    def examples(self) -> list[Example]:
        return with_labels(self._project, self.labelled_text())

    def verdicts(self) -> list[Example]:
        """Each speaks for its own words alone, so no type is on offer for the rest of its sentence.

        A sentence that has labels is left to those.
        """
        judged = defaultdict[int, dict[Span, bool]](dict)
        for label in types_with_verdicts(self._db):
            for verdict in VerdictLog(self._db, label).standing():
                found = verdict.finding
                span, own = Span(found.start, found.end, label), judged[found.sentence]
                kept = {
                    s: yes for s, yes in own.items() if s.label != label or not s.overlaps(span)
                }
                judged[found.sentence] = kept | {span: verdict.is_confirmed}
        query = _learnable("id IN (SELECT value FROM json_each(?))")
        rows = self._db.execute(query, (json.dumps(list(judged)),)).fetchall()
        checks = self._check_texts() if rows else set()
        sentences = [as_sentence(row) for row in rows if bare_text(row["text"]) not in checks]
        labelled = {example.sentence.id for example in with_labels(self._project, sentences)}

        def spans(sentence: Sentence, is_confirmed: bool) -> tuple[Span, ...]:
            return tuple(sorted(s for s, yes in judged[sentence.id].items() if yes == is_confirmed))

        return [
            Example(sentence, spans(sentence, True), frozenset(), spans(sentence, False))
            for sentence in self.with_passages(s for s in sentences if s.id not in labelled)
        ]

    def labelled_text(self) -> Iterator[Sentence]:
        """The sentences that have a row in the label log."""
        checks, rows = self._check_texts(), paged(self._db, _learnable(HAS_LABELS))
        return (as_sentence(row) for row in rows if bare_text(row["text"]) not in checks)

    def _check_texts(self) -> set[str]:
        """A copy of a check stays out under any heading, and in any case or spacing."""
        query = "SELECT text FROM sample CROSS JOIN sentences AS s ON s.id = sentence"
        return {bare_text(text) for (text,) in self._db.execute(query).fetchall()}

    def validation(self) -> list[Example]:
        return read_examples(self._project, "validation")

    def text(self, most: int) -> list[Sentence]:
        """A fixed random sample of the sentences, for learning without labels."""
        return self.with_passages(islice(self.shuffled(0, NEIGHBOURS), most))

    def with_passages(self, sentences: Iterable[Sentence]) -> list[Sentence]:
        return with_passages(self._project, sorted(sentences, key=lambda sentence: sentence.id))

    def shuffled(self, seed: int, run: int = 1) -> Iterator[Sentence]:
        """One of each set of repeats, read only as far as wanted, `run` neighbours at a time."""
        return self.among(self._shuffled_ids(seed, run))

    def among(self, wanted: Iterable[int]) -> Iterator[Sentence]:
        """Those of these sentences that may be learned from, in order and without repeats."""
        ids, met, checks = iter(wanted), set[int](), self._check_texts()
        query = _learnable("id IN (SELECT value FROM json_each(?))")
        while page := list(islice(ids, _PAGE)):
            rows = {r["id"]: r for r in self._db.execute(query, (json.dumps(page),)).fetchall()}
            for row in filter(None, map(rows.get, page)):
                if row["repeat_key"] not in met and bare_text(row["text"]) not in checks:
                    met.add(row["repeat_key"])
                    yield as_sentence(row)

    def cost(self) -> Cost:
        """The sentences and tokens of the whole pool."""
        query = _learnable("id >= ? AND id < ?", "count(*), total(tokens)")
        step, total = 10 * _PAGE, Cost()
        for first in range(1, self._last_id() + 1, step):
            sentences, tokens = self._db.execute(query, (first, first + step)).fetchone()
            total += Cost(sentences, int(tokens))
        return total

    def _last_id(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(id), 1) FROM sentences").fetchone()[0])

    def _shuffled_ids(self, seed: int, run: int) -> Iterator[int]:
        """Steps of a length that shares no factor with the count visit every run once."""
        count, rng = ceil(self._last_id() / run), random.Random(seed)
        first, step = rng.randrange(count), int(count * rng.uniform(0.3, 0.7))
        while gcd(step, count) != 1:
            step += 1
        return (1 + (first + n * step) % count * run + k for n in range(count) for k in range(run))
