"""`alner predict`."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from alner_tui.cli import reading
from alner_tui.cli.messages import report
from alner_tui.cli.options import Overwrite
from alner_tui.cli.reading import flag, listed
from alner_tui.errors import AlnerError
from alner_tui.text.sentences import SentenceMode

_SOME_LEFT_OUT = 3  # The exit status. 1 is a failure, and 2 a wrong command line.


def predict(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL_DIR", help="An exported model, or a trained project.")
    ],
    paths: reading.Paths,
    output: Annotated[
        Path, flag("OUT", "A .jsonl file, a .csv file for a case list, or -.", "--output", "-o")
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
    format_: reading.FormatName = None,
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
    from alner_tui.store import Project
    from alner_tui.workflows.predict import Job, predict
    from alner_tui.workflows.predictor import Predictor, model_folder
    from alner_tui.workflows.staleness import what_changed

    options = ReadOptions(
        format=format_,
        encoding=encoding,
        text_column=text_column,
        id_column=id_column,
        patient_column=patient_column,
        line_column=line_column,
        join=join,
        columns=tuple(listed(columns)),
    )
    job = Job(paths, output, options, tuple(listed(types)), min_confidence, overwrite, model)
    notices, skipped = Counter[str](), list[AlnerError]()
    with PhaseBar() as bar:
        predictor = Predictor(model, sentences)
        if model_folder(model) != model and (changed := what_changed(Project(model))):
            print(f"Note: {changed} after this model was trained.", file=sys.stderr)
        unlearned = [t for t in predictor.card.unlearned if t in job.types or not job.types]
        if unlearned:
            print(
                f"Note: the model has not learned {', '.join(unlearned)} yet. Do not rely on what"
                " it marks or misses of these. Label more of them, and train again.",
                file=sys.stderr,
            )
        done = predict(predictor, job, notices, bar.show, skipped)
    reading.print_notices(notices)
    reading.print_skipped(skipped)
    report(f"Found {done.spans:,} spans in {done.documents:,} documents, and wrote", output)
    if skipped:
        raise typer.Exit(_SOME_LEFT_OUT)
