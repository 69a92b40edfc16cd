"""The steps of a round, the same whether gold labels or a person answers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from alner_tui.active.seeds import derive, generator
from alner_tui.active.shortlist import shortlist
from alner_tui.active.strategies import STRATEGIES, Candidates, Pick, Strategy, rank
from alner_tui.active.strategies.cold_start import cold_start
from alner_tui.active.strategies.meta_features import meta_features
from alner_tui.active.strategies.rare_first import noun_of
from alner_tui.config import Settings
from alner_tui.evaluation.records import Selection
from alner_tui.evaluation.scores import find_rare_types
from alner_tui.learners import Learner, TrainedModel, Training
from alner_tui.lexicon import Lexicon
from alner_tui.text import Example, Sentence

# Told the round, its phase and the share of the phase that is done. It may raise to stop the run.
Watcher = Callable[[int, str, float], None]

_YARDSTICK = 200  # Sentences that stand for the pool when a strategy had no need to score it.


@dataclass(frozen=True)
class Loop:
    settings: Settings
    learner: Learner
    lexicon: Lexicon
    types: tuple[str, ...]
    strategy_name: str
    strategy: Strategy
    seed: int
    watch: Watcher

    def train(
        self,
        number: int,
        labelled: Sequence[Example],
        validation: Sequence[Example] = (),
        previous: TrainedModel | None = None,
    ) -> TrainedModel:
        start = previous if self.learner.continues else None
        progress = partial(self.watch, number, "training")
        progress(0)
        seed = derive(self.seed, number, "training")
        return self.learner.fit(
            Training(labelled, seed, validation, start, progress, is_round=True)
        )

    def candidates(
        self,
        number: int,
        model: TrainedModel,
        pool: Sequence[Sentence],
        labelled: Sequence[Example],
    ) -> Candidates:
        """What the strategy sees once round `number`'s model is trained."""
        self.watch(number, "selecting", 0)
        return Candidates(
            sentences=pool,
            labelled=labelled,
            model=model,
            learner=self.learner,
            lexicon=self.lexicon.grown(labelled),
            given_lexicon=self.lexicon,
            types=self.types,
            rare=self.settings.rare or find_rare_types(labelled, self.types),
            settings=self.settings,
            rng=generator(self.seed, number, "selecting"),
            progress=partial(self.watch, number, "selecting"),
        )

    def shortlisted(self, pool: Candidates, shuffled: Iterable[Sentence], size: int) -> Candidates:
        """The round, asked of a shortlist. That of `random` is a plain sample, or it would lean."""
        cues = pool.lexicon | Lexicon.of((label, noun_of(label)) for label in pool.rare)
        cues = cues.only(() if self.strategy_name == "random" else pool.rare)
        return replace(pool, sentences=shortlist(shuffled, size, cues))

    def rank(self, pool: Candidates) -> Iterator[Pick]:
        if not pool.labelled and self.strategy_name != "random":  # As `label` begins.
            order = pool.rng.permutation(len(pool)).tolist()
            picks = cold_start([pool.sentences[row] for row in order], pool.lexicon)
            return (pick._replace(position=order[pick.position]) for pick in picks)
        entry = STRATEGIES.get(self.strategy_name)
        reason = entry.reason if entry else f"ranked high by {self.strategy_name}"
        return (pick._replace(reason=pick.reason or reason) for pick in rank(self.strategy, pool))


def explain(pool: Candidates, picks: Sequence[Pick]) -> list[Selection]:
    """Record what the model and the lexicon made of each pick."""
    if not picks:
        return []
    rows = [pick.position for pick in picks]
    chosen = [pool.sentences[row] for row in rows]
    yardstick = slice(None)
    if not pool.is_scored:
        sample = pool.rng.permutation(len(pool))[:_YARDSTICK]
        pool = pool.narrowed([*chosen, *(pool.sentences[row] for row in sample)])
        rows, yardstick = list(range(len(picks))), slice(len(picks), None)
    predictions, features = pool.predictions, meta_features(pool)
    places = {name: _places(values[yardstick], values[rows]) for name, values in features.items()}
    terms = pool.lexicon.match(chosen)
    return [
        Selection(
            sentence=chosen[n].id,
            score=pick.score,
            reason=pick.reason,
            features={name: round(float(values[row]), 6) for name, values in features.items()},
            percentiles={name: values[n] for name, values in places.items()},
            predicted=tuple(predictions.spans[row]),
            terms=tuple(terms[n]),
            mwom=tuple(pool.mwom[row]),
            uncertainty=tuple(
                round(value, 3)
                for value in predictions.word_entropy[predictions.words_of(row)].tolist()
            ),
        )
        for n, (pick, row) in enumerate(zip(picks, rows, strict=True))
    ]


def _places(population: np.ndarray, values: np.ndarray) -> list[float]:
    """The share of the population that lies below each value."""
    return list((np.searchsorted(np.sort(population), values) / len(population)).round(3).tolist())
