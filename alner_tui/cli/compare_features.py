"""`alner compare-features`."""

from typing import Annotated

import typer

from alner_tui.cli.options import HERE, ProjectFolder
from alner_tui.cli.tables import print_table


def compare_features(
    sets: Annotated[
        str, typer.Argument(metavar="LETTERS,LETTERS...", help="Feature sets, the baseline first.")
    ] = "ABC,ABCDGH,ABCDGHJKM",
    project: ProjectFolder = HERE,
) -> None:
    """Compare sets of features for the features learner.

    Each set is trained on every label, and tested against the first set with the 5x2 cross-
    validated t-test.
    """
    from statistics import fmean

    from alner_tui.analysis.phrases import NOTHING, p_value
    from alner_tui.evaluation.cross_validation import five_by_two
    from alner_tui.store import Project
    from alner_tui.workflows.feature_sets import score_feature_set

    opened, baseline, rows = Project(project), None, []
    for settings in [opened.settings({"features.groups": text}) for text in sets.split(",")]:
        groups = settings.features.groups
        typer.echo(f"Training {groups} on ten folds and on the whole pool...", err=True)
        test, folds = score_feature_set(opened, settings)
        cells = [f"{value:.3f}" for value in test[:3]] if test else [NOTHING] * 3
        cells.append(f"{fmean(folds):.3f}")
        if baseline is None:
            baseline = folds
        else:
            t, p = five_by_two(folds, baseline)
            cells += [f"{t:.2f}", p_value(p)]
        rows.append([groups, *cells])
    print_table(["Strict", "Test P", "Test R", "Test F1", "5x2 F1", "t", "p"], rows)
