"""`alner export`, which with no subcommand exports the results."""

import typer

from alner_tui.cli import cases, export_annotations, export_model, export_results

app = typer.Typer(help="Write out results, cases, annotations or a model.")
app.callback(invoke_without_command=True)(export_results.by_default)
app.command()(export_results.results)
app.command("cases")(cases.export_cases)
app.command()(export_annotations.annotations)
app.command()(export_model.model)
