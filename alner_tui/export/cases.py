"""`export cases`: which cases go out, and in what form."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from alner_tui.analysis.cases.casebook import Case
from alner_tui.analysis.cases.dates import date_column
from alner_tui.analysis.cases.summary import error_statement
from alner_tui.analysis.phrases import counted
from alner_tui.errors import AlnerError
from alner_tui.export.case_page import render_case_page
from alner_tui.export.case_table import as_table, case_row, write_csv, write_excel
from alner_tui.formats.plumbing.output import STDOUT, atomic_file, check_output
from alner_tui.labelling.seats import take_seat
from alner_tui.store import Project
from alner_tui.store.cases.notes import all_columns
from alner_tui.workflows.cases.auditing import missed_patients
from alner_tui.workflows.cases.subject import Subject, open_subject
from alner_tui.workflows.phases import PhaseWatcher, unwatched


class CaseExport(NamedTuple):
    """What to write, and where. The confirmed cases are always in it."""

    path: Path
    label: str | None = None
    unreviewed: bool = False
    rejected: bool = False
    with_text: bool = False  # For the page; a table always has it.
    overwrite: bool = False


def write_cases(
    project: Project,
    wanted: CaseExport,
    flags: Mapping[str, Any] | None = None,
    watch: PhaseWatcher = unwatched,
) -> list[str]:
    """Gives what to tell the user. Only the unreviewed cases need a model."""
    path, form = wanted.path, ".csv" if wanted.path == STDOUT else wanted.path.suffix.lower()
    if form not in (".csv", ".xlsx", ".html"):
        raise AlnerError(
            "Cases are written as CSV, Excel or a page.", "Use .csv, .xlsx or .html.", path
        )
    check_output(path, overwrite=wanted.overwrite, project=project.root)
    with take_seat(project):  # No patient can be removed meanwhile.
        subject = open_subject(project, project.settings(flags), wanted.label)
        dates = date_column(all_columns(project.db), subject.settings.cases.date_column)
        rows = [case_row(subject, case, dates) for case in _chosen(subject, wanted, watch)]
        statement = error_statement(subject.book, missed := missed_patients(subject))
        if form == ".html":
            with atomic_file(path) as file:
                file.write(render_case_page(subject, rows, dates, missed, wanted.with_text))
        else:
            columns = dict.fromkeys(name for row in all_columns(project.db) for name in row)
            table = as_table(rows, list(columns))
            write_csv(path, table) if form == ".csv" else write_excel(path, table, statement)
    said = [f"Wrote {counted(len(rows), 'case')} to {path}.", *statement]
    if not subject.book.verdicts:
        hint = "" if wanted.unreviewed else ", or add --unreviewed"
        said[1:] = [f"No case has a verdict yet. Run `alner cases`{hint}."]
    return said + ["The file holds patient data."] * bool(
        rows and (form != ".html" or wanted.with_text)
    )


def _chosen(subject: Subject, wanted: CaseExport, watch: PhaseWatcher) -> list[Case]:
    """Confirmed, unreviewed and then rejected, each with its likeliest first."""
    unreviewed: list[Case] = []
    if wanted.unreviewed:
        from alner_tui.workflows.cases.search import CaseSearch

        search = CaseSearch(subject)
        search.finish(watch)
        unreviewed = search.cases()
    confirmed, rejected = (
        sorted(subject.book.cases(state), key=lambda case: -case.chance)
        for state in ("confirmed", "rejected")
    )
    return [*confirmed, *unreviewed, *(rejected if wanted.rejected else ())]
