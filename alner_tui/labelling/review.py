"""Lists of sentences to look at again, and how far the annotators agree."""

from collections.abc import Callable, Iterator
from itertools import chain, islice

from alner_tui.evaluation.agreement import agreement
from alner_tui.evaluation.scores import Tally
from alner_tui.labelling.tasks import TaskQueue
from alner_tui.store.labels import IMPORT
from alner_tui.store.ledger import Ledger, LedgerEntry
from alner_tui.store.sentences import search_pool, sentences_by_id
from alner_tui.text import Sentence

ListFilter = Callable[[LedgerEntry], bool]

EVERYTHING = "Everything"
MOST_LISTED = 500


def review_lists(tasks: TaskQueue) -> dict[str, ListFilter]:
    """By name. None of them gives away an answer that this annotator must not see yet."""
    entries = tasks.ledger.read_all().entries.values()
    people = sorted({row.annotator for entry in entries for row in entry.rows})

    def has_type(label: str) -> ListFilter:
        return lambda entry: (
            any(span.label == label for spans in entry.versions.values() for span in spans)
            and not tasks.is_blind(entry.sentence)
        )

    def is_by(name: str) -> ListFilter:
        return lambda entry: any(row.annotator == name for row in entry.rows)

    return {
        EVERYTHING: lambda entry: bool(entry.rows),
        "Flagged": lambda entry: entry.last("flag") is not None,
        "Skipped": lambda entry: entry.is_skipped,
        "Disagreements": lambda entry: bool(entry.consensus.disputed),
        "Second look": lambda entry: (
            entry.consensus.is_usable and entry.consensus.types is not None
        ),
        **{f"Type {label}": has_type(label) for label in tasks.ledger.types.names},
        **{f"By {name}": is_by(name) for name in people},
    }


def find(tasks: TaskQueue, name: str, test: ListFilter, words: str) -> list[Sentence]:
    """A list's sentences that hold the words, latest first. `EVERYTHING` searches the pool too."""
    entries = tasks.ledger.entries
    ids = [entry.sentence for entry in reversed(entries.values()) if test(entry)]

    def listed() -> Iterator[Sentence]:
        for at in range(0, len(ids), MOST_LISTED):
            page = ids[at : at + MOST_LISTED]
            sentences = sentences_by_id(tasks.project, page)
            yield from (sentences[n] for n in page if words.lower() in sentences[n].text.lower())

    pool = search_pool(tasks.project, words) if words and name == EVERYTHING else ()
    unlabelled = (s for s in pool if s.id not in entries or not entries[s.id].rows)
    return list(islice(chain(listed(), unlabelled), MOST_LISTED))


def annotator_agreement(ledger: Ledger) -> tuple[int, Tally]:
    """The sentences that several people labelled, and their agreement before any settling."""
    answers = (
        [(row.spans, row.types) for name, row in entry.answers.items() if name != IMPORT]
        for entry in ledger.entries.values()
    )
    shared = [own for own in answers if len(own) > 1]
    return len(shared), agreement(shared)
