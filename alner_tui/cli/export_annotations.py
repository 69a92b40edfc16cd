"""`alner export annotations`."""

from collections import Counter
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from alner_tui.cli import reading
from alner_tui.cli.options import HERE, ProjectFolder
from alner_tui.cli.reading import flag
from alner_tui.errors import AlnerError


def annotations(
    output: Annotated[Path, flag("PATH", "A file; for brat, a new folder.", "--output", "-o")],
    project: ProjectFolder = HERE,
    format_: Annotated[
        str, flag("F", "jsonl, brat, conll, prodigy, doccano, label-studio or hf.", "--format")
    ] = "jsonl",
    split: Annotated[str | None, flag("train|validation|test", "By default, all.")] = None,
    types: Annotated[list[str] | None, flag("A,B", "Only these entity types.")] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an existing file.")
    ] = False,
) -> None:
    """Write the documents and their labels."""
    from alner_tui.formats.plumbing.output import check_output
    from alner_tui.formats.reading import format_named
    from alner_tui.formats.writing import NATIVE, WRITERS, write_documents
    from alner_tui.store import Project
    from alner_tui.store.exporting import labelled_records, whole_documents

    source, name = Project(project), format_named(format_, WRITERS)
    check_output(output, overwrite=overwrite, project=source.root)
    notices: Counter[str] = Counter()
    assemble = whole_documents if name == NATIVE else labelled_records
    documents = assemble(
        source, notices, split and reading.split_named(split), reading.listed(types)
    )
    if (first := next(documents, None)) is None:
        reading.print_notices(notices)
        what = "documents" if name == NATIVE else "labelled sentences"
        raise AlnerError(f"There are no {what} to export.", "See `alner status`.", project)
    count = write_documents(chain([first], documents), name, output, notices)
    reading.print_notices(notices)
    print(f"Wrote {count:,} records to {output}.")
