"""`alner cases` and `alner export cases`."""

import getpass
import sys
from pathlib import Path
from typing import Annotated

import typer

from alner_tui.cli.options import HERE, EncoderName, LearnerName, Overwrite, ProjectFolder
from alner_tui.cli.tui import has_terminal
from alner_tui.errors import AlnerError

EventType = Annotated[
    str | None, typer.Option("--type", metavar="TYPE", help="The type to list; by default, ADE.")
]


def cases(
    project: ProjectFolder = HERE,
    label: EventType = None,
    annotator: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who is reviewing; by default, your login.")
    ] = None,
    learner: LearnerName = None,
    encoder: EncoderName = None,
) -> None:
    """Review likely adverse events, with no labels needed.

    A case is a patient and an event. Confirm or reject the likeliest ones, and then read a random
    sample of the other patients to estimate how many were missed.
    """
    from alner_tui.analysis.cases.summary import headline
    from alner_tui.store import Project
    from alner_tui.tui.cases import open_review

    opened, flags = Project(project), {"learner": learner, "transformer.encoder": encoder}
    if not has_terminal():
        remedy = "Run it in one (over SSH, with -t), or use `alner export cases --unreviewed`."
        raise AlnerError("The review needs a terminal.", remedy)
    name = getpass.getuser() if annotator is None else annotator.strip()
    with open_review(opened, name, label, flags) as app:
        app.run_safely()
    if app.engine and app.engine.problem:
        print(f"Warning: the search had stopped. {app.engine.problem}", file=sys.stderr)
    print(f"Confirmed: {headline(app.review.subject.book)}.")
    print(f"Next: alner export cases -p {project} -o cases.xlsx")


def export_cases(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="A .csv, .xlsx or .html file.")
    ],
    project: ProjectFolder = HERE,
    label: EventType = None,
    unreviewed: Annotated[
        bool, typer.Option("--unreviewed", help="Add the cases that have no verdict.")
    ] = False,
    rejected: Annotated[bool, typer.Option("--rejected", help="Add rejected cases.")] = False,
    with_text: Annotated[
        bool, typer.Option("--with-text", help="List the cases on the page, with ids and text.")
    ] = False,
    overwrite: Overwrite = False,
    learner: LearnerName = None,
    encoder: EncoderName = None,
) -> None:
    """Write the confirmed cases as a table or a page.

    A .csv or .xlsx file has a row for each case, and is patient data. An .html file has counts for
    a safety committee.
    """
    from alner_tui.cli.phase_bar import PhaseBar
    from alner_tui.export.cases import CaseExport, write_cases
    from alner_tui.store import Project

    wanted = CaseExport(output, label, unreviewed, rejected, with_text, overwrite)
    with PhaseBar() as bar:
        flags = {"learner": learner, "transformer.encoder": encoder}
        said = write_cases(Project(project), wanted, flags, bar.show)
    print(*said, sep="\n", file=sys.stderr)
