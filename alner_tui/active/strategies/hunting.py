"""Hunting: while a rare type has few labels, ask the sentences that are likeliest to hold it."""

from collections import Counter
from collections.abc import Iterator
from importlib.resources import files

import numpy as np
import yaml

from alner_tui.active.collapse import SCARCE
from alner_tui.active.strategies.candidates import Candidates, Pick, best_first
from alner_tui.config import Settings
from alner_tui.evaluation.scores import count_types
from alner_tui.learners.chain import Floats
from alner_tui.learners.relevance import Relevance
from alner_tui.learners.starter import known_as

_ENOUGH = 400  # Labelled spans, from which doubt teaches more than further examples do.
_UNCUED = 0.01  # The words of a type to expect in a sentence where nothing suggests one.
_TOP = 0.995  # The quantile of the odds at which a sentence is fully relevant.


def relevances(pool: Candidates) -> dict[str, Floats]:
    """For each rare type that the starter lacks and that has an example; 1 is fully relevant.

    A model that has seen a handful of chosen sentences doubts any odd text. This says which of its
    doubts lie in sentences like those that hold the type.
    """
    relevance, found = Relevance(pool.labelled, pool.sentences), {}
    for label in (label for label in pool.rare if label not in pool.learner.starter_types):
        if (odds := relevance.odds(label, example_phrases(pool.settings, label))) is not None:
            found[label] = odds / np.quantile(odds, _TOP)
    return found


def hunts(pool: Candidates, relevant: dict[str, Floats], cued: Floats) -> dict[str, Iterator[Pick]]:
    """For each type that is worth hunting, the candidates, most promising first.

    Those are the starter's scarce types, and the types that only example phrases describe so far.
    `cued` is sentences by types: the words of the type that the lexicon leads one to expect.
    """
    found, counts, rankings = pool.predictions, count_types(pool.labelled), {}
    marked = Counter(label for spans in found.spans for label in {span.label for span in spans})
    for label in pool.rare:
        is_scarce = counts[label] < _ENOUGH and marked[label] <= SCARCE * len(pool)
        if label in pool.learner.starter_types and is_scarce:
            scores = found.expected_spans[:, found.types.index(label)]
        elif label in relevant and not counts[label]:
            scores = relevant[label] * (cued[:, pool.types.index(label)] + _UNCUED)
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
