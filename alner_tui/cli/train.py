"""`alner train`."""

from typing import TYPE_CHECKING, Annotated

import typer

from alner_tui.cli.options import HERE, EncoderName, LearnerName, ProjectFolder, RecipeName
from alner_tui.cli.tables import print_table

if TYPE_CHECKING:
    from alner_tui.store.models import Card


def train(
    project: ProjectFolder = HERE,
    learner: LearnerName = None,
    encoder: EncoderName = None,
    recipe: RecipeName = None,
    effort: Annotated[
        str | None,
        typer.Option(metavar="normal|high", help="high adds a larger encoder; allow half an hour."),
    ] = None,
) -> None:
    """Train the project's model, and score it.

    It learns from every label that is not held out or in the test split.
    """
    from alner_tui.cli.phase_bar import PhaseBar
    from alner_tui.store import Project
    from alner_tui.workflows.train import train

    flags = {"learner": learner, "transformer.encoder": encoder, "transformer.recipe": recipe}
    flags["transformer.effort"] = effort
    with PhaseBar() as bar:
        card = train(Project(project), flags, bar.show)
    print_card(card)
    print(f"Next: alner export model -p {project} -o DIR")


def print_card(card: Card) -> None:
    from alner_tui.export.model_card import (
        SCORE_COLUMNS,
        describe_scores,
        describe_unlearned,
        score_rows,
    )

    spans = sum(card.spans.values())
    print(f"A {card.learner} model, trained on {card.sentences:,} sentences with {spans:,} spans.")
    if card.starter:
        print(f"It began from the starter model for {', '.join(card.starter)}.")
    if card.unlearned:
        print(describe_unlearned(card))
    print(describe_scores(card.scores))
    if card.scores:
        print_table(SCORE_COLUMNS, score_rows(card.scores))
