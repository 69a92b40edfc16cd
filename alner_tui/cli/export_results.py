"""`alner export results`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from alner_tui.cli.options import HERE, ProjectFolder
from alner_tui.errors import AlnerError

OutputFolder = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="DIR", help="By default, the project's results/."),
]
WithText = Annotated[
    bool, typer.Option("--with-text", help="Quote the selected sentences, which are patient data.")
]
WithNames = Annotated[
    bool, typer.Option("--with-names", help="Keep ids made from file names, which may name people.")
]


def results(
    project: ProjectFolder = HERE,
    output: OutputFolder = None,
    with_text: WithText = False,
    with_names: WithNames = False,
) -> None:
    """Write the scores of all runs, and a report on them.

    The files are report.html, summary.json, results.csv and selections.csv.
    """
    from alner_tui.export.results import export_results
    from alner_tui.store import Project

    print(*export_results(Project(project), output, with_text, with_names), sep="\n")
    if with_text:
        print("selections.csv and report.html quote the notes.", file=sys.stderr)


def by_default(
    context: typer.Context,
    project: ProjectFolder = HERE,
    output: OutputFolder = None,
    with_text: WithText = False,
    with_names: WithNames = False,
) -> None:
    if not (command := context.invoked_subcommand):
        results(project, output, with_text, with_names)
    elif project != HERE or output or with_text or with_names:
        raise AlnerError(
            f"Options come after '{command}'.", f"Write `alner export {command} -p DIR ...`."
        )
