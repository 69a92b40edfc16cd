"""`alner export model`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from alner_tui.cli.options import HERE, ProjectFolder
from alner_tui.cli.train import print_card


def model(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")
    ],
    project: ProjectFolder = HERE,
    stale: Annotated[
        bool, typer.Option("--stale", help="Do not train again, though it is out of date.")
    ] = False,
    fast: Annotated[
        bool,
        typer.Option("--fast", help="Write a small model that is much faster, and less accurate."),
    ] = False,
) -> None:
    """Write the model, with its card, to a folder.

    It is trained first if it is out of date.
    """
    from alner_tui.cli.phase_bar import PhaseBar
    from alner_tui.export.model import README, export_model
    from alner_tui.export.model_card import describe_speed
    from alner_tui.store import Project
    from alner_tui.store.models import current_model
    from alner_tui.workflows.staleness import DAMAGED, what_changed

    source = Project(project)
    if current_model(source) is None:
        print("Note: there is no model yet, so one is trained now.", file=sys.stderr)
    elif changed := what_changed(source):
        action = "its card says so" if stale and changed != DAMAGED else "it is trained again now"
        print(f"Note: {changed} after the model was trained; {action}.", file=sys.stderr)
    with PhaseBar() as bar:
        card = export_model(source, output, stale, bar.show, fast)
    print_card(card)
    if said := describe_speed(card):
        print(said)
    print(f"Wrote {output}. Before you share it, read what it retains: {output / README}")
