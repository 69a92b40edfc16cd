"""Projects with made-up runs, stored as the engine stores them and the same every time."""

import random
from dataclasses import replace
from datetime import datetime

from alner_tui.config import Settings
from alner_tui.evaluation.cost import Cost, cost_of
from alner_tui.evaluation.records import Diagnostics, Hint, Round, Selection
from alner_tui.evaluation.scores import Counts, tally_examples
from alner_tui.store.database import transaction
from alner_tui.store.runs import Run, RunStore
from alner_tui.store.sentences import read_examples
from alner_tui.text import Span
from tests.helpers import marked, toy_project

TWO = ("Drug", "ADE")
NINE = ("Drug", "Strength", "Dosage", "Form", "Route", "Frequency", "Duration", "Reason", "ADE")
FORTY = (*(f"Finding_{n:02}" for n in range(30)), "Social_determinant_of_health", *NINE)
_MENTIONS = ["warfarin", "acute renal failure", "dry cough", "40 mg", "heparin", "rash"]
_SETTINGS = Settings(learner="features", initial="3000t", batch="1500t")
_CREATED = datetime(2027, 1, 2, 9, 30).timestamp()  # Local, so every time zone shows it alike.


def _documents(types, count, prefix):
    rng = random.Random(prefix)
    return [
        marked(
            f"{prefix}-{n}",
            f"On [**2151-7-{n % 28 + 1}**] she had"
            f" {{{types[n % len(types)]}|{rng.choice(_MENTIONS)}}}"
            f" after {{{types[0]}|{rng.choice(_MENTIONS)}}}" + ", since resolved" * (n % 3) + ".",
        )
        for n in range(count)
    ]


def stored_project(folder, types=NINE, strategies=("random", "m-optimal"), seeds=3, rounds=4):
    """The later a strategy comes, the faster it learns. The last three types are rare."""
    project = toy_project(folder, _documents(types, 120, "note"), _documents(types, 160, "test"))
    pool, test = read_examples(project), read_examples(project, "test")
    store, rare = RunStore(project), tuple(sorted(types[1:][-3:]))
    runs = [
        made_up_run(f"run{place}{seed}", name, seed, rounds, rare, cost_of(pool, _SETTINGS.cost))
        for seed in range(seeds)
        for place, name in enumerate(strategies)
    ]
    with transaction(store.db):
        store.enqueue(runs)
        for run in runs:
            _play(store, run, pool, test, types, pace=1 + strategies.index(run.strategy) / 2)
    return project


def made_up_run(name, strategy="random", seed=0, rounds=2, rare=("ADE",), pool=None, **others):
    settings = _SETTINGS.model_dump(mode="json", include={"learner", "initial", "batch"})
    run = Run(
        name, "e1a7c0ffee42", "simulation", "features", strategy, seed, rounds, rare,
        pool or Cost(100, 1000, 50), settings, {"alner": "0.1.0", "data": "5f3a9c1d77be"}, _CREATED,
    )  # fmt: skip
    return replace(run, **others)


def made_up_round(number, tokens, f1, **others):
    """With one type, whose F1 is as given to two places."""
    hits = round(100 * f1)
    counts = {"ADE": Counts(hits, 100 - hits, 100 - hits)}
    cost = Cost(tokens // 10, tokens, tokens // 20, tokens * 0.6)
    return Round(
        number, "random", "features", cost, {"strict": counts, "lenient": counts}, **others
    )


def add_labelling(project):
    """Drug has an estimate; ADE has counts and too few to say."""
    store = RunStore(project)
    store.enqueue(
        [
            made_up_run(
                "live", "rare-first", 0, 0, kind="labelling", experiment="live", provenance={}
            )
        ]
    )
    for number, hits in enumerate((30.5, 41.0, 45.5)):
        counts = {"Drug": Counts(hits, 6, 50 - hits), "ADE": Counts(1.5, 0, 1.0)}
        f1 = counts["Drug"].score.f1
        around = [f1, f1 - 0.08, f1 + 0.05]
        notes = {
            "estimates": {"Drug": around, "ADE": None, "micro": around},
            "hints": {"Drug": Hint.IMPROVING, "ADE": Hint.NOT_LEARNED},
        }
        cost = Cost(20 * (number + 1), 300 * (number + 1), 25 * (number + 1), 240 * (number + 1))
        store.add_round(
            "live",
            Round(
                number,
                "rare-first",
                "features",
                cost,
                {"strict": counts, "lenient": counts},
                **notes,
            ),
        )
    store.stop_active()
    return project


def _play(store, run, pool, test, types, pace):
    order = random.Random(run.seed).sample(pool, len(pool))
    rng = random.Random(run.id)
    for number in range(run.planned_rounds + 1):
        batch = order[12 * number : 12 * number + 12]
        picks = [_pick(e, 1 - n / 20, run.rare, rng, number) for n, e in enumerate(batch)]
        store.add_selections(run.id, number, picks)
        luck = random.Random(run.seed)
        predicted = [_predict(e, types, run.rare, pace * number, luck) for e in test]
        fit = Diagnostics()
        if run.strategy == "m-optimal":
            fit = Diagnostics({"entropy": 0.41, "mwom": 0.12}, 0.27)
        cost = cost_of(order[: 12 * number + 12], _SETTINGS.cost)
        timings = {"training": 10.0 + 5 * number, "testing": 2.0, "selecting": 6.0}
        store.add_round(
            run.id,
            Round(
                number,
                run.strategy,
                run.learner,
                cost,
                tally_examples(test, predicted),
                timings,
                fit,
            ),
        )
    store.set_predictions(run.id, {e.sentence.id: p for e, p in zip(test, predicted, strict=True)})
    store.update(run.id, status="finished", round=run.planned_rounds)


def _predict(example, types, rare, effort, luck):
    spans = []
    for span in example.spans:
        skill = 0.9 - (0.75 if span.label in rare else 0.3) / (1 + effort / 2)
        roll, other = luck.random(), luck.choice(types)
        if roll < skill:
            spans.append(replace(span, start=span.start + (roll < 0.1)))
        elif roll > 0.94:
            spans.append(replace(span, label=other))
    return spans


def _pick(example, score, rare, rng, number):
    sentence = example.sentence
    if not number:
        return Selection(sentence.id, reason="initial set")
    first, second = (Span(s.start, s.end, rare[0]) for s in sorted(example.spans))
    is_phrase = " " in sentence.text[first.start : first.end]
    features = {
        "entropy": round(rng.random(), 3),
        f"present_{rare[0]}": float(rng.random() < 0.5),
        "novelty": round(4 * rng.random(), 3),
        "mwom": float(is_phrase),
    }
    return Selection(
        sentence.id,
        score,
        "sentences like it raised the score",
        features,
        {name: round(min(value, 1) * 0.9, 2) for name, value in features.items()},
        predicted=example.spans[1:],
        terms=(first, second),
        mwom=(first,) * is_phrase,
        uncertainty=tuple(round(rng.random() ** 6, 3) for _ in sentence.tokens),
    )
