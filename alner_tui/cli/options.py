"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

HERE = Path()

ProjectFolder = Annotated[
    Path, typer.Option("--project", "-p", metavar="DIR", help="The project's folder.")
]
LearnerName = Annotated[
    str | None,
    typer.Option("--learner", metavar="transformer|features", help="The model to train."),
]
EncoderName = Annotated[
    str | None, typer.Option("--encoder", metavar="NAME", help="A Hugging Face name, or a folder.")
]
RecipeName = Annotated[
    str | None, typer.Option("--recipe", metavar="fast|paper", help="How to train the encoder.")
]
RareTypes = Annotated[
    str | None,
    typer.Option(
        "--rare", metavar="A,B", help="The rare types; by default, found from the labels."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
