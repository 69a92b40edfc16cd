"""A project's documents and labels as files, with no split mixed into another."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.base import Notices, Outgoing
from alner_tui.formats.plumbing.files import suffix_of, unpacked_name
from alner_tui.formats.plumbing.output import STDOUT, check_output
from alner_tui.formats.reading import format_named
from alner_tui.formats.writing import NATIVE, WRITERS, write_documents
from alner_tui.store import Project
from alner_tui.store.exporting import Selected, labelled_records, whole_documents


def export_annotations(
    project: Project,
    selected: Selected,
    format_name: str,
    path: Path,
    overwrite: bool,
    notices: Notices,
) -> dict[Path, int]:
    """Gives the records in each output. A format that cannot name splits gets an output a split."""
    name = format_named(format_name, WRITERS)
    check_output(path, overwrite=overwrite, project=project.root)
    if name == NATIVE:
        streams = {"": whole_documents(project, notices, selected)}
    else:
        streams = {
            part: labelled_records(project, notices, replace(selected, splits=[part]))
            for part in selected.splits
        }
    outputs: dict[Path, Iterator[Outgoing]] = {}
    for number, (part, records) in enumerate(streams.items()):
        if first := next(records, None):
            outputs[_beside(path, part) if number else path] = chain([first], records)
    if not outputs:
        what = "documents" if name == NATIVE else "labelled sentences"
        raise AlnerError(f"There are no {what} to export.", "See `alner status`.", project.root)
    for output in outputs:
        check_output(output, overwrite=overwrite, project=project.root)
    return {out: write_documents(records, name, out, notices) for out, records in outputs.items()}


def _beside(path: Path, part: str) -> Path:
    """`labels.test.conll.gz` for `labels.conll.gz`."""
    if path == STDOUT:
        remedy = "Name a file, choose one split with --split, or use jsonl."
        raise AlnerError(f"This format cannot say which records are {part}.", remedy)
    plain = unpacked_name(path if path.name else path.resolve())
    stem = plain.stem if suffix_of(path) else plain.name
    return plain.with_name(f"{stem}.{part}{path.name.removeprefix(stem) if path.name else ''}")
