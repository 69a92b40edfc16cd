"""The search line's language: words, "phrases", prefix*, OR, NOT, brackets and filters."""

import re
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from alner_tui.errors import AlnerError
from alner_tui.store.search_index import phrase
from alner_tui.text.terms import Term

LONGEST_QUERY = 1_000  # Characters.

_DEEPEST = 10  # Brackets.
_FILTER = r"(?i:type|section|note|patient):\s*"
_TOKEN = re.compile(rf'(?:{_FILTER})?(?:"[^"]*"?\*?|[^\s()"]+)|[()]')
_QUOTES = str.maketrans("“”„«»", '"""""')


class Filter(NamedTuple):
    """A sentence must have one of the values or, if it is negated, none."""

    kind: str  # type, section, note or patient.
    values: tuple[str, ...]
    is_negated: bool = False


@dataclass
class Query:
    """What was typed. `wanted` and `unwanted` are expressions of the search index."""

    wanted: list[str] = field(default_factory=list)
    unwanted: list[str] = field(default_factory=list)
    filters: list[Filter] = field(default_factory=list)
    terms: list[Term] = field(default_factory=list)  # To highlight.

    @property
    def expression(self) -> str:
        if not self.wanted:
            return ""
        return " NOT ".join([f"({' AND '.join(self.wanted)})", *self.unwanted])


def parse_query(text: str) -> Query:
    """OR binds its two neighbours, so `warfarin rash OR itch` wants warfarin with either."""
    if len(text) > LONGEST_QUERY:
        raise AlnerError(f"A search is limited to {LONGEST_QUERY:,} characters.", "Shorten it.")
    tokens = deque(_TOKEN.findall(text.translate(_QUOTES)))
    query = _all_of(tokens, 0)
    if tokens:
        raise AlnerError("A bracket is closed that was not opened.", "Take it out.")
    if text.strip() and query == Query():
        raise AlnerError("A search finds words and numbers, not signs.", "Add a word.")
    return query


def _all_of(tokens: deque[str], depth: int) -> Query:
    query = Query()
    while tokens and tokens[0] != ")":
        _take(tokens, "AND")
        is_negated = _take(tokens, "NOT")
        choices = [_one(tokens, depth)]
        while _take(tokens, "OR"):
            choices.append(_one(tokens, depth))
        filters = [own for choice in choices for own in choice.filters]
        expressions = [choice.expression for choice in choices if choice.wanted]
        if filters and (expressions or len({own.kind for own in filters}) > 1):
            raise AlnerError(
                f"{filters[0].kind}: cannot be grouped with the rest.", "Set it apart."
            )
        if filters:
            values = tuple(value for own in filters for value in own.values)
            query.filters.append(Filter(filters[0].kind, values, is_negated))
        elif expressions:
            (query.unwanted if is_negated else query.wanted).append(f"({' OR '.join(expressions)})")
            query.terms += () if is_negated else (t for choice in choices for t in choice.terms)
    return query


def _take(tokens: deque[str], word: str) -> bool:
    return bool(tokens) and tokens[0] == word and bool(tokens.popleft())


def _one(tokens: deque[str], depth: int) -> Query:
    if not tokens or tokens[0] in ("AND", "OR", "NOT", ")"):
        remedy = 'To find the word itself, write it in small letters or in "quotes".'
        raise AlnerError("AND, OR or NOT lacks a word beside it.", remedy)
    token = tokens.popleft()
    if token == "(":
        if depth == _DEEPEST:
            raise AlnerError("The brackets are nested too deeply.", "Take some out.")
        inner = _all_of(tokens, depth + 1)
        _take(tokens, ")")
        if inner.filters[1:] or any(own.is_negated for own in inner.filters):
            raise AlnerError(f"{inner.filters[0].kind}: cannot be in brackets.", "Set it apart.")
        if inner.unwanted and not inner.wanted:
            raise AlnerError("NOT needs a word before it.", "Write it as: rash NOT allergy.")
        return inner
    if named := re.match(_FILTER, token):
        kind, value = named[0].rstrip()[:-1].lower(), token[named.end() :].replace('"', "")
        return Query(filters=[Filter(kind, (value,))])
    term = Term.of(token.rstrip('"'))
    if term.is_prefix and term.words and re.fullmatch("[a-z]", term.words[-1]):
        raise AlnerError("One letter and a * match nearly everything.", "Give two letters or more.")
    return Query([phrase(term)], terms=[term]) if term.words else Query()
