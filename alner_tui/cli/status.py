"""`alner status`."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

import typer

from alner_tui.cli.options import HERE, AsJson, ProjectFolder

if TYPE_CHECKING:
    from alner_tui.reports.corpus import Census

_ROWS = ("documents", "groups", "sentences", "held_out", "labelled", "spans")


def status(
    project: ProjectFolder = HERE,
    as_json: AsJson = False,
    cases: Annotated[
        int, typer.Option(metavar="N", min=0, max=20, help="Cases to show of each finding.")
    ] = 3,
) -> None:
    """Count what a project holds, and check it before training."""
    from alner_tui.reports.corpus import survey
    from alner_tui.store import Project

    splits = survey(Project(project))
    if as_json:
        print(json.dumps({split: census.as_json() for split, census in splits.items()}, indent=2))
    elif used := {split: census for split, census in splits.items() if census.documents}:
        _print_counts(used)
        _print_findings(used, cases)
    else:
        print(f"The project is empty. Next: alner import -p {project} PATH")


def _print_counts(splits: Mapping[str, "Census"]) -> None:
    from alner_tui.cli.tables import print_table

    counts = [census.as_json() for census in splits.values()]
    rows = [[name.replace("_", " "), *(f"{c[name]:,}" for c in counts)] for name in _ROWS]
    rows += [[f"  {t}", *(f"{c['types'][t]:,}" for c in counts)] for t in counts[0]["types"]]
    print_table(["", *splits], rows)


def _print_findings(splits: Mapping[str, "Census"], most: int) -> None:
    from alner_tui.cli.tables import printable
    from alner_tui.reports.corpus import CHECKS

    found = [
        (title, split, census.checks[name])
        for name, title in CHECKS.items()
        for split, census in splits.items()
        if census.checks[name].count
    ]
    for title, split, finding in found:
        print(f"\n{title}: {finding.count:,} in {split}")
        for place, phrase in finding.cases[:most]:
            print(printable(f'  "{phrase[:60]}": {place}' if phrase else f"  {place}"))
    if not found:
        print("\nThe checks found nothing.")
