"""`alner export annotations`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from alner_tui.cli import reading
from alner_tui.cli.messages import report
from alner_tui.cli.options import HERE, Overwrite, ProjectFolder, part_named
from alner_tui.cli.reading import flag


def annotations(
    output: Annotated[
        Path, flag("PATH", "A file, or - to print it. For brat, a new folder.", "--output", "-o")
    ],
    project: ProjectFolder = HERE,
    format_: Annotated[
        str, flag("F", "jsonl, brat, conll, prodigy, doccano, label-studio, hf or csv.", "--format")
    ] = "jsonl",
    split: Annotated[
        str | None, flag("train|validation|test|held-out", "Write only this split.")
    ] = None,
    types: Annotated[list[str] | None, flag("A,B", "Write only these entity types.")] = None,
    replaced: Annotated[
        bool, typer.Option("--replaced", help="Write the earlier versions of amended notes.")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Write the project's notes and their labels."""
    from alner_tui.export.annotations import export_annotations
    from alner_tui.formats.jsonl import HELD_OUT
    from alner_tui.store import Project
    from alner_tui.store.exporting import PARTS, Selected

    part, notices = split and part_named(split), Counter[str]()
    parts = PARTS if not part else (part, HELD_OUT) if part == "train" else (part,)
    selected = Selected(parts, reading.listed(types), replaced)
    try:
        written = export_annotations(
            Project(project), selected, format_, output, overwrite, notices
        )
    finally:
        reading.print_notices(notices)
    for path, count in written.items():
        report(f"Wrote {count:,} records to", path)
