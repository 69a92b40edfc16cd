"""`alner backup`, `alner restore` and `alner check`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from alner_tui.cli.messages import report
from alner_tui.cli.options import HERE, Overwrite, ProjectFolder
from alner_tui.cli.reading import flag


def backup(
    output: Annotated[Path, flag("FILE", "The zip file to write.", "--output", "-o")],
    project: ProjectFolder = HERE,
    overwrite: Overwrite = False,
) -> None:
    """Write the whole project to one zip file.

    The file holds patient text. People can go on labelling while it is written.
    """
    from alner_tui.formats.plumbing.output import check_output
    from alner_tui.store import Project
    from alner_tui.store.backup import back_up

    source = Project(project)
    check_output(output, overwrite=overwrite, project=source.root)
    for name in back_up(source, output):
        print(f"Note: {name} is damaged, and was left out. Run `alner check`.", file=sys.stderr)
    report("Backed up the project, patient text included, to", output)


def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A backup, or a project.db.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Make a project from a backup."""
    from alner_tui.store import backup
    from alner_tui.store.documents import count_documents

    documents = count_documents(backup.restore(file, folder)).documents
    print(f"Restored a project of {documents:,} documents to {folder}.")


def check(project: ProjectFolder = HERE) -> None:
    """Look for damaged files, and repair what it can.

    It ends with a status other than 0 if any damage is left.
    """
    from alner_tui.store import Project
    from alner_tui.store.checking import check_project

    for repair in check_project(Project(project)):
        print(f"{repair.path} {repair.what}.")
    print("The project is sound.")
