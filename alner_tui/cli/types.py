"""`alner types`."""

from typing import Annotated

import typer

from alner_tui.cli.options import HERE, ProjectFolder

app = typer.Typer(no_args_is_help=True, help="List, add, rename or merge entity types.")


@app.command("list")
def list_(project: ProjectFolder = HERE) -> None:
    """Show each type with its spans in the train split."""
    from alner_tui.store import Project
    from alner_tui.store.ledger import Ledger

    ledger = Ledger(Project(project)).read_all()
    width = max(map(len, ledger.types.names), default=0)
    for name in ledger.types.names:
        print(f"{name:{width}}  {ledger.spans[name]:7}")


@app.command()
def add(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="Or one list: A,B.")],
    project: ProjectFolder = HERE,
) -> None:
    """Add types. Sentences labelled so far say nothing about them until they get a second look."""
    from alner_tui.store import Project
    from alner_tui.store.database import transaction
    from alner_tui.store.labels import has_labels
    from alner_tui.store.types import add_type

    db, added = Project(project).db, [name.strip() for name in ",".join(names).split(",")]
    with transaction(db):
        for name in added:
            add_type(db, name)
    print(f"Added {', '.join(added)}.")
    if has_labels(db):
        print("In `alner label`, press / and open Second look to go over earlier sentences.")


@app.command()
def rename(old: str, new: str, project: ProjectFolder = HERE) -> None:
    """Rename a type. Files and settings that use the old name still work."""
    from alner_tui.store import Project
    from alner_tui.store.types import rename_type

    rename_type(Project(project).db, old, new)
    print(f"Renamed {old} to {new}.")


@app.command()
def merge(old: str, into: str, project: ProjectFolder = HERE) -> None:
    """Give every span of one type to another. This cannot be undone."""
    from alner_tui.store import Project
    from alner_tui.store.types import merge_types

    merge_types(Project(project).db, old, into)
    print(f"Merged {old} into {into}.")
