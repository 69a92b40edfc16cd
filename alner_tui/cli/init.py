"""`alner init`."""

from pathlib import Path
from typing import Annotated, Any

import typer


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The new project's folder.")],
    labels: Annotated[
        str,
        typer.Option(metavar="A,B", help="The entity types; by default, those that are imported."),
    ] = "",
    preset: Annotated[
        str, typer.Option(metavar="n2c2", help="Use the types and settings of the n2c2 2018 task.")
    ] = "",
) -> None:
    """Make a new project folder."""
    from alner_tui.config.loading import load_preset
    from alner_tui.store import Project

    settings: dict[str, Any] = {}
    types = [name.strip() for name in labels.split(",") if name.strip()]
    if preset:
        preset_types, settings = load_preset(preset)
        types = preset_types + [name for name in types if name not in preset_types]
    Project.create(folder, types, settings)
    print(f"Made a project in {folder}.")
    if types and settings.get("transformer", {}).get("recipe") != "paper":
        print(_what_the_starter_knows(types))
    print(f"Next: alner import -p {folder} PATH")


def _what_the_starter_knows(types: list[str]) -> str:
    from alner_tui.learners.starter import TYPES, map_types

    known, lines = map_types(types, {}), []
    if known:
        names = (name if name == own else f"{name} (as its {own})" for name, own in known.items())
        lines.append(f"The starter model already marks {', '.join(names)}.")
    if new := [name for name in types if name not in known]:
        lines.append(f"These are learned from your labels alone: {', '.join(new)}.")
        if spare := [own for own in TYPES if own not in known.values()]:
            lines.append(f"If one of them is the starter's {', '.join(spare)},")
            lines.append(
                f"  say so in alner.yaml, like this: starter_types: {{{new[0]}: {spare[0]}}}"
            )
        lines.append("To help find a rare one, give phrases that it occurs in:")
        lines.append(f"  examples: {{{new[0]}: [a phrase, another phrase]}}")
    return "\n".join(lines)
