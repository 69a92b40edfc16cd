"""The small model that an export holds: as its first pass, or with `--fast` as its only model."""

from functools import partial
from itertools import accumulate, islice, takewhile
from pathlib import Path

from alner_tui.errors import AlnerError
from alner_tui.evaluation.scores import score_table, tally_examples
from alner_tui.learners import (
    MOST_TEXT,
    Predictions,
    TrainedModel,
    distil,
    first_pass,
    load_model,
    save_model,
)
from alner_tui.learners.registry import LEARNERS
from alner_tui.store import Project
from alner_tui.store.models import Card
from alner_tui.store.training import TrainingData
from alner_tui.text import Example, Sentence
from alner_tui.text.documents import stable_hash
from alner_tui.text.passages import NEIGHBOURS
from alner_tui.workflows.card_scores import CardScorer
from alner_tui.workflows.phases import PhaseWatcher

_FEWEST_WORDS, _MOST_WORDS = 10_000, 600_000
_ONE_KEPT_IN = 4  # Patients, whose notes measure the small model and do not train it.


def add_first_pass(project: Project, card: Card, folder: Path, watch: PhaseWatcher) -> None:
    """To the model in the folder, if it has a rare type and the notes hold enough of that."""
    if not LEARNERS[card.learner].has_encoder or not (text := _text(project)):
        return
    (taught, kept), model = text, load_model(folder.resolve())
    exact = model.predict(kept, partial(watch, "looking for rare types"))
    if first_pass.rare_types(model, exact):
        small = distil(model, taught, card.seed, partial(watch, "training the first pass"))
        if small and (bars := first_pass.set_bars(small, exact)):
            save_model(small, folder / first_pass.FOLDER)
            card.first_pass = bars


def write_small_model(
    project: Project, card: Card, model: TrainedModel, folder: Path, watch: PhaseWatcher
) -> None:
    """The card becomes that of the small model."""
    if not LEARNERS[card.learner].has_encoder:
        raise AlnerError("A features model is small and fast already.", "Leave out --fast.")
    if not (text := _text(project)):
        raise AlnerError(
            f"--fast learns from the project's notes, and needs {_FEWEST_WORDS:,} words of them,"
            " from several patients.",
            "Import more notes. They need no labels.",
        )
    taught, kept = text
    if not (small := distil(model, taught, card.seed, partial(watch, "training the small model"))):
        raise AlnerError("--fast needs an encoder that has a tokenizer.json.", "Leave it out.")
    save_model(small, folder)
    card.agreement = _agreement(
        model.predict(kept, partial(watch, "comparing")), small.predict(kept)
    )
    examples = TrainingData(project).examples()
    card.scores = CardScorer(project).score(small, examples, partial(watch, "scoring"))


def _text(project: Project) -> tuple[list[Sentence], list[Sentence]] | None:
    """A sample of the notes to teach with, and one to measure on. None if they are too few."""
    data = TrainingData(project)
    drawn = list(islice(data.shuffled(0, NEIGHBOURS), MOST_TEXT))
    sizes = accumulate(sentence.cost_tokens for sentence in drawn)
    totals = list(takewhile(lambda total: total <= _MOST_WORDS, sizes))
    if max(totals, default=0) < _FEWEST_WORDS:
        return None
    taught, kept = list[Sentence](), list[Sentence]()
    for sentence in data.with_passages(drawn[: len(totals)]):
        is_kept = not stable_hash(sentence.group or sentence.document) % _ONE_KEPT_IN
        (kept if is_kept else taught).append(sentence)
    return (taught, kept) if taught and kept else None


def _agreement(exact: Predictions, quick: Predictions) -> dict[str, float | None]:
    """Each type's lenient F1, with the full model's spans as the truth. None if it had none."""
    truth = list(map(Example, exact.sentences, map(tuple, exact.spans), strict=True))
    table = score_table(tally_examples(truth, quick.spans)["lenient"])
    found = {span.label for spans in exact.spans for span in spans}
    return {label: table[label].f1 if label in found else None for label in exact.types}
