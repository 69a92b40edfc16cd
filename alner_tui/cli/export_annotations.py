"""`alner export annotations`."""

from collections import Counter
from itertools import chain
from pathlib import Path
from typing import Annotated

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
) -> None:
    """Write the documents and their labels."""
    from alner_tui.formats.reading import format_named
    from alner_tui.formats.writing import NATIVE, WRITERS, write_documents
    from alner_tui.store import Project
    from alner_tui.store.exporting import labelled_records, whole_documents

    source, name = Project(project), format_named(format_, WRITERS)
    if output.resolve().name.lower() in ("project.db", "runs.db", "alner.yaml"):
        raise AlnerError("This is the name of a project's own file.", "Choose another.", output)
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
