"""Scoring a file of predictions against a file of gold labels."""

from collections.abc import Iterable, Iterator

from alner_tui.errors import AlnerError
from alner_tui.evaluation.scores import AVERAGES, Tally, tally
from alner_tui.formats.base import Notes
from alner_tui.formats.naming import without_file_name
from alner_tui.formats.stretches import where_read
from alner_tui.text import Document, Span

_REMEDY = "Both sides must hold the same documents, with the same ids and text."


def tally_documents(gold: Iterable[Document], predicted: Iterable[Document], notes: Notes) -> Tally:
    """Join on id, and count only where the gold was read, for the types that it was read for."""
    return tally(_scored(_joined(_by_id(gold), _by_id(predicted)), notes))


def _by_id(documents: Iterable[Document]) -> dict[str, Document]:
    found: dict[str, Document] = {}
    for document in documents:
        if (first := found.setdefault(document.id, document)) != document:
            problem = f"The id '{document.id}' is also that of another record, at {first.source}."
            raise AlnerError(problem, "Give each an id of its own.", document.source)
    return found


def _joined(
    gold: dict[str, Document], predicted: dict[str, Document]
) -> Iterator[tuple[Document, Document]]:
    spare: dict[str, list[str]] = {}  # Files without ids, such as gold.conll and found.conll.
    for name in reversed(predicted):
        if name not in gold:
            spare.setdefault(without_file_name(name), []).append(name)
    for name, truth in gold.items():
        others = spare.get(without_file_name(name)) or [name]
        if (guess := predicted.pop(name, None) or predicted.pop(others.pop(), None)) is None:
            raise AlnerError(
                f"The id '{name}' is missing from the predictions.", _REMEDY, truth.source
            )
        if guess.text != truth.text:
            raise AlnerError(
                f"The id '{name}' has a different text in the gold.", _REMEDY, guess.source
            )
        yield truth, guess
    for name, guess in predicted.items():
        raise AlnerError(f"The id '{name}' is missing from the gold.", _REMEDY, guess.source)


def _scored(
    pairs: Iterable[tuple[Document, Document]], notes: Notes
) -> Iterator[tuple[list[Span], list[Span]]]:
    is_labelled = False
    for truth, guess in pairs:
        is_labelled |= bool(truth.labelled)
        for span in (*truth.spans, *guess.spans):
            if span.label in AVERAGES:
                problem = f"'{span.label}' names an average in the results."
                raise AlnerError(problem, "Rename the type.", truth.source)
        found = where_read(guess.spans, truth)
        notes["predicted spans not scored, as the gold is unlabelled there"] += len(
            guess.spans
        ) - len(found)
        if truth.labelled and not (guess.labelled or guess.spans):
            notes["unlabelled records among the predictions, scored as finding nothing"] += 1
        yield where_read(truth.spans, truth), found
    if not is_labelled:
        raise AlnerError("The gold holds no labels.", "Give the gold first, then the predictions.")
