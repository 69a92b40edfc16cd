"""`alner demo`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from alner_tui.cli.options import EncoderName, LearnerName
from alner_tui.cli.tui import has_terminal


def demo(
    folder: Annotated[
        Path, typer.Argument(metavar="[DIR]", help="Where to keep the demo's project.")
    ] = Path("alner-demo"),
    headless: Annotated[
        bool, typer.Option("--headless", help="Print progress in place of the dashboard.")
    ] = False,
    learner: LearnerName = None,
    encoder: EncoderName = None,
) -> None:
    """Watch active learning at work on synthetic notes.

    It compares the default strategy with random choice. If you stop it, the same command resumes.
    """
    from alner_tui.workflows.demo import NOTICE, prepare_demo

    print(NOTICE, file=sys.stderr)
    project, flags = prepare_demo(folder), {"learner": learner, "transformer.encoder": encoder}
    if headless or not has_terminal():
        from alner_tui.cli.simulate import run_and_print

        run_and_print(project, flags)
    else:
        from alner_tui.tui.dashboard import watch_demo

        watch_demo(project, project.settings(flags))
    print(f"Next: `alner tui -p {folder}` or `alner export -p {folder}`.", file=sys.stderr)
