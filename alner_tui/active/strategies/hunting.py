"""Hunting: while a rare type has few labels, ask the sentences that are likeliest to hold it."""

from collections import Counter
from collections.abc import Iterator
from importlib.resources import files

import yaml

from alner_tui.active.collapse import SCARCE
from alner_tui.active.strategies.candidates import Candidates, Pick, best_first
from alner_tui.config import Settings
from alner_tui.evaluation.scores import count_types
from alner_tui.learners.chain import Floats
from alner_tui.learners.relevance import Relevance
from alner_tui.learners.starter import known_as

_ENOUGH = 400  # Labelled spans, from which doubt teaches more than further examples do.
_UNCUED = 0.01  # The mentions to expect of a sentence in which nothing suggests one.


def hunts(pool: Candidates, expected: Floats) -> dict[str, Iterator[Pick]]:
    """For each type that is worth hunting, the candidates, most promising first.

    `expected` is sentences by types: the words of the type that the model and the lexicon expect.
    """
    relevance, counts = Relevance(pool.labelled, pool.sentences), count_types(pool.labelled)
    found = pool.predictions
    marked = Counter(label for spans in found.spans for label in {span.label for span in spans})
    rankings = {}
    for label in pool.rare:
        if counts[label] >= _ENOUGH or marked[label] > SCARCE * len(pool):
            continue
        if label in pool.learner.starter_types:
            scores = found.expected_spans[:, found.types.index(label)]
        elif (odds := relevance.odds(label, example_phrases(pool.settings, label))) is not None:
            scores = odds * (expected[:, pool.types.index(label)] + _UNCUED)
        else:
            continue
        reason = f"may hold {label}; {counts[label]} labelled so far"
        rankings[label] = _picks(pool, scores, reason)
    return rankings


def example_phrases(settings: Settings, label: str) -> list[str]:
    """The user's own, the type's guideline, and any that are built in for a type of its name."""
    built_in = yaml.safe_load((files(__package__) / "examples.yaml").read_bytes())
    phrases = [*settings.examples.get(label, ()), settings.labelling.guidelines.get(label, "")]
    phrases += built_in.get(known_as(label), []) if settings.starter_lexicons else []
    return list(filter(None, phrases))


def _picks(pool: Candidates, scores: Floats, reason: str) -> Iterator[Pick]:
    return (pick._replace(reason=reason) for pick in best_first(scores, pool.rng))
