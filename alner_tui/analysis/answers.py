"""The watcher's questions, each answered in a line. They describe a run and never steer it."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from alner_tui.analysis import phrases
from alner_tui.analysis.comparison import compare
from alner_tui.analysis.curves import f1_at
from alner_tui.analysis.results import BASELINE, Result
from alner_tui.evaluation.records import Hint, named_imports
from alner_tui.evaluation.scores import Match

NOISE = 0.01  # A smaller change in F1 is called level.
_UNLEARNED = 0.1
_RECENT = 0.25  # The share of the labels over which a curve is judged, whatever the batch size.


class Answer(NamedTuple):
    """A question about a run, with a short answer and the figures behind it."""

    question: str
    short: str
    detail: str = ""
    tone: Literal["good", "warn", "plain"] = "plain"


def answers(result: Result, experiment: Sequence[Result], match: Match) -> list[Answer]:
    best = _scope(result) if result.is_labelling else [winner(experiment, match)]
    return [improving(result, match), lagging(result, match), *best, go_on(result, match)]


def _scope(result: Result) -> list[Answer]:
    if not (sample := result.rounds[-1].sample if result.rounds else None):
        return []
    if not sample.imports:
        return [Answer("Which text?", "None yet", "no import has enough checks")]
    checks = f"by {phrases.counted(sample.checks, 'check')}"
    if sample.other_imports:
        detail = f"not {named_imports(sample.other_imports)}; {checks}"
        return [Answer("Which text?", named_imports(sample.imports).capitalize(), detail, "warn")]
    return [Answer("Which text?", named_imports(sample.imports).capitalize(), checks)]


def headline(experiment: Sequence[Result], match: Match) -> str:
    """The score that strategies are judged by: the rare types', where there is one."""
    return next((_headlines(result, match)[-1] for result in experiment if result.rounds), "micro")


def change(result: Result, label: str, match: Match) -> float | None:
    """In F1, over the last round."""
    last = [table[label].f1 for table in result.scores(match)[-2:] if label in table]
    return last[1] - last[0] if len(last) == 2 else None


def improving(result: Result, match: Match) -> Answer:
    question = "Improving?"
    if result.is_labelling and result.rounds:
        return _estimated_rise(question, result)
    changes = {
        label: moved
        for label in _headlines(result, match)
        if (moved := change(result, label, match)) is not None
    }
    if not changes:
        return Answer(question, "Too early to say", "it takes two scored rounds")
    detail = ", ".join(f"{phrases.f1_name(k)} {phrases.gain(v)}" for k, v in changes.items())
    rose, fell = max(changes.values()) >= NOISE, min(changes.values()) <= -NOISE
    short = "Mixed" if rose and fell else "Yes" if rose else "It fell" if fell else "Level"
    tone: Literal["good", "warn", "plain"] = "warn" if fell else "good" if rose else "plain"
    return Answer(question, short, f"{detail} in the last round", tone)


def lagging(result: Result, match: Match) -> Answer:
    question, scores = "Which lag?", _type_scores(result, match)
    if not scores:
        return Answer(question, "Too early to say", "no type has a score yet")
    micro = result.scores(match)[-1].get("micro")
    bar = (micro.f1 if micro else max(scores.values())) - 0.1
    behind = [label for label, f1 in scores.items() if f1 < max(bar, _UNLEARNED)]
    if not behind and result.is_labelling and (unscored := sorted({*result.types} - {*scores})):
        return Answer(question, "Not known", f"{phrases.TOO_FEW} for {_some(unscored)}")
    if not behind:
        return Answer(question, "None", "every scored type is within 0.1 of the whole", "good")
    shown = " / ".join(f"{scores[label]:.2f}" for label in behind[:3])
    return Answer(question, _some(behind), f"F1 {shown}", "warn")


