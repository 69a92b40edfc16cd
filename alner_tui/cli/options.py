"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from alner_tui.errors import unknown

HERE = Path()

ProjectFolder = Annotated[
    Path, typer.Option("--project", "-p", metavar="DIR", help="The project's folder.")
]
LearnerName = Annotated[
    str | None,
    typer.Option(
        "--learner",
        metavar="transformer|features",
        help="The kind of model. The features learner needs no download.",
    ),
]
EncoderName = Annotated[
    str | None,
    typer.Option(
        "--encoder",
        metavar="NAME",
        help="The transformer's encoder: a Hugging Face name, or a folder.",
    ),
]
RecipeName = Annotated[
    str | None,
    typer.Option(
        "--recipe", metavar="fast|paper", help="Train the encoder in alner's way, or in paper 1's."
    ),
]
RareTypes = Annotated[
    str | None,
    typer.Option(
        "--rare", metavar="A,B", help="The rare types; by default, found from the labels."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an existing file.")]


def part_named(name: str) -> str:
    """A split, or the held-out groups of the train split."""
    from alner_tui.store.exporting import PARTS

    if name.lower() not in PARTS:
        raise unknown("split", name, PARTS)
    return name.lower()
