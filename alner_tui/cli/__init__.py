"""The `alner` command. Each module here parses, calls and prints; it imports the engine, the
store and the screens inside its function, so that `--help` answers at once."""

import gc
import io
import os
import sys

import typer

from alner_tui import __version__
from alner_tui.cli import (
    cases,
    compare_features,
    dataset,
    demo,
    doubts,
    evaluate,
    export,
    import_,
    imports,
    init,
    label,
    lexicon,
    predict,
    remove,
    simulate,
    status,
    suggestions,
    train,
    tui,
    types,
    upkeep,
)
from alner_tui.errors import describe

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # Its tracebacks print local variables, which hold notes.
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(demo.demo)
app.command()(init.init)
app.command("import")(import_.import_)
app.command()(dataset.dataset)
app.command()(status.status)
app.command()(cases.cases)
app.command()(label.label)
app.command()(doubts.doubts)
app.command()(suggestions.suggestions)
app.command()(simulate.simulate)
app.command()(tui.tui)
app.command()(train.train)
app.command()(predict.predict)
app.command()(evaluate.evaluate)
app.command("compare-features")(compare_features.compare_features)
app.command()(remove.remove)
app.command()(upkeep.backup)
app.command()(upkeep.restore)
app.command()(upkeep.check)
app.add_typer(imports.app, name="imports")
app.add_typer(export.app, name="export")
app.add_typer(lexicon.app, name="lexicon")
app.add_typer(types.app, name="types")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"alner {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", callback=_print_version, is_eager=True, help="Show the version."
    ),
) -> None:
    """Find rare events in clinical notes, and train a model on few labels.

    Make a project with `alner init`, and add notes with `alner import`. Then list adverse drug
    events with `alner cases`, or teach a model your own types with `alner label`.
    """


def main() -> None:
    os.umask(os.umask(0o077) | 0o007)  # Whatever a command writes may hold patient text.
    gc.set_threshold(50_000)  # At the usual 700, a large pool is walked again and again.
    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe on Windows cannot encode every name.
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="alner")
    except Exception as error:
        print(f"Error: {describe(error)}", file=sys.stderr)
        sys.exit(1)
