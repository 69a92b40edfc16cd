"""`alner evaluate`."""

import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from alner_tui.cli import reading
from alner_tui.cli.options import AsJson
from alner_tui.cli.tables import print_table


def evaluate(
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help="A file or folder of labels.")],
    predicted: Annotated[Path, typer.Argument(metavar="PREDICTED", help="The same documents.")],
    as_json: AsJson = False,
    encoding: reading.Encoding = None,
) -> None:
    """Score predictions against gold labels.

    It counts as the n2c2 2018 scorer does.
    """
    from alner_tui.evaluation.files import tally_documents
    from alner_tui.evaluation.scores import Counts
    from alner_tui.formats.plumbing.base import ReadOptions
    from alner_tui.formats.reading import read_documents

    notices: Counter[str] = Counter()
    truth = read_documents([gold], ReadOptions(encoding=encoding), notices)
    found = read_documents([predicted], ReadOptions(encoding=encoding, spans_as="labels"), notices)
    report: dict[str, dict[str, dict[str, Any]]] = {}
    for match, by_type in tally_documents(truth, found, notices).items():
        report[match] = {}
        for label, counts in {**by_type, "micro": sum(by_type.values(), Counts())}.items():
            precision, recall, f1, _ = counts.score
            report[match][label] = asdict(counts) | {
                "precision": precision,
                "recall": recall,
                "f1": f1,
            }
    reading.print_notices(notices)
    if as_json:
        print(json.dumps(report, indent=2))
        return
    for number, (name, rows) in enumerate(report.items()):
        if number:
            print()
        cells = [[label, *map(_figure, row.values())] for label, row in rows.items()]
        print_table([name, *rows["micro"]], cells)


def _figure(value: float) -> str:
    return f"{value:.3f}" if isinstance(value, float) else str(value)
