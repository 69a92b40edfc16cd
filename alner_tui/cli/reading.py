"""Flags and messages of the commands that read or write documents."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from alner_tui.errors import AlnerError, unknown
from alner_tui.text.sentences import SentenceMode


def flag(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text)


Paths = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or folders.")]
FormatName = Annotated[
    str | None,
    flag(
        "F",
        "jsonl, brat, text, conll, prodigy, doccano, label-studio, hf, medcattrainer, pubtator,"
        " bioc, phee, i2b2, share, table, webanno or xmi; by default, recognised from each file.",
        "--format",
    ),
]
Encoding = Annotated[
    str | None, flag("NAME", "Where it is not UTF-8, UTF-16 or Windows-1252.", "--encoding")
]
Sentences = Annotated[
    SentenceMode,
    typer.Option(
        "--sentences",
        case_sensitive=False,
        help="Find sentences, or take each line or each record as one.",
    ),
]
TextColumn = Annotated[str | None, flag("NAME", "A table's column of text.", "--text-column")]
IdColumn = Annotated[str | None, flag("NAME", "A table's column of note ids.", "--id-column")]
PatientColumn = Annotated[
    str | None, flag("NAME", "A table's column of patient ids.", "--patient-column")
]
LineColumn = Annotated[
    str | None, flag("NAME", "A table's column that numbers a note's rows.", "--line-column")
]
Join = Annotated[
    str | None, flag("nothing|space|newline", "What goes between a note's rows.", "--join")
]
SpansAs = Annotated[
    Literal["labels", "suggestions"] | None,
    typer.Option("--as", help="What the spans are; by default, as each file says."),
]
Columns = Annotated[
    list[str] | None, flag("A,B", "A table's other columns to keep with each note.", "--columns")
]
TagNames = Annotated[
    list[str] | None, flag("O,B-X,...", "What numbered tags stand for, from 0.", "--tag-names")
]
SkipBad = Annotated[
    bool, typer.Option("--skip-bad", help="Leave out and list the records that cannot be read.")
]
Workers = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help="Work in N processes, each on one core."),
]
LEFT_OUT = "records left out, as they could not be read"


def listed(values: list[str] | None) -> list[str]:
    """The items of a flag that takes `A,B` and may be repeated."""
    return [item.strip() for value in values or () for item in value.split(",") if item.strip()]


def type_mapping(values: list[str] | None) -> dict[str, str]:
    mapping: dict[str, str] = {}
    for item in listed(values):
        old, _, new = map(str.strip, item.partition("="))
        if not (old and new) or mapping.setdefault(old, new) != new:
            raise AlnerError(f"--map cannot use '{item}'.", "Give OLD=NEW, once for each type.")
    return mapping


def split_named(name: str) -> str:
    from alner_tui.store.project import SPLITS

    if name.lower() not in SPLITS:
        raise unknown("split", name, SPLITS)
    return name.lower()


def print_left_out(error: AlnerError) -> None:
    print(f"Left out: {error.where}: {error.problem}", file=sys.stderr)


def print_skipped(skipped: Sequence[AlnerError]) -> None:
    for error in skipped:
        print_left_out(error)
    print_notices({LEFT_OUT: len(skipped)})


def print_notices(notices: Mapping[str, int]) -> None:
    for note, count in notices.items():
        if count:
            print(f"Note: {count:,} {note}.", file=sys.stderr)