def winner(experiment: Sequence[Result], match: Match) -> Answer:
    question = "Which leads?"
    label = headline(experiment, match)
    standings = compare(experiment, label, match)
    # Round 0 is the same for every strategy, so it decides nothing.
    moved = {result.run.strategy for result in experiment if len(result.rounds) > 1}
    rival = next((s for s in standings if s.gain and {s.strategy, BASELINE} <= moved), None)
    if not rival or not rival.gain:
        strategies = {result.run.strategy for result in experiment}
        if strategies > {BASELINE}:
            return Answer(question, "Too early to say", "it takes two strategies past round 0")
        return Answer(question, "No comparison", f"run {BASELINE} and another strategy together")
    gains, mean = rival.gain.values, rival.gain.mean
    seeds = f"{sum(g * mean > 0 for g in gains)} of {len(gains)} seeds" if gains[1:] else "one seed"
    name = phrases.f1_name(label)
    seeds += ", so far" * any(result.run.status != "finished" for result in experiment)
    if abs(mean) < NOISE:
        tie = f"{rival.strategy} and {BASELINE}, in {name} at {rival.budget:,.0f} tokens"
        return Answer(question, "A tie", tie)
    best, other = (rival.strategy, BASELINE) if mean > 0 else (BASELINE, rival.strategy)
    detail = f"{name} {phrases.gain(abs(mean))} over {other} ({seeds})"
    is_unanimous = len(gains) > 1 and min(gains) > 0
    return Answer(
        question, best, detail, "warn" if mean < 0 else "good" if is_unanimous else "plain"
    )


def go_on(result: Result, match: Match) -> Answer:
    question, scores = "Label more?", _type_scores(result, match)
    if result.is_labelling:
        return _hinted(question, result.rounds[-1].hints if result.rounds else {})
    if unlearned := [label for label, f1 in scores.items() if f1 < _UNLEARNED]:
        return Answer(question, "Yes", f"not learned yet: {_some(unlearned)}", "good")
    if len(result.rounds) < 3:
        return Answer(question, "Too early to say", "it takes three scored rounds")
    gains = {label: _recent_gain(result, label, match) for label in scores}
    if rising := sorted((k for k in gains if gains[k] >= 2 * NOISE), key=lambda k: -gains[k]):
        return Answer(question, "Yes", f"still rising: {_some(rising)}", "good")
    return Answer(question, "Perhaps not", "no type gained 0.02 on the last quarter of labels")


def _hinted(question: str, hints: dict[str, Hint]) -> Answer:
    """A labelling project's engine gives a hint for each type."""
    if not hints:
        return Answer(question, "Too early to say", "there is no hint yet")
    if unlearned := [label for label, hint in hints.items() if hint == Hint.NOT_LEARNED]:
        return Answer(question, "Yes", f"not learned yet: {_some(unlearned)}", "good")
    if changing := [label for label, hint in hints.items() if hint != Hint.LEVEL]:
        return Answer(question, "Yes", f"still changing: {_some(changing)}", "good")
    return Answer(question, "Perhaps not", "every type has levelled off")


def _estimated_rise(question: str, result: Result) -> Answer:
    """One retraining moves an estimate by less than its interval, so this looks further back."""
    points, interval = (
        result.points("micro", "lenient", "tokens"),
        result.interval("micro", "lenient"),
    )
    if not interval or len(points) < 2:
        return Answer(question, "Too early to say", "it takes two estimates")
    since = max(points[0][0], points[-1][0] / 2)
    rise = points[-1][1] - f1_at(points, since)
    detail = f"lenient micro-F1 {phrases.gain(rise)} since {since:,.0f} tokens"
    if abs(rise) < (interval[1] - interval[0]) / 2:
        return Answer(question, "Too close to call", detail)
    return (
        Answer(question, "Yes", detail, "good")
        if rise > 0
        else Answer(question, "It fell", detail, "warn")
    )


def _recent_gain(result: Result, label: str, match: Match) -> float:
    points = result.points(label, match, "tokens")
    cost, f1 = points[-1]
    return f1 - f1_at(points, cost * (1 - _RECENT))


def _headlines(result: Result, match: Match) -> list[str]:
    rare = result.scores(match)[-1].get("rare") if result.rounds else None
    return ["micro", "rare"] if rare and rare.support else ["micro"]


def _type_scores(result: Result, match: Match) -> dict[str, float]:
    """The latest F1 of each type that has gold spans to be scored on, worst first."""
    table = result.scores(match)[-1] if result.rounds else {}
    scored = [label for label in result.types if label in table and table[label].support]
    return {label: table[label].f1 for label in sorted(scored, key=lambda k: table[k].f1)}


def _some(names: Iterable[str], most: int = 3) -> str:
    listed = list(names)
    return ", ".join(listed[:most]) + (f" +{len(listed) - most} more" if listed[most:] else "")
