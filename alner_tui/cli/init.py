"""`alner init`."""

from pathlib import Path
from typing import Annotated, Any

import typer


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The new project's folder.")],
    labels: Annotated[
        str, typer.Option(metavar="A,B", help="The entity types; by default, those imported.")
    ] = "",
    preset: Annotated[
        str, typer.Option(metavar="n2c2", help="The types and settings of a known task.")
    ] = "",
) -> None:
    """Make a project."""
    from alner_tui.config.loading import load_preset
    from alner_tui.store import Project

    settings: dict[str, Any] = {}
    types = [name.strip() for name in labels.split(",") if name.strip()]
    if preset:
        preset_types, settings = load_preset(preset)
        types = preset_types + [name for name in types if name not in preset_types]
    Project.create(folder, types, settings)
    print(f"Made a project in {folder}. Next: alner import -p {folder} PATH")
