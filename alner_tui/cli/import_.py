"""`alner import`."""

import sys
from collections import Counter
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from alner_tui.cli import reading
from alner_tui.cli.options import HERE, ProjectFolder, part_named
from alner_tui.cli.reading import flag, listed
from alner_tui.cli.tables import printable
from alner_tui.errors import AlnerError
from alner_tui.text import Document
from alner_tui.text.sentences import SentenceMode, check_sentences

if TYPE_CHECKING:
    from alner_tui.store.importing import ImportCounts

Names = list[str] | None


def import_(
    paths: reading.Paths,
    project: ProjectFolder = HERE,
    split: Annotated[
        str | None,
        flag(
            "train|validation|test|held-out",
            "The split to put the notes in. By default, the one that each record names, or train.",
        ),
    ] = None,
    format_: reading.FormatName = None,
    text_only: Annotated[bool, typer.Option("--text-only", help="Ignore any labels.")] = False,
    sentences: reading.Sentences = SentenceMode.AUTO,
    encoding: reading.Encoding = None,
    map_: Annotated[
        Names, flag("OLD=NEW,...", "Rename these types as they are read.", "--map")
    ] = None,
    drop: Annotated[Names, flag("A,B", "Leave out the spans of these types.")] = None,
    covers: Annotated[Names, flag("A,B", "The files were labelled for these types only.")] = None,
    text_column: reading.TextColumn = None,
    id_column: reading.IdColumn = None,
    patient_column: reading.PatientColumn = None,
    line_column: reading.LineColumn = None,
    join: reading.Join = None,
    columns: reading.Columns = None,
    tag_names: reading.TagNames = None,
    spans_as: reading.SpansAs = None,
    amended: Annotated[
        Literal["update", "skip"] | None,
        typer.Option(
            help="What to do when a known note id has new text. By default, the note is updated if"
            " it names the same patient, or if half of its text is the same."
        ),
    ] = None,
    skip_bad: reading.SkipBad = False,
    readmit: Annotated[
        bool, typer.Option("--readmit", help="Take in patients and notes that were removed.")
    ] = False,
    sample: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Import only N random patients.")
    ] = None,
    seed: Annotated[int, flag("N", "The random seed of --sample.")] = 0,
) -> None:
    """Add notes to a project, with any labels on them.

    If an import fails, nothing is added. A note that the project already has is not added again.
    """
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    from alner_tui.formats.plumbing.base import ReadOptions
    from alner_tui.formats.reading import read_documents
    from alner_tui.store import Project
    from alner_tui.store.imported_files import ImportedFiles
    from alner_tui.store.importing import ImportOptions, import_documents
    from alner_tui.store.lookup import note_text
    from alner_tui.store.search_index import update_index

    target = Project(project)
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
        spans_as=spans_as,
        columns=tuple(listed(columns)),
        tag_names=tuple(listed(tag_names)),
        skip_bad=skip_bad,
        known_note=partial(note_text, target.db),
    )
    split = split and part_named(split)
    notices, skipped, files = Counter[str](), list[AlnerError](), ImportedFiles(target)

    def check(document: Document) -> None:
        check_sentences(document.text, sentences)

    documents = read_documents(paths, options, notices, files, skipped, check if skip_bad else None)
    source = printable(paths[0].resolve().name) + (
        f" and {len(paths) - 1} more" if paths[1:] else ""
    )
    choices = ImportOptions(source, amended, skip_bad, readmit)
    shown = SpinnerColumn(), TextColumn("{task.completed:,.0f} documents"), TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(*shown, console=console, transient=True, disable=not console.is_terminal) as bar:
        added = import_documents(
            target, bar.track(documents), split, sentences, choices, files.save
        )
        update_index(target)
    reading.print_skipped([*skipped, *added.clashes])
    reading.print_notices(notices + added.notices)
    for name in sorted({*options.mapping, *options.drop} - {"*"}):
        if not any(note.startswith(f"{name} spans ") for note in notices):
            print(f"Note: no span has the type '{name}'.", file=sys.stderr)
    _print_counts(added, split or "train")
    print(f"This is import {added.number}. To take it back: ", end="")
    print(f"alner imports undo -p {project} {added.number}")


def _print_counts(added: ImportCounts, asked: str) -> None:
    if added.rewritten:
        names = printable(", ".join(added.rewritten))
        print(f"Note: these share little with their earlier versions: {names}.", file=sys.stderr)
    others = {
        "notes were amended": added.amended,
        "spans are suggestions, not labels": added.suggestions,
        "were there already": added.already_there,
    }
    rest = "".join(f"; {count:,} {what}" for what, count in others.items() if count)
    print(
        f"Imported {added.documents:,} documents, {added.sentences:,} sentences and"
        f" {added.spans:,} spans into {', '.join(added.splits) or asked}{rest}."
    )
