"""What each batch turned out to hold: paper 1's Tables 4 (rare spans) and 5 (true cost)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from alner_tui.analysis.results import Result, by_strategy
from alner_tui.evaluation.scores import count_types
from alner_tui.store import Project
from alner_tui.store.runs import Run, RunStore
from alner_tui.store.sentences import examples_by_id
from alner_tui.text import Example
from alner_tui.text.tokens import count_cost_tokens


@dataclass(frozen=True)
class BatchContents:
    """What the sentences of one batch held, once they were labelled."""

    round: int  # The one that first trains on it; 0 is the initial set.
    sentences: float
    tokens: float
    spans: float
    entity_tokens: float
    rare: dict[str, float]  # Spans of each rare type.

    @property
    def rare_spans(self) -> float:
        return sum(self.rare.values())


def batches(project: Project, run: Run) -> list[BatchContents]:
    """Counted from the labels. Of a labelling project's queue, only what has been labelled."""
    chosen, former = RunStore(project).selected_sentences(run.id), project.types().former
    examples = examples_by_id(project, (sentence for ids in chosen.values() for sentence in ids))
    counted = []
    for number, ids in chosen.items():
        own = [examples[sentence] for sentence in ids if sentence in examples]
        spans = count_types(own)
        tokens = sum(example.sentence.cost_tokens for example in own)
        rare = {label: float(spans[former.get(label, label)]) for label in run.rare}
        counted.append(
            BatchContents(
                number, len(own), tokens, spans.total(), sum(map(_entity_tokens, own)), rare
            )
        )
    return counted


def mean_batches(project: Project, experiment: Iterable[Result]) -> dict[str, list[BatchContents]]:
    """By strategy: each round's mean over seeds, as far as the shortest seed goes."""
    return {
        name: [
            _mean(seeds)
            for seeds in zip(*(batches(project, result.run) for result in own), strict=False)
        ]
        for name, own in by_strategy(experiment).items()
    }


def _mean(seeds: Sequence[BatchContents]) -> BatchContents:
    return BatchContents(
        seeds[0].round,
        fmean(batch.sentences for batch in seeds),
        fmean(batch.tokens for batch in seeds),
        fmean(batch.spans for batch in seeds),
        fmean(batch.entity_tokens for batch in seeds),
        {label: fmean(batch.rare[label] for batch in seeds) for label in seeds[0].rare},
    )


def _entity_tokens(example: Example) -> int:
    """A token under several spans counts once."""
    text = example.sentence.text
    kept = [" "] * len(text)
    for start, end in (piece for span in example.spans for piece in span.pieces):
        inside = slice(max(start, 0), max(end, 0))
        kept[inside] = text[inside]
    return count_cost_tokens("".join(kept))
