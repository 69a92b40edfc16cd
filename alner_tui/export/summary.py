"""summary.json, which the HTML report also draws from. It holds figures and no patient text."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from alner_tui import __version__
from alner_tui.analysis.answers import answers
from alner_tui.analysis.batches import mean_batches
from alner_tui.analysis.comparison import compare, rates, shown_target
from alner_tui.analysis.curves import curves
from alner_tui.analysis.mistakes import readings
from alner_tui.analysis.results import AXES, Axis, Result, by_experiment, by_strategy, foremost
from alner_tui.evaluation.confusion import confusion
from alner_tui.evaluation.records import Json
from alner_tui.evaluation.scores import AVERAGES, MATCHES, Match
from alner_tui.evaluation.statistics import Estimate, estimate
from alner_tui.store import Project
from alner_tui.store.sentences import read_examples
from alner_tui.workflows.demo import is_synthetic
from alner_tui.workflows.provenance import data_fingerprint, versions

FORMAT = 1
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def summarise(project: Project, results: Sequence[Result]) -> Json:
    experiments = [own for own in by_experiment(results).values() if by_strategy(own)]
    return {
        "format": FORMAT,
        "alner": __version__,
        "synthetic": is_synthetic(project),
        "experiments": [_experiment(project, own) for own in reversed(experiments)],
    }


def _experiment(project: Project, experiment: Sequence[Result]) -> Json:
    shown = foremost([result for result in experiment if result.rounds])
    run = shown.run
    return {
        "id": run.experiment,
        "kind": run.kind,
        "learner": run.learner,
        "rare": run.rare,
        "pool": asdict(run.pool),
        "settings": _without_private(project, run.settings),
        "provenance": _without_private(
            project, run.provenance or _as_exported(project, run.learner)
        ),
        "runs": [_run(result) for result in experiment],
        "answers_run": run.id,
        "answers": {m: [a._asdict() for a in answers(shown, experiment, m)] for m in MATCHES},
        "comparisons": [
            _comparison(experiment, label, match, axis)
            for match in MATCHES
            for axis in AXES
            for label in AVERAGES
        ],
        "scores": {match: _last_scores(experiment, match) for match in MATCHES},
        "rates": _rates(experiment),
        "batches": {
            name: [asdict(batch) | {"rare_spans": batch.rare_spans} for batch in own]
            for name, own in mean_batches(project, experiment).items()
        },
        "confusion": {
            name: _confusion(project, own[0]) for name, own in by_strategy(experiment).items()
        },
    }


def _as_exported(project: Project, learner: str) -> dict[str, str]:
    """A labelling run outlives releases and imports, so it has no fingerprints of its own."""
    return versions(learner) | {"data": data_fingerprint([read_examples(project)])}


def _run(result: Result) -> Json:
    """A failed run's message is left out: it may name a local path."""
    run, rounds = result.run, result.rounds
    latest: Json = {}
    for each in rounds:
        hints = {label: hint.advice for label, hint in each.hints.items()}
        said: Json = {"estimates": each.estimates, "hints": hints}
        said |= asdict(each.diagnostics)
        latest |= {key: value for key, value in said.items() if value not in (None, {})}
    return {
        "id": run.id,
        "strategy": run.strategy,
        "seed": run.seed,
        "status": run.status,
        "round": rounds[-1].number if rounds else None,
        "cost": asdict(rounds[-1].cost) if rounds else None,
        "compute_seconds": sum(sum(r.timings.values()) for r in rounds),
        **latest,
    }


def _comparison(experiment: Sequence[Result], label: str, match: Match, axis: Axis) -> Json:
    return {
        "label": label,
        "match": match,
        "axis": axis,
        "curves": {
            name: [{"cost": step.cost, "f1": _figures(step.f1)} for step in steps]
            for name, steps in curves(experiment, label, match, axis).items()
            if steps
        },
        "standings": [
            {
                "strategy": standing.strategy,
                "budget": standing.budget,
                "f1": _figures(standing.f1),
                "gain": _figures(standing.gain, tested=True),
                "saving": _figures(standing.saving, tested=True),
            }
            for standing in compare(experiment, label, match, axis)
        ],
    }


def _last_scores(experiment: Sequence[Result], match: Match) -> Json:
    """By label and then strategy, over seeds. Null: too few to say."""
    table: Json = {}
    strategies = by_strategy(experiment)
    types = sorted({label for own in strategies.values() for r in own for label in r.types})
    for label in (*AVERAGES, *types):
        table[label] = dict.fromkeys(strategies)
        for name, own in strategies.items():
            if scores := [score for r in own if (score := r.scores(match)[-1].get(label))]:
                precision, recall, f1, support = map(estimate, zip(*scores, strict=True))
                table[label][name] = {
                    "precision": precision.mean,
                    "recall": recall.mean,
                    "f1": _figures(f1),
                    "support": support.mean,
                    "sample_interval": own[0].interval(label, match),
                }
    return table


def _rates(experiment: Sequence[Result]) -> Json | None:
    if not (target := shown_target(experiment)):
        return None
    table = {
        name: {"seeds": own.seeds, "reached": own.reached}
        | {"sar": _figures(own.sar), "tar": _figures(own.tar), "car": _figures(own.car)}
        for name, own in rates(experiment, target[0]).items()
    }
    return {"target": target[0], "source": target[1], "strategies": table}


def _confusion(project: Project, result: Result) -> Json:
    pairs = readings(project, result).values()
    cells: Json = {
        match: [
            {"gold": gold, "predicted": predicted, "count": len(outcomes)}
            for (gold, predicted), outcomes in confusion(pairs, match).items()
        ]
        for match in MATCHES
    }
    return {"run": result.run.id, "seed": result.run.seed, **cells}


def _figures(value: Estimate | None, tested: bool = False) -> Json | None:
    if value is None:
        return None
    test = {"p": value.p_value} if tested else {}
    return {"mean": value.mean, "margin": value.margin, "seeds": len(value.values), **test}


def _without_private(project: Project, value: Any, key: str = "") -> Any:
    """Paths can name people and studies, and guidelines can quote notes."""
    if isinstance(value, dict):
        return {k: _without_private(project, v, k) for k, v in value.items() if k != "guidelines"}
    if isinstance(value, list):
        return [_without_private(project, item, key) for item in value]
    if not isinstance(value, str) or not re.search(r"[/\\]", value):
        return value
    is_public = key in ("encoder", "embedding") and _HUB_NAME.fullmatch(value)
    is_here = is_public and any((folder / value).exists() for folder in (project.root, Path()))
    return value if is_public and not is_here else "(a local path)"
