"""`alner predict`."""

import re
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from alner_tui.cli import reading
from alner_tui.cli.messages import report
from alner_tui.cli.options import Overwrite
from alner_tui.cli.reading import Workers, flag, listed
from alner_tui.errors import AlnerError
from alner_tui.text.sentences import SentenceMode

_SOME_LEFT_OUT = 3  # The exit status. 1 is a failure, and 2 a wrong command line.


def predict(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL_DIR", help="An exported model, or a trained project.")
    ],
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="Files or folders, or - for standard input."),
    ],
    output: Annotated[
        Path,
        flag("OUT", "A .jsonl, .csv or .parquet file, or - for standard output.", "--output", "-o"),
    ],
    sentences: Annotated[
        SentenceMode | None,
        typer.Option(case_sensitive=False, help="By default, as in the model's project."),
    ] = None,
    types: Annotated[list[str] | None, flag("A,B", "Keep only these types.")] = None,
    min_confidence: Annotated[
        float, typer.Option(metavar="P", min=0, max=1, help="Keep only spans this confident.")
    ] = 0,
    overwrite: Overwrite = False,
    workers: Workers = None,
    shard: Annotated[
        str | None, flag("I/N", "Do only part I of N of the input, counting from 1.")
    ] = None,
    format_: Annotated[
        str | None,
        flag("F", "As for import; omop reads OMOP's NOTE table and writes NOTE_NLP.", "--format"),
    ] = None,
    encoding: reading.Encoding = None,
    text_column: reading.TextColumn = None,
    id_column: reading.IdColumn = None,
    patient_column: reading.PatientColumn = None,
    line_column: reading.LineColumn = None,
    join: reading.Join = None,
    columns: reading.Columns = None,
) -> None:
    """Find spans in notes, offline. If it is interrupted, the same command goes on from there."""
    from alner_tui.cli.phase_bar import PhaseBar
    from alner_tui.formats.plumbing.base import ReadOptions
    from alner_tui.formats.plumbing.pipe import STDIN
    from alner_tui.workflows.predict import Job, predict
    from alner_tui.workflows.predictor import Predictor, model_folder

    is_omop = (format_ or "").lower() == "omop"
    options = ReadOptions(
        format=None if is_omop else format_,
        encoding=encoding,
        text_column=text_column,
        id_column=id_column,
        patient_column=patient_column,
        line_column=line_column,
        join=join,
        columns=tuple(listed(columns)),
    )
    paths = [STDIN if path == Path("-") else path for path in paths]
    part = _shard("1/1" if shard is None else shard)
    job = Job(paths, output, options, min_confidence, overwrite, model, part, workers, is_omop)
    notices, left_out = Counter[str](), 0

    def leave_out(error: AlnerError) -> None:
        nonlocal left_out
        left_out += 1
        reading.print_left_out(error)

    with PhaseBar() as bar:
        predictor = Predictor(model, sentences, wanted := tuple(listed(types)))
        if model_folder(model) != model:
            _say_if_stale(model)
        if predictor.notice:
            print(f"Note: {predictor.notice}", file=sys.stderr)
        unlearned = [t for t in predictor.card.unlearned if t in wanted or not wanted]
        if unlearned:
            print(
                f"Note: the model has not learned {', '.join(unlearned)} yet. Do not rely on what"
                " it marks or misses of these. Label more of them, and train again.",
                file=sys.stderr,
            )
        done = predict(predictor, job, notices, bar.show, leave_out)
    reading.print_notices({**notices, reading.LEFT_OUT: left_out})
    report(f"Found {done.spans:,} spans in {done.documents:,} documents, and wrote", output)
    if left_out:
        raise typer.Exit(_SOME_LEFT_OUT)


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text.strip())
    if not (found and 1 <= int(found[1]) <= int(found[2])):
        remedy = "Give I/N, with I from 1 to N: the four parts of a job are 1/4, 2/4, 3/4 and 4/4."
        raise AlnerError(f"--shard cannot use '{text}'.", remedy)
    return int(found[1]), int(found[2])


def _say_if_stale(project: Path) -> None:
    from alner_tui.store import Project
    from alner_tui.workflows.staleness import what_changed

    if changed := what_changed(Project(project)):
        print(f"Note: {changed} after this model was trained.", file=sys.stderr)
