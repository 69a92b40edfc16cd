"""Lists of sentences to look at again, and how far the annotators agree."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from alner_tui.evaluation.agreement import agreement
from alner_tui.evaluation.scores import Tally
from alner_tui.labelling.tasks import TaskQueue
from alner_tui.store.labels import IMPORT
from alner_tui.store.ledger import Ledger, LedgerEntry
from alner_tui.store.sentences import search_pool, sentences_by_id
from alner_tui.text import Sentence
from alner_tui.text.view import searchable

EVERYTHING = "Everything"
MOST_LISTED = 500

_STATES = (EVERYTHING, "Flagged", "Skipped", "Disagreements", "Second look")


def review_lists(tasks: TaskQueue) -> dict[str, list[int]]:
    """Sentence ids by list, latest first. No list gives away an answer that must stay hidden."""
    ledger, by_person = tasks.ledger.read_all(), defaultdict(list)
    lists: dict[str, list[int]] = {name: [] for name in _STATES}
    by_type: dict[str, list[int]] = {label: [] for label in ledger.types.names}
    for sentence, entry in reversed(ledger.entries.items()):
        if entry.plain:
            people, labels = {entry.plain["annotator"]}, set(entry.span_types)
        else:
            people = {row.annotator for row in entry.rows}
            labels = {span.label for spans in entry.versions.values() for span in spans}
            for name in _states_of(entry):
                lists[name].append(sentence)
        if people:
            lists[EVERYTHING].append(sentence)
        # The sampler asks its checks again itself, in its own order, which keeps them random.
        if entry.offered and not entry.held_out and sentence not in ledger.disputed:
            lists["Second look"].append(sentence)
        for name in people:
            by_person[name].append(sentence)
        for label in () if tasks.is_blind(sentence) else labels & by_type.keys():
            by_type[label].append(sentence)
    lists |= {f"Type {label}": ids for label, ids in by_type.items()}
    return lists | {f"By {name}": by_person[name] for name in sorted(by_person)}


def _states_of(entry: LedgerEntry) -> Iterator[str]:
    if entry.last("flag"):
        yield "Flagged"
    if entry.is_skipped:
        yield "Skipped"
    if entry.consensus.disputed:
        yield "Disagreements"


def find(tasks: TaskQueue, name: str, ids: Sequence[int], words: str) -> list[Sentence]:
    """A list's sentences that hold the words. `EVERYTHING` searches the pool too."""
    entries = tasks.ledger.entries

    def listed() -> Iterator[Sentence]:
        for at in range(0, len(ids), MOST_LISTED):
            page = ids[at : at + MOST_LISTED]
            sentences = sentences_by_id(tasks.project, page)
            found = filter(None, map(sentences.get, page))
            yield from (s for s in found if searchable(words) in searchable(s.text))

    pool = search_pool(tasks.project, words) if words and name == EVERYTHING else ()
    unlabelled = (s for s in pool if s.id not in entries or not entries[s.id].rows)
    return list(islice(chain(listed(), unlabelled), MOST_LISTED))


def annotator_agreement(ledger: Ledger) -> tuple[int, Tally]:
    """The sentences that several people labelled, and their agreement before any settling."""
    answers = (
        [(row.spans, row.types) for name, row in entry.answers.items() if name != IMPORT]
        for entry in ledger.entries.values()
        if not entry.plain
    )
    shared = [own for own in answers if len(own) > 1]
    return len(shared), agreement(shared)
