"""`alner dataset`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from alner_tui.cli.reading import flag


def dataset(
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME", help="phee (sentences about drugs) or cases (whole case reports)."
        ),
    ],
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="A new folder for the project; by default, NAME."),
    ] = None,
    project: Annotated[Path | None, flag("DIR", "The same as DIR.", "--project", "-p")] = None,
    origin: Annotated[
        str | None, flag("URL|PATH", "Read a mirror or a local copy of the corpus.", "--from")
    ] = None,
) -> None:
    """Make a project from a labelled public corpus.

    The corpus is downloaded from its authors' repository, and checked against known hashes.
    """
    from alner_tui.workflows.dataset import dataset_named, set_up

    corpus, folder = dataset_named(name), folder or project or Path(name.lower())
    print(f"Fetching {corpus.credit}.", file=sys.stderr)
    for split, added in set_up(corpus, folder, origin).items():
        print(f"{split}: {added.sentences:,} sentences, {added.spans:,} spans")
    print(f"Made a project in {folder}. Next: alner simulate -p {folder}")
