"""`alner label`."""

import getpass
import sys
from typing import Annotated

import typer

from alner_tui.cli.options import HERE, EncoderName, LearnerName, ProjectFolder
from alner_tui.cli.tui import has_terminal
from alner_tui.errors import AlnerError


def label(
    project: ProjectFolder = HERE,
    annotator: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who is labelling; by default, your login.")
    ] = None,
    learner: LearnerName = None,
    encoder: EncoderName = None,
    strategy: Annotated[
        str | None, typer.Option(metavar="NAME", help="How the model chooses sentences.")
    ] = None,
) -> None:
    """Label the sentences that a model chooses.

    The model trains in the background, and suggests spans for you to keep or correct. Press ? for
    the keys.
    """
    from alner_tui.store import Project
    from alner_tui.tui.labeller import open_labeller
    from alner_tui.tui.labeller.guide import farewell

    flags = {"learner": learner, "transformer.encoder": encoder, "strategy": strategy}
    name = getpass.getuser() if annotator is None else annotator.strip()
    with open_labeller(Project(project), name, flags) as app:
        if not has_terminal():
            raise AlnerError("The labeller needs a terminal.", "Run it in one (over SSH, with -t).")
        app.run_safely()
    print(farewell(app.session))
    if problem := app.engine.problem:
        print(f"Warning: the model had stopped. {problem}", file=sys.stderr)
