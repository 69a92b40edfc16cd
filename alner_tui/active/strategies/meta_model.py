"""M-Optimal (paper 1, section 3.4): a regressor from meta-features to predicted proxy gain."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from alner_tui.active.strategies.candidates import Candidates, Pick, best_first
from alner_tui.active.strategies.heuristics import m_ade
from alner_tui.active.strategies.meta_features import standardised
from alner_tui.active.strategies.rehearsal import (
    Rehearsal,
    Trial,
    draw_split,
    is_outgrown,
    micro_f1,
    rehearse,
    rows_of,
)
from alner_tui.errors import AlnerError
from alner_tui.evaluation.records import Diagnostics
from alner_tui.learners.chain import Floats

_TREES, _SEED = 300, 42
_HELD_OUT_EVERY = 5  # By batch, as a batch's sentences share one target.
_MOST_ROUNDS, _MOST_OFFERED = 50, 2_000  # What a run's memory keeps.


def m_optimal(pool: Candidates) -> Iterator[Pick]:
    """Eq. 8. The regressor is refitted each round, with the last round's batch added."""
    memory = pool.memory
    if "split" not in memory or is_outgrown(memory["split"], pool):
        if (split := draw_split(pool)) is None:
            for pick in best_first(m_ade(pool), pool.rng):
                yield pick._replace(reason="ranked by m-ade: too few labels to rehearse on yet")
            return
        memory |= {"rehearsed": rehearse(pool, split), "split": split, "rounds": [], "offered": {}}
    _add_last_round(pool)
    features = standardised(pool)
    regressor = fit(
        [*memory["rehearsed"], *memory["rounds"]],
        list(features),
        pool.settings.meta_model.regressor,
        pool.diagnostics,
    )
    gains = regressor.predict(np.column_stack(list(features.values())))
    for pick in best_first(gains, pool.rng):
        if len(memory["offered"]) < _MOST_OFFERED:
            row = {name: values[0] for name, values in rows_of(features, [pick.position]).items()}
            memory["offered"][str(pool.sentences[pick.position].id)] = row
        yield pick


def _add_last_round(pool: Candidates) -> None:
    """Make a trial of those of the last round's picks that have been labelled since.

    Its gain is the change on the validation set; without one, the batch is rehearsed.
    """
    memory, offered = pool.memory, pool.memory["offered"]
    batch = [example for example in pool.labelled if str(example.sentence.id) in offered]
    before = memory.get("validation_f1")
    now = micro_f1(pool.model, pool.validation) if pool.validation else None
    memory |= {"offered": {}, "validation_f1": now}
    if not batch:
        return
    if before is None or now is None:
        gain = Rehearsal.of(pool, memory["split"]).gain(batch)
    else:
        gain = now - before
    rows = [offered[str(example.sentence.id)] for example in batch]
    trial = Trial(
        features={name: [row[name] for row in rows] for name in rows[0]},
        # A larger batch gains more through its size alone.
        gain=gain * min(pool.settings.meta_model.rehearsal_size / len(batch), 1),
    )
    memory["rounds"] = [*memory["rounds"], trial][-_MOST_ROUNDS:]


def fit(trials: Sequence[Trial], names: Sequence[str], kind: str, diagnostics: Diagnostics) -> Any:
    """A regressor fitted on four batches in five. Its fit on the fifth goes to `diagnostics`."""
    from sklearn.inspection import permutation_importance

    held_out = trials[_HELD_OUT_EVERY - 1 :: _HELD_OUT_EVERY]
    training = [trial for number, trial in enumerate(trials, 1) if number % _HELD_OUT_EVERY]
    regressor = make_regressor(kind).fit(*_table(training, names))
    diagnostics.importances = dict.fromkeys(names, 0.0)
    if len({trial["gain"] for trial in held_out}) > 1:  # Or there is no variance to explain.
        rows, gains = _table(held_out, names)
        drops = permutation_importance(regressor, rows, gains, random_state=_SEED).importances_mean
        diagnostics.held_out_r2 = round(float(regressor.score(rows, gains)), 4)
        diagnostics.importances = dict(zip(names, drops.round(4).tolist(), strict=True))
    return regressor


def _table(trials: Sequence[Trial], names: Sequence[str]) -> tuple[Floats, Floats]:
    """A row a sentence, each with its batch's gain. A type that turned rare later reads as 0."""
    sizes = [len(next(iter(trial["features"].values()))) for trial in trials]
    blocks = [
        np.column_stack([trial["features"].get(name, np.zeros(size)) for name in names])
        for trial, size in zip(trials, sizes, strict=True)
    ]
    return np.vstack(blocks), np.repeat([trial["gain"] for trial in trials], sizes)


def make_regressor(kind: str) -> Any:
    if kind == "forest":
        from sklearn.ensemble import RandomForestRegressor

        return RandomForestRegressor(_TREES, max_depth=None, min_samples_leaf=1, random_state=_SEED)
    try:
        from xgboost import XGBRegressor
    except ImportError:
        remedy = "Install alner's `xgboost` extra, or set meta_model.regressor to forest."
        raise AlnerError("XGBoost is not installed.", remedy) from None
    return XGBRegressor(n_estimators=_TREES, random_state=_SEED, n_jobs=1)
