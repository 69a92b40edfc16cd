"""How well each imported file of suggestions agrees with the labels that people gave."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from alner_tui.evaluation.scores import Counts, count_spans
from alner_tui.store.checks import blind_answer
from alner_tui.store.ledger import Ledger
from alner_tui.store.sources import Source, read_sources, suggested_by
from alner_tui.text import Span


class SourceScore(NamedTuple):
    """Counts by type, in which a span is right if it overlaps a label of its type."""

    source: Source
    sentences: int
    counts: dict[str, Counts]
    checks: int  # Of those sentences, the ones that were drawn at random and labelled blind.
    on_checks: dict[str, Counts]


def score_sources(ledger: Ledger, only: Collection[int] | None = None) -> list[SourceScore]:
    """On the labelled sentences of the notes that a file held, for the types that it has."""
    db, entries, scores = ledger.project.db, ledger.entries, []
    ids = [n for n in entries if n in only] if only is not None else entries
    for source in read_sources(db, ledger.types):
        counts, on_checks = defaultdict[str, Counts](Counts), defaultdict[str, Counts](Counts)
        sentences = checks = 0
        for sentence, spans in suggested_by(db, ledger.types, source, ids).items():
            entry = entries[sentence]
            if (labels := entry.consensus).is_usable:
                sentences += _add(counts, source, labels.spans, labels.types, spans)
            if (
                entry.held_out
                and (blind := blind_answer(entry.history, ledger.types.names)).is_usable
            ):
                checks += _add(on_checks, source, blind.spans, blind.types, spans)
        scores.append(SourceScore(source, sentences, dict(counts), checks, dict(on_checks)))
    return scores


def _add(
    totals: dict[str, Counts],
    source: Source,
    labels: Iterable[Span],
    offered: frozenset[str] | None,
    suggested: Iterable[Span],
) -> bool:
    """Says whether the sentence was read for any of the source's types."""
    types = source.types if offered is None else source.types & offered
    own = (span for span in labels if span.start >= 0)
    for label, counts in count_spans(own, suggested, "lenient").items():
        if label in types:
            totals[label] += counts
    return bool(types)
