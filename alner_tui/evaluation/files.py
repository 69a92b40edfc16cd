"""Scoring a file of predictions against a file of gold labels."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from alner_tui.errors import AlnerError
from alner_tui.evaluation.scores import AVERAGES, Tally, tally
from alner_tui.formats.plumbing.base import Notices
from alner_tui.formats.plumbing.naming import without_file_name
from alner_tui.formats.plumbing.stretches import where_read
from alner_tui.text import Document, Span

_REMEDY = "Both sides must hold the same documents, with the same ids and text."

_Pair = tuple[Document, Document]


def tally_documents(
    gold: Iterable[Document], predicted: Iterable[Document], notices: Notices
) -> Tally:
    """Join on id, and count only where the gold was read, for the types that it was read for."""
    return tally(_scored(_joined(_distinct(gold), _distinct(predicted)), notices))


def _distinct(documents: Iterable[Document]) -> Iterator[Document]:
    """Hashes of each id and record are kept end to end, in a twentieth of a dictionary's room."""
    seen = defaultdict[bytes, bytearray](bytearray)
    for document in documents:
        name, whole = (hash(own).to_bytes(8, signed=True) for own in (document.id, document))
        if name not in (bucket := seen[name[:2]]):
            bucket += name + whole
            yield document
        elif name + whole not in bucket:
            problem = f"The id '{document.id}' is also that of another record before it."
            raise AlnerError(problem, "Give each an id of its own.", document.source)


def _joined(gold: Iterable[Document], predicted: Iterable[Document]) -> Iterator[_Pair]:
    """A document is held only until its partner comes, which is at once in files of one order."""
    truths, guesses = dict[str, Document](), dict[str, Document]()
    for pair in zip_longest(gold, predicted):
        for document, waiting in zip(pair, (truths, guesses), strict=True):
            if document:
                waiting[name := document.id] = document
                if name in truths and name in guesses:
                    yield truths.pop(name), guesses.pop(name)
    yield from _joined_on_text(truths, guesses)


def _joined_on_text(gold: dict[str, Document], predicted: dict[str, Document]) -> Iterator[_Pair]:
    """For files without ids, such as gold.conll and found.conll."""
    spare: dict[str, list[str]] = {}
    for name in reversed(predicted):
        spare.setdefault(without_file_name(name), []).append(name)
    for name, truth in gold.items():
        if not (others := spare.get(without_file_name(name))):
            problem = f"The id '{name}' is missing from the predictions."
            raise AlnerError(problem, _REMEDY, truth.source)
        yield truth, predicted.pop(others.pop())
    for name, guess in predicted.items():
        raise AlnerError(f"The id '{name}' is missing from the gold.", _REMEDY, guess.source)


def _scored(pairs: Iterable[_Pair], notices: Notices) -> Iterator[tuple[list[Span], list[Span]]]:
    is_labelled = False
    for truth, guess in pairs:
        if guess.text != truth.text:
            problem = f"The id '{truth.id}' has a different text in the gold."
            raise AlnerError(problem, _REMEDY, guess.source)
        is_labelled |= bool(truth.labelled)
        for span in (*truth.spans, *guess.spans):
            if span.label in AVERAGES:
                problem = f"'{span.label}' names an average in the results."
                raise AlnerError(problem, "Rename the type.", truth.source)
        found = where_read(guess.spans, truth)
        notices["predicted spans not scored, as the gold is unlabelled there"] += len(
            guess.spans
        ) - len(found)
        if truth.labelled and not (guess.labelled or guess.spans):
            notices["unlabelled records among the predictions, scored as finding nothing"] += 1
        yield where_read(truth.spans, truth), found
    if not is_labelled:
        raise AlnerError("The gold holds no labels.", "Give the gold first, then the predictions.")
