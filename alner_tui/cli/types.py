"""`alner types`."""

import sys
from typing import Annotated

import typer

from alner_tui.cli.messages import Yes, confirm
from alner_tui.cli.options import HERE, ProjectFolder

app = typer.Typer(no_args_is_help=True, help="List, add, rename, merge or remove entity types.")


@app.command("list")
def list_(project: ProjectFolder = HERE) -> None:
    """Show each type, and its number of spans in the train split."""
    from alner_tui.store import Project
    from alner_tui.store.ledger import Ledger

    ledger = Ledger(Project(project)).read_all()
    width = max(map(len, ledger.types.names), default=0)
    for name in ledger.types.names:
        print(f"{name:{width}}  {ledger.spans[name]:7}")


@app.command()
def add(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="The new types.")],
    project: ProjectFolder = HERE,
) -> None:
    """Add entity types.

    The sentences labelled so far say nothing about a new type, until someone reads them again in
    the Second look list of `alner label`.
    """
    from alner_tui.store import Project
    from alner_tui.store.database import transaction
    from alner_tui.store.labels import has_labels
    from alner_tui.store.types import TypeTable, add_type

    db, added = Project(project).db, [name.strip() for name in ",".join(names).split(",")]
    with transaction(db):
        returned = [name for name in added if name in TypeTable(db).removed]
        for name in added:
            add_type(db, name)
    print(f"Added {', '.join(added)}.")
    if returned:
        print(f"{', '.join(returned)} had been removed, and any spans from before are back.")
    if has_labels(db):
        print("In `alner label`, press / and open Second look to go over earlier sentences.")


@app.command()
def rename(
    old: Annotated[str, typer.Argument(metavar="OLD", help="The type's present name.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="Its new name.")],
    project: ProjectFolder = HERE,
) -> None:
    """Rename a type. Files and settings that use the old name still work."""
    from alner_tui.store import Project
    from alner_tui.store.types import rename_type

    rename_type(Project(project).db, old, new)
    print(f"Renamed {old} to {new}.")


@app.command()
def merge(
    old: Annotated[str, typer.Argument(metavar="OLD", help="The type that goes.")],
    into: Annotated[str, typer.Argument(metavar="INTO", help="The type that takes its spans.")],
    project: ProjectFolder = HERE,
    yes: Yes = False,
) -> None:
    """Give every span of one type to another. This cannot be undone."""
    from alner_tui.store import Project
    from alner_tui.store.types import merge_types

    target = Project(project)
    if not yes and sys.stdin.isatty():  # Scripts have always merged without being asked.
        old, into = map(target.types().current, (old, into))
        confirm(f"Every {old} span will become {into}. This cannot be undone.")
    merge_types(target.db, old, into)
    print(f"Merged {old} into {into}.")


@app.command()
def remove(
    name: Annotated[str, typer.Argument(metavar="TYPE", help="The type to take out.")],
    project: ProjectFolder = HERE,
    yes: Annotated[bool, typer.Option("--yes", "-y", hidden=True)] = False,  # It never asks.
) -> None:
    """Take a type out of labelling, training and exports.

    Adding it again brings its spans back.
    """
    from alner_tui.errors import AlnerError
    from alner_tui.store import Project
    from alner_tui.store.ledger import Ledger
    from alner_tui.store.types import remove_type

    target = Project(project)
    types, settings = target.types(), target.settings()
    name = types.current(name)
    if name in {types.former.get(n, n) for n in (*settings.rare, *settings.meta_model.types)}:
        remedy = "Take it out of `rare` and `meta_model.types` first."
        raise AlnerError(f"The settings name {name}.", remedy, target.root / "alner.yaml")
    spans = Ledger(target).read_all().spans[name]
    remove_type(target.db, name)
    print(f"Removed {name}, with its {spans:,} spans in the train split.")
    print(f"`alner types add {name}` brings it back, with them.")
