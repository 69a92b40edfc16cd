"""`alner suggestions`."""

from alner_tui.cli.options import HERE, ProjectFolder
from alner_tui.cli.tables import print_table


def suggestions(project: ProjectFolder = HERE) -> None:
    """Score imported suggestions against the labels."""
    from alner_tui.analysis.phrases import NOTHING
    from alner_tui.evaluation.scores import Counts
    from alner_tui.labelling.sources import score_sources
    from alner_tui.store import Project
    from alner_tui.store.ledger import Ledger

    def cells(counts: Counts) -> list[str]:
        wholes = counts.tp + counts.fp, counts.tp + counts.fn
        return [f"{counts.tp:,} of {whole:,}" if whole else NOTHING for whole in wholes]

    if not (scores := score_sources(Ledger(Project(project)).read_all())):
        print("No import has brought suggestions. See `alner import --as suggestions`.")
        return
    rows = [
        [
            *(f"{own.source.number} {own.source.name}", label),
            *cells(own.counts.get(label, Counts())),
            *cells(own.on_checks.get(label, Counts())),
        ]
        for own in scores
        for label in sorted(own.source.types)
    ]
    print_table(["Import", "Type", "Right", "Found", "Checks: right", "found"], rows, left=2)
    print("Right: the suggestions that overlap a label. Found: the labels that were suggested.")
    print("Trust the checks most: only they were labelled with no suggestion in view.")
