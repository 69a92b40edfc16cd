"""Asking before what cannot be undone, and saying where output went."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from alner_tui.errors import AlnerError

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


def confirm(consequence: str) -> None:
    print(consequence, "Go on? [y/N] ", sep="\n", end="", flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise AlnerError("Nothing was changed.", "To go on, answer y, or add --yes.")


def report(start: str, output: Path) -> None:
    """End a sentence with the output's name. Where that is standard output, keep out of it."""
    if output == Path("-"):
        print(f"{start} standard output.", file=sys.stderr)
    else:
        print(f"{start} {output}.")
