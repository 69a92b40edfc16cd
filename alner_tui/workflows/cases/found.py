"""The cases that a project has so far, in one line for the dashboard."""

from collections.abc import Iterator

from alner_tui.analysis.phrases import counted
from alner_tui.errors import AlnerError
from alner_tui.store import Project
from alner_tui.store.cases.findings import Finding
from alner_tui.store.sentences import examples_marking
from alner_tui.workflows.cases.subject import Subject, usual_types


def cases_found(project: Project) -> str:
    """Those that were confirmed, and those that were labelled and await a verdict."""
    try:
        settings = project.settings()
        usual = usual_types(project, settings)
        subject = Subject(project, settings, usual[0]) if len(usual) == 1 else None
    except AlnerError:  # The dashboard opens even if the settings cannot be read.
        return ""
    if not subject:
        return ""
    confirmed = subject.book.cases("confirmed")
    cases = [*confirmed, *subject.book.open_cases(_labelled(project, subject.label))]
    patients = counted(len({case.patient for case in cases}), "patient")
    found = f"{subject.label}: {counted(len(cases), 'case')} in {patients}"
    return f"{found}, {len(confirmed):,} confirmed" if cases else ""


def _labelled(project: Project, label: str) -> Iterator[tuple[Finding, float]]:
    for example in examples_marking(project, label):
        own = example.sentence
        for span in (span for span in example.own_spans if span.label == label):
            cues = {name: "" for name, _ in span.attributes}
            yield Finding(own.id, span.start, span.end, own.text, own.group, 0, 1, (), cues), 1
