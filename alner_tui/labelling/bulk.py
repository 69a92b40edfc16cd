"""Changing every labelled mention of a phrase in one step, and taking that step back."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

from alner_tui.errors import AlnerError
from alner_tui.labelling.tasks import TaskQueue
from alner_tui.store.labels import Action, Label
from alner_tui.store.ledger import LedgerEntry
from alner_tui.store.search_index import SearchIndex, phrase
from alner_tui.store.sentences import sentences_by_id, with_passages
from alner_tui.text import Sentence, Span
from alner_tui.text.terms import Term, Wording
from alner_tui.text.tokens import Offsets

BULK = "bulk change"  # The origin of its rows. Those of one step share their time.


class Mention(NamedTuple):
    """One place where the phrase stands, and the span that it is, or touches."""

    sentence: Sentence
    place: Offsets
    span: Span | None

    @property
    def is_exact(self) -> bool:
        return self.span is not None and self.span.pieces == (self.place,)


def find_mentions(tasks: TaskQueue, index: SearchIndex, term: Term) -> tuple[list[Mention], int]:
    """Those in labelled sentences; and the number of sentences that are left out, as their
    labels are disputed, hidden until a second opinion, or run on into another sentence."""
    entries, mentions, left_out = tasks.ledger.read_all().entries, list[Mention](), 0
    for sentence in sentences_by_id(tasks.project, index.among(phrase(term), entries)).values():
        if not (entry := entries[sentence.id]).is_answered:
            continue
        own = _in_sentence(term, sentence, entry.consensus.spans)
        crosses = any(m.span and m.span != m.span.clipped(0, len(sentence.text)) for m in own)
        if crosses or entry.consensus.disputed or tasks.is_blind(sentence.id):
            left_out += 1
        else:
            mentions += own
    return mentions, left_out


def _in_sentence(term: Term, sentence: Sentence, spans: Collection[Span]) -> list[Mention]:
    """A span is listed once, however often the phrase stands in it."""
    found = dict[object, Mention]()
    for place in Wording(sentence).find(term):
        touched = [span for span in spans if span.clipped(*place)]
        for span in [span for span in touched if span.pieces == (place,)] or touched:
            found.setdefault(span, Mention(sentence, place, span))
        if not touched:
            found[place] = Mention(sentence, place, None)
    return list(found.values())


def change_mentions(tasks: TaskQueue, mentions: Iterable[Mention], label: str | None) -> int:
    """Give them the type or, with none, delete their spans. Says how many that changed."""
    by_sentence, at = defaultdict(list), time.time()
    for mention in mentions:
        if (mention.span.label if mention.span else None) != label:
            by_sentence[mention.sentence.id].append(mention)
    with tasks.writing(*by_sentence):
        tasks.ledger.refresh(list(by_sentence))
        rows = [
            _changed(tasks, tasks.ledger.entries[sentence], own, label)
            for sentence, own in by_sentence.items()
        ]
        tasks.write_all([replace(row, at=at) for row in rows])
    return sum(map(len, by_sentence.values()))


def _changed(
    tasks: TaskQueue, entry: LedgerEntry, mentions: Collection[Mention], label: str | None
) -> Label:
    now, old = entry.consensus, {mention.span for mention in mentions if mention.span}
    if now.disputed or not entry.is_answered or not old <= set(now.spans):
        remedy = "Nothing was changed; look at the list again."
        raise AlnerError("Someone has just changed one of these sentences.", remedy)
    spans = set(now.spans) - old
    for sentence, place, span in mentions:
        if label and span:
            spans.add(replace(span, label=label))
        elif label and not any(other.clipped(*place) for other in spans):
            [sentence] = with_passages(tasks.project, [sentence])
            spans.add(tasks.in_context(sentence, Span(*place, label)))
    # Marking one phrase is no reading of the whole sentence for a type that was added later.
    types = None if now.types is None else now.types | {span.label for span in old}
    action: Action = "accept" if entry.sole_reader == tasks.annotator else "settle"
    return Label(entry.sentence, action, tasks.annotator, tuple(spans), types, origin=BULK)


def undo_change(tasks: TaskQueue) -> int:
    """Take back the annotator's last step, of any sitting. Says in how many sentences it was."""
    entries = (entry for entry in tasks.ledger.read_all().entries.values() if not entry.plain)
    own = (BULK, tasks.annotator)
    rows = [row for entry in entries for row in entry.rows if (row.origin, row.annotator) == own]
    last = max(rows, key=lambda row: row.id, default=None)
    undone = [
        Label(row.sentence, "undo", tasks.annotator, origin=BULK, undoes=row.id)
        for row in rows
        if last and row.at == last.at
    ]
    tasks.write_all(undone)
    return len(undone)
