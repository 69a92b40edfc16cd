"""Finding sentences: by a query, and by their likeness to another."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import chain, islice
from math import log, sqrt

from alner_tui.errors import AlnerError, unknown
from alner_tui.labelling.query import Filter, Query, parse_query
from alner_tui.labelling.task_maker import TaskMaker
from alner_tui.store.lookup import Hit, read_hits, sentences_of
from alner_tui.store.search_index import SearchIndex, phrase, section_words
from alner_tui.store.sentences import sentences_by_id
from alner_tui.text import Sentence, Span
from alner_tui.text.terms import Term, search_words

MOST_LISTED = 500

_PAGE = 700
_MOST_READ = 200_000  # Matches, of which nearly all must be repeats for it to be reached.
_POSTINGS = 2_000  # Read for each word of a sentence whose like is sought.
_MOST_WORDS, _MOST_ALIKE = 40, 100


@dataclass
class Found:
    """The ids of the sentences to list, and what is left out."""

    sentences: list[int] = field(default_factory=list)
    hidden: int = 0  # Matches that are held out, and that nobody has been asked.
    repeats: int = 0
    has_more: bool = False  # If so, the two counts are only of the matches that were read.
    terms: Sequence[Term] = ()


class Search:
    """One annotator's searches. They never show what is held out and has not been asked."""

    def __init__(self, tasks: TaskMaker, index: SearchIndex) -> None:
        self._tasks, self._index, self._db = tasks, index, tasks.project.db

    def find(self, text: str, within: Sequence[int] | None = None) -> Found:
        """In a list, and in its order; or else in the whole project, unlabelled ones first."""
        if within is None and (named := self._named(text.strip())):
            with suppress(AlnerError):  # An id can be a word too, or a number.
                also = self._find(parse_query(text), None).sentences
                return self._listed(list(dict.fromkeys([*named, *also])))
            return self._listed(named)
        return self._find(parse_query(text), within)

    def _named(self, text: str) -> list[int]:
        if text.endswith("*"):
            return []
        return sentences_of(self._db, "note", text) or sentences_of(self._db, "patient", text)

    def _find(self, query: Query, within: Sequence[int] | None) -> Found:
        sections, barred = [own for own in query.filters if own.kind == "section"], set[int]()
        for own in query.filters:
            if own.kind == "section" and not own.is_negated:
                headings = (phrase(_heading(value), "section") for value in own.values)
                query.wanted.append(f"({' OR '.join(headings)})")
            elif own.kind != "section" and own.is_negated:
                barred.update(self._passing(own))
            elif own.kind != "section":
                passing = self._passing(own)
                within = passing if within is None else _only(within, set(passing))
        if within is None and not query.wanted:
            raise AlnerError("NOT needs a word before it.", "Write it as: rash NOT allergy.")
        if within is not None and query.wanted:
            within = _only(within, self._index.among(query.expression, within))
        elif within is not None and query.unwanted:
            barred |= self._index.among(" OR ".join(query.unwanted), within)
        ids = self._matches(query.expression) if within is None else within
        found = self._listed((n for n in ids if n not in barred), sections, folds=within is None)
        found.terms = query.terms
        return found

    def _matches(self, expression: str) -> Iterator[int]:
        first = self._index.matching(expression, 4 * _PAGE)
        yield from first
        if len(first) == 4 * _PAGE:
            yield from self._index.matching(expression, _MOST_READ, first[-1])

    def _passing(self, own: Filter) -> list[int]:
        if own.kind == "type":
            labels, tasks = {self._type(value) for value in own.values}, self._tasks
            return [
                sentence
                for sentence, entry in reversed(tasks.ledger.entries.items())
                if not labels.isdisjoint(entry.span_types) and not tasks.is_blind(sentence)
            ]
        ids = []
        for name in own.values:
            if not (
                named := sentences_of(self._db, "note" if own.kind == "note" else "patient", name)
            ):
                raise AlnerError(f"There is no {own.kind} '{name}'.", "A * ends part of an id.")
            ids += named
        return list(dict.fromkeys(ids))

    def _type(self, name: str) -> str:
        types = self._tasks.ledger.types
        if name in types:
            return types.current(name)
        if same := [label for label in types.names if label.casefold() == name.casefold()]:
            return same[0]
        raise unknown("type", name, types.names)

    def _listed(
        self, ids: Iterable[int], sections: Sequence[Filter] = (), folds: bool = False
    ) -> Found:
        """With `folds`, an unlabelled repeat is listed once, and the labelled come last."""
        entries, found, stream = self._tasks.ledger.entries, Found(), iter(ids)
        first, last, met, read = list[Hit](), list[Hit](), set[int](), 0
        while len(first) <= MOST_LISTED and (page := list(islice(stream, _PAGE))):
            read += len(page)
            for hit in read_hits(self._db, page):
                if not all(_is_under(hit.section, own) for own in sections):
                    continue
                entry = entries.get(hit.id)
                is_known = entry is not None and bool(entry.plain or entry.rows)
                if hit.is_held_out and not is_known:
                    found.hidden += 1
                elif folds and not is_known and hit.repeat_key in met:
                    found.repeats += 1
                else:
                    met.add(hit.repeat_key)
                    (last if folds and is_known else first).append(hit)
        found.sentences = [hit.id for hit in islice(chain(first, last), MOST_LISTED)]
        found.has_more = len(first) + len(last) > MOST_LISTED or read > _MOST_READ
        return found

    def like(self, sentence: Sentence, spans: Iterable[Span] = ()) -> list[int]:
        """Those that share most of its telling words. The words of its spans count double."""
        marked = {word for s in spans for word in search_words(sentence.text[s.start : s.end])}
        words = dict.fromkeys(w for w in search_words(sentence.text) if not w[0].isdigit())
        weights, votes, size = dict[str, float](), Counter[int](), self._index.last_sentence
        for word in nlargest(_MOST_WORDS, words, key=lambda word: (word in marked, len(word))):
            ids = self._index.matching(phrase(Term((word,))), _POSTINGS)
            # A common word's share of the sentences is judged from the first of them.
            share = len(ids) / (ids[-1] if len(ids) == _POSTINGS else size + 1)
            weights[word] = log(1 / share) * (1 + (word in marked)) if ids else 0
            votes.update(dict.fromkeys(ids, round(100 * weights[word])))
        best = [n for n, _ in votes.most_common(_PAGE)]
        others = sentences_by_id(self._tasks.project, self._listed(best, folds=True).sentences)

        def likeness(other: Sentence) -> float:
            own = set(search_words(other.text))
            return sum(weights[word] for word in own & weights.keys()) / sqrt(len(own) + 10)

        unlike = (other for other in others.values() if other.text != sentence.text)
        return [other.id for other in nlargest(_MOST_ALIKE, unlike, key=likeness)]


def _only(ids: Iterable[int], kept: set[int]) -> list[int]:
    return [sentence for sentence in ids if sentence in kept]


def _heading(value: str) -> Term:
    if not (words := search_words(value)):
        raise AlnerError("section: lacks a word.", "Write it as: section:allergies.")
    return Term(tuple(words), is_prefix=True)


def _is_under(section: str, wanted: Filter) -> bool:
    """The index may know a sentence under a heading that an amendment has since changed."""
    words = section_words(section)
    is_named = any(_heading(v).is_at(words, at) for v in wanted.values for at in range(len(words)))
    return is_named != wanted.is_negated
