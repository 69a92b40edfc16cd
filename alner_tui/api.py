"""alner from Python. Bad input raises `AlnerError`, with the message that the command gives."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from math import isnan
from numbers import Integral
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from alner_tui.active.strategies import Candidates, Pick, Scores, Strategy
from alner_tui.analysis.results import load_results
from alner_tui.errors import AlnerError, unknown
from alner_tui.export import model as model_export
from alner_tui.export.tables import result_rows
from alner_tui.store import Project
from alner_tui.store.models import Card
from alner_tui.text import Document
from alner_tui.text.context import ContextRules
from alner_tui.text.notes import sentences_of
from alner_tui.text.sentences import SentenceMode
from alner_tui.workflows import frames
from alner_tui.workflows import simulate as simulating
from alner_tui.workflows import train as training
from alner_tui.workflows.own_strategy import strategy_name
from alner_tui.workflows.predictor import Mention, Predictor, chunks

__all__ = [
    "AlnerError",
    "Candidates",
    "Card",
    "Mention",
    "Model",
    "Pick",
    "Scores",
    "context",
    "context_cues",
    "export_model",
    "load_model",
    "predict_frame",
    "simulate",
    "train",
]

Folder = str | PathLike[str]


class Model:
    """A trained model. `load_model` and `train` give one."""

    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor
        self.card: Card = predictor.card
        self.types: tuple[str, ...] = predictor.model.types

    def predict(self, text: str) -> list[Mention]:
        """The spans of one note, in order."""
        return next(self.predict_many([text]))

    def predict_many(self, texts: Iterable[str]) -> Iterator[list[Mention]]:
        """The spans of each note, in batches and in constant memory, as `alner predict` does.

        A missing text (None, NaN or pandas' NA) has none.
        """
        if isinstance(texts, str):
            raise AlnerError("predict_many was given one text.", "Give a list, or use predict.")
        if isinstance(texts, Mapping) or hasattr(texts, "columns"):  # It would give its keys.
            remedy = 'Give the texts alone, such as frame["text"].'
            raise AlnerError(f"predict_many was given a {type(texts).__name__}.", remedy)
        return self._predict(texts)

    def _predict(self, texts: Iterable[str]) -> Iterator[list[Mention]]:
        for chunk in chunks(_document(text, n) for n, text in enumerate(texts, 1)):
            yield from self._predictor.mentions(chunk)


def _document(text: object, number: int) -> Document:
    where = f"Text {number}"
    is_nan = isinstance(text, float) and isnan(text)
    if text is None or is_nan or type(text).__name__ == "NAType":  # A data frame's empty cell.
        return Document("", "", source=where)
    if not isinstance(text, str):
        raise AlnerError(f"This is a {type(text).__name__}.", "Give a string.", where)
    return Document("", text, source=where)


def predict_frame[Frame](
    model: Model | Folder, frame: Frame, text_column: str = "text", types: Iterable[str] = ()
) -> Frame:
    """A pandas or a Spark frame of notes, as the same kind of frame with a row for each span.

    A row has the note's other columns, then `start`, `end`, `label`, `confidence`, the span's
    words, its context and its drugs. `types` keeps only those, as `--types` does.
    """
    predictor = model._predictor if isinstance(model, Model) else Predictor(Path(model))
    if wanted := (types,) if isinstance(types, str) else tuple(types):
        predictor = Predictor(predictor.given, predictor.mode, wanted)
    spans: Frame = frames.predict_frame(predictor, frame, text_column)
    return spans


def context(
    text: str, spans: Iterable[tuple[int, int]], project: Folder | None = None
) -> list[dict[str, bool]]:
    """The attributes of each (start, end) of a note. A `project` adds its own cues."""
    return [dict.fromkeys(sorted(cues), True) for cues in context_cues(text, spans, project)]


def context_cues(
    text: str, spans: Iterable[tuple[int, int]], project: Folder | None = None
) -> list[dict[str, str]]:
    """As `context`, with the words that caused each attribute."""
    text, pairs = _document(text, 1).text, list(spans)
    for number, pair in enumerate(pairs, 1):
        is_pair = isinstance(pair, Sized) and len(pair) == 2
        if not (is_pair and all(isinstance(n, Integral) for n in pair)):
            raise AlnerError("This is not two offsets.", "Give (start, end).", f"Span {number}")
        if not 0 <= pair[0] < pair[1] <= len(text):
            remedy = f"Give a start below its end, from 0 to {len(text)}."
            raise AlnerError("This is no part of the text.", remedy, f"Span {number}")
    rules = ContextRules(Project(Path(project)).settings().context if project else None)
    return rules.in_note(sentences_of(text), pairs)


def load_model(folder: Folder, sentences: str | None = None) -> Model:
    """From an exported folder or a trained project. `sentences` is auto, line or record."""
    if sentences not in (None, *SentenceMode):
        raise unknown("sentence mode", str(sentences), SentenceMode)
    return Model(Predictor(Path(folder), SentenceMode(sentences) if sentences else None))


def train(project: Folder, **settings: Any) -> Model:
    """As `alner train`. Keywords override alner.yaml: `transformer={"epochs": 3}`."""
    training.train(Project(Path(project)), _flags(settings))
    return load_model(project)


def export_model(project: Folder, folder: Folder, fast: bool = False) -> Card:
    """As `alner export model`: a model that is older than the labels is trained again.

    With `fast`, a small model that imitates it is written in its place.
    """
    return model_export.export_model(Project(Path(project)), Path(folder), fast=fast)


def simulate(
    project: Folder, strategy: str | Strategy | Sequence[str | Strategy] = (), **settings: Any
) -> list[dict[str, Any]]:
    """As `alner simulate`, with strategies by name or as functions. Gives results.csv's rows."""
    given = [strategy] if isinstance(strategy, str) or callable(strategy) else strategy
    names: list[str] = []
    for each in given:
        names.append(each if isinstance(each, str) else strategy_name(each, names))
    own = {name: each for name, each in zip(names, given, strict=True) if callable(each)}
    flags = _flags(settings) | {"strategy": ",".join(names) or None}
    if flags.get("initial"):
        flags.setdefault("split", "random")
    opened = Project(Path(project))
    runs = simulating.simulate(opened, opened.settings(flags), own_strategies=own)
    played = {run.id for run in runs}
    header, *rows = result_rows(r for r in load_results(opened) if r.run.id in played)
    return [dict(zip(map(str, header), row, strict=True)) for row in rows]


def _flags(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A group's other settings keep their values from alner.yaml."""
    flags = {}
    for key, value in settings.items():
        group = value if isinstance(value, Mapping) else {None: value}
        for name, item in group.items():
            flags[f"{key}.{name}" if name else key] = (
                fspath(item) if isinstance(item, PathLike) else item
            )
    return flags
