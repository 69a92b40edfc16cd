"""results.csv and selections.csv."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from alner_tui.analysis.results import Result
from alner_tui.formats.plumbing.output import spreadsheet_safe
from alner_tui.store import Project
from alner_tui.store.imported_files import aliases_of_files
from alner_tui.store.runs import RunStore
from alner_tui.store.sentences import sentences_by_id
from alner_tui.text.view import readable

Row = Sequence[object]

_RUN = ("run", "learner", "strategy", "seed", "round")


def result_rows(results: Iterable[Result]) -> Iterator[Row]:
    costs, scores = ("sentences", "tokens", "spans"), ("precision", "recall", "f1")
    yield (*_RUN, *costs, "match", "label", *scores, "support", "minutes", "experiment")
    for result in results:
        run = result.run
        for place, each in enumerate(result.rounds):
            cost = each.cost
            start = (
                *_run_cells(result, place),
                each.number,
                cost.sentences,
                cost.tokens,
                cost.spans,
            )
            for match in each.counts:
                for label, score in result.scores(match)[place].items():
                    yield (*start, match, label, *score, round(cost.minutes, 2), run.experiment)


def selection_rows(
    project: Project, results: Sequence[Result], with_text: bool, with_names: bool = False
) -> Iterator[Row]:
    """A strategy's reason may quote the sentence, so it goes with the text."""
    store = RunStore(project)
    aliases = {} if with_text or with_names else aliases_of_files(project)
    features = store.feature_names(result.run.id for result in results)
    text = ("reason", "section", "text") if with_text else ()
    yield (*_RUN, "document", "start", "end", "score", "rank", *features, *text)
    for result in results:
        for number, batch in store.selections(result.run.id).items():
            ids = (chosen.sentence for chosen in batch)
            sentences = sentences_by_id(project, ids, with_replaced=True)
            for rank, chosen in enumerate(batch, 1):
                sentence = sentences[chosen.sentence]
                name = aliases.get(sentence.document, sentence.document)
                yield (
                    *_run_cells(result, max(number - 1, 0)),  # The round before chose the batch.
                    number,
                    *(name, sentence.start, sentence.end, chosen.score, rank),
                    *map(chosen.features.get, features),
                    *(
                        (chosen.reason, sentence.section, readable(sentence.text))
                        if with_text
                        else ()
                    ),
                )


def _run_cells(result: Result, number: int) -> Row:
    run, source = result.run, result.rounds[number]
    return run.id, source.learner, source.strategy, run.seed


def write_csv(path: Path, rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(map(spreadsheet_safe, row) for row in rows)
