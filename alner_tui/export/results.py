"""The four files of `alner export results`."""

import json
from pathlib import Path

from alner_tui.analysis.results import load_results
from alner_tui.errors import AlnerError
from alner_tui.export.page import quoted_selections, render_page
from alner_tui.export.summary import summarise
from alner_tui.export.tables import result_rows, selection_rows, write_csv
from alner_tui.formats.plumbing.drafts import scratch_folder
from alner_tui.formats.plumbing.output import check_folder, check_output
from alner_tui.store import Project
from alner_tui.store.removal import RESULT_FILES


def export_results(
    project: Project, folder: Path | None = None, with_text: bool = False, with_names: bool = False
) -> list[Path]:
    """By default into the project's `results`. A failure leaves an earlier export as it was."""
    results = [result for result in load_results(project) if result.rounds]
    if not results:
        remedy = "Run `alner simulate`, or label with `alner label`, until a round ends."
        raise AlnerError("There are no results yet.", remedy, project.root)
    folder = folder or project.folder("results")
    check_folder(folder)
    if folder.is_file():
        raise AlnerError("This is a file.", "Give -o a folder for the four files.", folder)
    for name in RESULT_FILES:
        check_output(folder / name, overwrite=True, project=project.root)
    folder.mkdir(parents=True, exist_ok=True)
    summary = summarise(project, results)
    quotes = quoted_selections(project, summary) if with_text else {}
    with scratch_folder(folder) as draft:
        write_csv(draft / "results.csv", result_rows(results))
        write_csv(draft / "selections.csv", selection_rows(project, results, with_text, with_names))
        (draft / "summary.json").write_text(json.dumps(summary, indent=1) + "\n", "utf-8")
        (draft / "report.html").write_text(render_page(summary, quotes), "utf-8")
        return [(draft / name).replace(folder / name) for name in RESULT_FILES]
