"""`alner import`."""

import sys
from collections import Counter
from typing import Annotated

import typer

from alner_tui.cli import reading
from alner_tui.cli.options import HERE, ProjectFolder
from alner_tui.cli.reading import flag, listed
from alner_tui.text.sentences import SentenceMode

Names = list[str] | None


def import_(
    paths: reading.Paths,
    project: ProjectFolder = HERE,
    split: Annotated[str, flag("train|validation|test", "Where the documents go.")] = "train",
    format_: reading.FormatName = None,
    text_only: Annotated[bool, typer.Option("--text-only", help="Drop the labels.")] = False,
    sentences: reading.Sentences = SentenceMode.AUTO,
    encoding: reading.Encoding = None,
    map_: Annotated[Names, flag("OLD=NEW,...", "Rename types on the way in.", "--map")] = None,
    drop: Annotated[Names, flag("A,B", "Leave out the spans of these types.")] = None,
    covers: Annotated[Names, flag("A,B", "The files were labelled for these types only.")] = None,
    text_column: reading.TextColumn = None,
    id_column: reading.IdColumn = None,
    patient_column: reading.PatientColumn = None,
    line_column: reading.LineColumn = None,
    join: reading.Join = None,
    sample: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Draw this many patients at random.")
    ] = None,
    seed: Annotated[int, flag("N", "The seed of --sample.")] = 0,
) -> None:
    """Add notes, with any labels that they have: all of them or none, and nothing twice."""
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    from alner_tui.formats.plumbing.base import ReadOptions
    from alner_tui.formats.reading import read_documents
    from alner_tui.store import Project
    from alner_tui.store.imported_files import ImportedFiles
    from alner_tui.store.importing import import_documents

    options = ReadOptions(
        format=format_,
        encoding=encoding,
        text_only=text_only,
        mapping=reading.type_mapping(map_),
        drop=frozenset(listed(drop)),
        covers=frozenset(listed(covers)) or None,
        text_column=text_column,
        id_column=id_column,
        patient_column=patient_column,
        line_column=line_column,
        join=join,
        sample=sample,
        seed=seed,
    )
    target, split = Project(project), reading.split_named(split)
    notices: Counter[str] = Counter()
    files = ImportedFiles(target)
    documents = read_documents(paths, options, notices, files)
    columns = SpinnerColumn(), TextColumn("{task.completed:,.0f} documents"), TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        added = import_documents(target, bar.track(documents), split, sentences)
    files.save()
    reading.print_notices(notices + added.notices)
    for name in sorted({*options.mapping, *options.drop} - {"*"}):
        if not any(note.startswith(f"{name} spans ") for note in notices):
            print(f"Note: no span has the type '{name}'.", file=sys.stderr)
    known = f"; {added.already_there:,} were there already" if added.already_there else ""
    print(
        f"Imported {added.documents:,} documents, {added.sentences:,} sentences and"
        f" {added.spans:,} spans into {split}{known}."
    )
