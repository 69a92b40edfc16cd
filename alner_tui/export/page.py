"""report.html: one file with no script, which loads nothing. Jinja escapes every value."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from alner_tui.analysis import phrases
from alner_tui.analysis.results import AXES
from alner_tui.analysis.scales import cost_scale, score_scale
from alner_tui.evaluation.records import Json, Selection
from alner_tui.evaluation.scores import AVERAGES
from alner_tui.evaluation.statistics import SIGNIFICANCE
from alner_tui.store import Project
from alner_tui.store.runs import RunStore
from alner_tui.store.sentences import sentences_by_id
from alner_tui.text.view import readable

_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 464, 12, 252  # The plot's frame within its picture.
_QUOTED = 10  # Sentences from the top of each batch; selections.csv has them all.


class Quote(NamedTuple):
    """A selected sentence, as the report shows it."""

    round: int
    document: str
    reason: str
    pieces: list[tuple[str, str]]  # Stretches of text, each with the type predicted for it or "".


def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("alner_tui.export"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers = {"phrases": phrases, "plot": _plot, "flat": _flat, "matrix": _matrix}
    constants = {"AXES": AXES, "AVERAGES": AVERAGES, "SIGNIFICANCE": SIGNIFICANCE}
    environment.globals.update(helpers | constants)
    return environment


def render_page(summary: Json, quotes: Mapping[str, Sequence[Quote]]) -> str:
    return templates().get_template("report.html").render(summary, quotes=quotes)


def quoted_selections(project: Project, summary: Json) -> dict[str, list[Quote]]:
    """By experiment: the first picks of each round, in the run that its answers describe."""
    quotes: dict[str, list[Quote]] = {}
    for experiment in summary["experiments"]:
        batches = RunStore(project).selections(experiment["answers_run"])
        chosen = [(number, pick) for number, batch in batches.items() for pick in batch[:_QUOTED]]
        sentences = sentences_by_id(project, (p.sentence for _, p in chosen), with_replaced=True)
        quotes[experiment["id"]] = [
            Quote(number, sentence.document, pick.reason, _pieces(sentence.text, pick))
            for number, pick in chosen
            if (sentence := sentences.get(pick.sentence))
        ]
    return quotes


def _pieces(text: str, pick: Selection) -> list[tuple[str, str]]:
    labels = {(span.start, span.end): span.label for span in pick.predicted}
    edges = sorted({0, len(text)}.union(*labels))
    return [
        (readable(text[start:end]), labels.get((start, end), "")) for start, end in pairwise(edges)
    ]


def _plot(curves: Json) -> Json:
    """Where the ticks, lines and interval bands of a comparison's curves go."""
    steps = [step for own in curves.values() for step in own]
    across = cost_scale([step["cost"] for step in steps], 7)
    scores = [(step["f1"]["mean"], step["f1"]["margin"] or 0) for step in steps]
    edges = (mean + side * margin for mean, margin in scores for side in (-1, 1))
    up = score_scale([mean for mean, _ in scores], edges, 20)

    def x(cost: float) -> float:
        return round(_LEFT + across.share(cost) * (_RIGHT - _LEFT), 1)

    def y(f1: float) -> float:
        return round(_BOTTOM - up.share(f1) * (_BOTTOM - _TOP), 1)

    def edge(own: Sequence[Json], side: int) -> list[tuple[float, float]]:
        return [(x(s["cost"]), y(s["f1"]["mean"] + side * (s["f1"]["margin"] or 0))) for s in own]

    return {
        "frame": (_LEFT, _RIGHT, _BOTTOM),
        "across": [(x(tick), phrases.short(tick)) for tick in across.ticks],
        "up": [(y(tick), f"{tick:.2f}") for tick in up.ticks],
        "lines": {name: edge(own, 0) for name, own in curves.items()},
        "bands": {name: edge(own, 1) + edge(own, -1)[::-1] for name, own in curves.items()},
    }


def _matrix(cells: Sequence[Json]) -> Json:
    counts = {(cell["gold"], cell["predicted"]): cell["count"] for cell in cells}
    labels = [*sorted({label for cell in counts for label in cell if label}), None]
    rows = {gold: [counts.get((gold, predicted), 0) for predicted in labels] for gold in labels}
    return {"labels": labels, "rows": rows}


def _flat(values: Json, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        elif value not in (None, []):
            yield prefix + key, ", ".join(map(str, value)) if isinstance(value, list) else value
