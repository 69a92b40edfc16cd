"""The committee's page: counts, and how far they can be trusted. It has no script."""

from collections.abc import Sequence
from datetime import date

from alner_tui.analysis.cases import summary
from alner_tui.analysis.cases.dates import DateColumn
from alner_tui.analysis.cases.missed import Missed
from alner_tui.analysis.cases.names import Name
from alner_tui.analysis.scales import cost_scale
from alner_tui.evaluation.records import Json
from alner_tui.export.case_table import CaseRow
from alner_tui.export.page import templates
from alner_tui.store.documents import count_documents
from alner_tui.workflows.cases.subject import Subject

_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 464, 12, 222  # The plot's frame within its picture.


def render_case_page(
    subject: Subject,
    rows: Sequence[CaseRow],
    dates: DateColumn | None,
    missed: Missed | None,
    with_text: bool,
) -> str:
    book, confirmed = subject.book, [row for row in rows if row.case.state == "confirmed"]
    months = (row.day.isoformat()[:7] if row.day else "no date" for row in confirmed)
    named = ((Name(month, month), row.case) for month, row in zip(months, confirmed, strict=True))
    return (
        templates()
        .get_template("cases.html")
        .render(
            label=subject.label,
            today=date.today(),
            size=count_documents(subject.project),
            cases=len(confirmed),
            past=sum(row.case.is_past for row in confirmed),
            patients=len({row.case.patient for row in confirmed}),
            unreviewed=sum(row.case.state == "unreviewed" for row in rows),
            minutes=sum(verdict.seconds or 0 for verdict in book.verdicts) / 60,
            missed=missed and missed.read and missed.still_missed(),
            later_notes=missed.later_notes if missed else 0,
            statement=summary.error_statement(book, missed),
            drugs=summary.by_drug(book),
            events=summary.by_event(book),
            pairs=[count for count in summary.by_pair(book) if count.patients > 1],
            months=sorted(summary.tally(named)),
            dates=dates,
            plot=_plot(summary.discovery(book)),
            listed=[row.cells for row in rows] if with_text else [],
        )
    )


def _plot(curve: Sequence[tuple[int, int]]) -> Json:
    across = cost_scale([0, max(len(curve) - 1, 6)], 6)
    up = cost_scale([0, max(curve[-1][0] * 1.05, 5)], 5)

    def x(read: float) -> float:
        return round(_LEFT + across.share(read) * (_RIGHT - _LEFT), 1)

    def y(found: float) -> float:
        return round(_BOTTOM - up.share(found) * (_BOTTOM - _TOP), 1)

    return {
        "frame": (_LEFT, _RIGHT, _BOTTOM),
        "across": [(x(tick), f"{tick:,.0f}") for tick in across.ticks],
        "up": [(y(tick), f"{tick:,.0f}") for tick in up.ticks],
        "lines": {
            name: " ".join(f"{x(read)},{y(found[side])}" for read, found in enumerate(curve))
            for side, name in enumerate(("cases", "patients"))
        },
    }
