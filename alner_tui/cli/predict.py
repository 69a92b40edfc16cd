"""`alner predict`."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from alner_tui.cli import reading
from alner_tui.cli.reading import flag, listed
from alner_tui.text.sentences import SentenceMode


def predict(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL_DIR", help="An exported model, or a trained project.")
    ],
    paths: reading.Paths,
    output: Annotated[
        Path, flag("OUT", "A .jsonl file, or a .csv file for a case list.", "--output", "-o")
    ],
    sentences: Annotated[
        SentenceMode | None,
        typer.Option(case_sensitive=False, help="By default, as in the model's project."),
    ] = None,
    types: Annotated[list[str] | None, flag("A,B", "Keep only these types.")] = None,
    min_confidence: Annotated[
        float, typer.Option(metavar="P", min=0, max=1, help="Keep only spans this confident.")
    ] = 0,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an existing file.")
    ] = False,
    format_: reading.FormatName = None,
    encoding: reading.Encoding = None,
    text_column: reading.TextColumn = None,
    id_column: reading.IdColumn = None,
    patient_column: reading.PatientColumn = None,
    line_column: reading.LineColumn = None,
    join: reading.Join = None,
) -> None:
    """Find spans in notes, offline. If it is interrupted, the same command goes on from there."""
    from alner_tui.cli.phase_bar import PhaseBar
    from alner_tui.formats.plumbing.base import ReadOptions
    from alner_tui.store import Project
    from alner_tui.workflows.predict import Job, predict
    from alner_tui.workflows.predictor import Predictor, model_folder
    from alner_tui.workflows.train import is_stale

    options = ReadOptions(
        format=format_,
        encoding=encoding,
        text_column=text_column,
        id_column=id_column,
        patient_column=patient_column,
        line_column=line_column,
        join=join,
    )
    job = Job(paths, output, options, tuple(listed(types)), min_confidence, overwrite, model)
    notices = Counter[str]()
    with PhaseBar() as bar:
        predictor = Predictor(model, sentences)
        if model_folder(model) != model and is_stale(Project(model), predictor.card):
            print("Note: the labels changed after this model was trained.", file=sys.stderr)
        done = predict(predictor, job, notices, bar.show)
    reading.print_notices(notices)
    print(f"Found {done.spans:,} spans in {done.documents:,} documents, and wrote {output}.")
