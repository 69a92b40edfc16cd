"""`alner status`."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

import typer

from alner_tui.cli.options import HERE, AsJson, ProjectFolder

if TYPE_CHECKING:
    from alner_tui.analysis.corpus import SplitStatistics

_ROWS = ("documents", "groups", "sentences", "held_out", "labelled", "spans")


def status(
    project: ProjectFolder = HERE,
    as_json: AsJson = False,
    cases: Annotated[
        int, typer.Option(metavar="N", min=0, max=20, help="Examples to show of each problem.")
    ] = 3,
) -> None:
    """Count the notes and labels, and look for problems.

    It finds repeats, test text that is also in training, and spans that look wrong.
    """
    from alner_tui.analysis.corpus import survey
    from alner_tui.store import Project

    splits = survey(Project(project))
    if as_json:
        print(
            json.dumps(
                {split: statistics.as_json() for split, statistics in splits.items()}, indent=2
            )
        )
    elif used := {
        split: statistics for split, statistics in splits.items() if statistics.documents
    }:
        _print_counts(used)
        _print_findings(used, cases)
    else:
        print(f"The project is empty. Next: alner import -p {project} PATH")


def _print_counts(splits: Mapping[str, SplitStatistics]) -> None:
    from alner_tui.cli.tables import print_table

    counts = [statistics.as_json() for statistics in splits.values()]
    rows = [[name.replace("_", " "), *(f"{c[name]:,}" for c in counts)] for name in _ROWS]
    rows += [[f"  {t}", *(f"{c['types'][t]:,}" for c in counts)] for t in counts[0]["types"]]
    print_table(["", *splits], rows)


def _print_findings(splits: Mapping[str, SplitStatistics], most: int) -> None:
    from alner_tui.analysis.corpus import CHECKS
    from alner_tui.cli.tables import printable

    found = [
        (title, split, statistics.checks[name])
        for name, title in CHECKS.items()
        for split, statistics in splits.items()
        if statistics.checks[name].count
    ]
    for title, split, finding in found:
        print(f"\n{title}: {finding.count:,} in {split}")
        for place, phrase in finding.cases[:most]:
            print(printable(f'  "{phrase[:60]}": {place}' if phrase else f"  {place}"))
    if not found:
        print("\nNo problem was found.")
