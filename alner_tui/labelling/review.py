"""Lists of sentences to look at again, and how far the annotators agree."""

from collections import defaultdict
from collections.abc import Iterator

from alner_tui.evaluation.agreement import agreement
from alner_tui.evaluation.scores import Tally
from alner_tui.labelling.task_maker import TaskMaker
from alner_tui.store.labels import IMPORT
from alner_tui.store.ledger import Ledger, LedgerEntry
from alner_tui.store.sentences import sentences_by_id
from alner_tui.store.sources import suggested_sentences
from alner_tui.text import Span

EVERYTHING, DOUBTS, SUGGESTED = "Everything", "Doubts", "Suggested"
ABOUT = {
    "Flagged": "Sentences that someone flagged, with their notes.",
    "Skipped": "Sentences that were left for later.",
    "Disagreements": "Two people labelled these differently. They teach nothing until settled.",
    "Second look": "Labelled before a type was added. Those likeliest to hold it come first.",
    DOUBTS: "Labels that a model which never saw them disputes, likeliest slip first.",
    SUGGESTED: "Unlabelled sentences in which an imported file suggests a span.",
    "Labelled": "All that have labels, latest first. A search here finds only these.",
}

_MOST_MATCHED = 1_000
_MOST_SUGGESTED = 20_000


def review_lists(tasks: TaskMaker) -> dict[str, list[int]]:
    """Sentence ids by list, latest first. No list gives away an answer that must stay hidden."""
    ledger, by_person = tasks.ledger.read_all(), defaultdict(list)
    lists: dict[str, list[int]] = {name: [] for name in (EVERYTHING, *ABOUT)}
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
        if entry.plain or entry.is_answered:
            lists["Labelled"].append(sentence)
        # The sampler asks its checks again itself, in its own order, which keeps them random.
        if entry.offered and not entry.held_out and sentence not in ledger.disputed:
            lists["Second look"].append(sentence)
        for name in people:
            by_person[name].append(sentence)
        for label in () if tasks.is_blind(sentence) else labels & by_type.keys():
            by_type[label].append(sentence)
    lists["Second look"] = _likeliest_first(tasks, lists["Second look"])
    lists[SUGGESTED] = suggested_sentences(tasks.project.db, _MOST_SUGGESTED)
    lists |= {f"Type {label}": ids for label, ids in by_type.items()}
    return lists | {f"By {name}": by_person[name] for name in sorted(by_person)}


def _states_of(entry: LedgerEntry) -> Iterator[str]:
    if entry.last("flag"):
        yield "Flagged"
    if entry.is_skipped:
        yield "Skipped"
    if entry.consensus.disputed:
        yield "Disagreements"


def _likeliest_first(tasks: TaskMaker, ids: list[int]) -> list[int]:
    """As the engine ranked them for the newer types. Until it has, the lexicons' matches lead."""
    ranks = {sentence: rank for rank, sentence in enumerate(tasks.feed.second_look)}
    if ranks or not ids:
        return sorted(ids, key=lambda sentence: ranks.get(sentence, len(ranks)))
    sentences, entries = sentences_by_id(tasks.project, ids[:_MOST_MATCHED]), tasks.ledger.entries
    matched = {
        sentence
        for sentence, terms in zip(
            sentences, tasks.lexicon.match([*sentences.values()]), strict=True
        )
        if any(term.label not in (entries[sentence].offered or ()) for term in terms)
    }
    return sorted(ids, key=lambda sentence: sentence not in matched)


def shown_labels(tasks: TaskMaker, sentence: int) -> tuple[Span, ...] | None:
    """None if it has no answer, or one that this annotator must not see yet."""
    entry = tasks.ledger.entries.get(sentence)
    is_shown = entry and entry.is_answered and not tasks.is_blind(sentence)
    return entry.consensus.spans if entry and is_shown else None


def annotator_agreement(ledger: Ledger) -> tuple[int, Tally]:
    """The sentences that several people labelled, and their agreement before any settling."""
    answers = (
        [(row.spans, row.types) for name, row in entry.answers.items() if name != IMPORT]
        for entry in ledger.entries.values()
        if not entry.plain
    )
    shared = [own for own in answers if len(own) > 1]
    return len(shared), agreement(shared)
