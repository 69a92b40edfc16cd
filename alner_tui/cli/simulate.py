"""`alner simulate`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

import typer

from alner_tui.cli.options import (
    HERE,
    EncoderName,
    LearnerName,
    ProjectFolder,
    RareTypes,
    RecipeName,
)
from alner_tui.cli.reading import Workers

if TYPE_CHECKING:
    from alner_tui.store import Project


def _flag(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


def simulate(
    project: ProjectFolder = HERE,
    learner: LearnerName = None,
    encoder: EncoderName = None,
    recipe: RecipeName = None,
    strategy: Annotated[str | None, _flag("S,S", "The strategies to compare.")] = None,
    seeds: Annotated[str | None, _flag("0,1,2", "One run for each seed and strategy.")] = None,
    rare: RareTypes = None,
    initial: Annotated[
        str | None, _flag("BUDGET", "250 sentences, 1500t tokens, 20m minutes or 1% of the pool.")
    ] = None,
    batch: Annotated[
        str | None, _flag("BUDGET", "Each round's budget; a list also sets the rounds.")
    ] = None,
    rounds: Annotated[int | None, _flag("N", "Rounds after round 0.")] = None,
    target: Annotated[
        str | None, _flag("F1|pool", "Stop at this strict micro-F1, or at the whole pool's.")
    ] = None,
    features: Annotated[str | None, _flag("LETTERS", "The features learner's groups.")] = None,
    workers: Workers = None,
) -> None:
    """Compare strategies on a corpus already labelled.

    Each sentence's labels stay hidden until a strategy picks it.
    """
    from alner_tui.store import Project

    flags = {
        "learner": learner,
        "transformer.encoder": encoder,
        "transformer.recipe": recipe,
        "features.groups": features,
        "strategy": strategy,
        "seeds": seeds,
        "rare": rare,
        "split": "random" if initial else None,
        "initial": initial,
        "batch": batch,
        "rounds": rounds,
        "target": target,
    }
    run_and_print(Project(project), flags, workers)


def run_and_print(project: Project, flags: Mapping[str, Any], workers: int | None = None) -> None:
    from alner_tui.cli.run_output import RunProgress, print_runs
    from alner_tui.workflows.simulate import simulate

    settings = project.settings(flags)
    if len(settings.batch) > 1 and flags.get("rounds") is not None and not flags.get("batch"):
        settings = project.settings({**flags, **_first_batches(settings.batch, flags["rounds"])})
    with RunProgress(project) as progress:
        runs = simulate(project, settings, progress.show, workers=workers)
    print_runs(project, runs)


def _first_batches(listed: tuple[str, ...], rounds: int) -> dict[str, Any]:
    """`--rounds` overrides a list in the settings file: cut it, or repeat its last budget."""
    return {"batch": [*listed, *listed[-1:] * rounds][: max(rounds, 1)]}
