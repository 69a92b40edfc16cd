"""`alner imports`."""

import json
import sys
from datetime import datetime
from typing import Annotated

import typer

from alner_tui.cli.messages import Yes, confirm
from alner_tui.cli.options import HERE, AsJson, ProjectFolder
from alner_tui.cli.tables import print_table

app = typer.Typer(no_args_is_help=True, help="List the project's imports, or undo one.")

_COUNTS = ("documents", "amended", "spans", "suggestions")


@app.command("list")
def list_(project: ProjectFolder = HERE, as_json: AsJson = False) -> None:
    """Show each import, with its number and its counts."""
    from alner_tui.store import Project
    from alner_tui.store.imports import list_imports

    records = list_imports(Project(project))
    if as_json:
        print(json.dumps([record._asdict() for record in records], indent=2))
    elif records:
        rows = [
            [
                str(record.number),
                f"{datetime.fromtimestamp(record.at):%Y-%m-%d %H:%M}",
                record.source + " (undone)" * record.is_undone,
                *(f"{getattr(record, name):,}" for name in _COUNTS),
            ]
            for record in records
        ]
        print_table(["import", "when", "from", *_COUNTS], rows, left=3)
    else:
        print("Nothing has been imported.")


@app.command()
def undo(
    number: Annotated[
        int,
        typer.Argument(
            max=2**62, min=0, metavar="NUMBER", help="The import's number, from `imports list`."
        ),
    ],
    project: ProjectFolder = HERE,
    yes: Yes = False,
) -> None:
    """Take out the notes and labels that an import added.

    A note on which a person has given a label or a verdict stays, with that work.
    """
    from alner_tui.store import Project
    from alner_tui.store.imports import list_imports, undo_import

    target = Project(project)
    for record in list_imports(target) if not yes and sys.stdin.isatty() else ():
        if record.number == number and not record.is_undone:
            held = ", ".join(f"{getattr(record, name):,} {name}" for name in _COUNTS)
            confirm(
                f"This will take back import {number}, of {record.source or 'unnamed files'}:"
                f" {held}. People's labels stay. Only its files can bring the rest back."
            )
    undone = undo_import(target, number)
    print(
        f"Undid import {number}: took out {undone.documents:,} documents, {undone.spans:,} spans"
        f" and {undone.suggestions:,} suggestions. Importing its files again brings them back."
    )
    others = {
        "amended notes have their earlier text again": undone.reverted,
        "notes stay until you undo the later imports that held them": undone.kept_for_imports,
        "notes stay, as people worked on them; `alner remove` erases them": undone.kept_for_people,
    }
    for what, count in others.items():
        if count:
            print(f"{count:,} {what}.")
    if undone.types:
        print(f"These types came with it, and are gone: {', '.join(undone.types)}.")
