"""Runs, their rounds and their selections."""

import json
import shutil
import sqlite3
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, field, replace
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from alner_tui.config.settings import CostSettings
from alner_tui.evaluation.cost import Cost
from alner_tui.evaluation.records import Diagnostics, Hint, Json, Round, SampleReport, Selection
from alner_tui.evaluation.scores import Counts, F1Estimate
from alner_tui.store.database import transaction
from alner_tui.store.project import Project
from alner_tui.text.spans import Span, decode_span, encode_span

Status = Literal["queued", "running", "finished", "stopped", "failed"]
ACTIVE = ("queued", "running")
_SPAN_FIELDS = ("predicted", "terms", "mwom")
_REPORT = TypeAdapter[SampleReport | None](SampleReport | None)


@dataclass(frozen=True)
class Run:
    """One strategy and seed at work, or a project's labelling, and how far it has come."""

    id: str
    experiment: str  # Shared by runs that differ only in strategy and seed.
    kind: Literal["simulation", "labelling"]
    learner: str
    strategy: str
    seed: int
    planned_rounds: int  # After round 0.
    rare: tuple[str, ...]  # The types behind the `rare` score.
    pool: Cost  # Of labelling everything.
    settings: Json
    provenance: dict[str, str]  # Fingerprints of data, lexicons and code; device; versions.
    created: float = field(default_factory=time.time)
    target: float | None = None  # The strict micro-F1 at which it stops.
    status: Status = "queued"
    error: str = ""
    round: int = 0  # In progress, like the next two.
    phase: str = ""
    progress: float = 0.0
    stop_asked: bool = False


class RunStore:
    """Reading and writing `runs.db`."""

    def __init__(self, project: Project) -> None:
        self.project, self.db = project, project.runs_db

    def runs(self) -> list[Run]:
        """Oldest first. One whose engine was killed reads as stopped."""
        rows = self.db.execute("SELECT * FROM runs ORDER BY rowid").fetchall()
        is_dead = any(row["status"] in ACTIVE for row in rows) and not self.project.is_locked(
            "engine"
        )
        return [self._credited(_parse_run(row, is_dead)) for row in rows]

    def _credited(self, run: Run) -> Run:
        """People may change strategy or learner between sittings, so the run is named for all."""
        if run.kind != "labelling":
            return run
        query = "SELECT strategy, learner FROM rounds WHERE run = ? ORDER BY round"
        played = self.db.execute(query, (run.id,)).fetchall() or [(run.strategy, run.learner)]
        strategy, learner = (
            " then ".join(dict.fromkeys(names)) for names in zip(*played, strict=True)
        )
        return replace(run, strategy=strategy, learner=learner)

    def run(self, run: str) -> Run:
        return _parse_run(self.db.execute("SELECT * FROM runs WHERE id = ?", (run,)).fetchone())

    def find(self, run: str) -> Run | None:
        rows = self.db.execute("SELECT * FROM runs WHERE id = ?", (run,)).fetchall()
        return next(map(_parse_run, rows), None)

    def enqueue(self, runs: Sequence[Run]) -> None:
        """Add the new ones, and queue the unfinished again. Only the engine calls this."""
        with transaction(self.db):
            self.stop_active()
            for run in runs:
                row = _stored(vars(run))
                self.db.execute(
                    f"INSERT INTO runs {_columns(row)}"
                    " ON CONFLICT (id) DO UPDATE SET status = 'queued', error = '', stop_asked = 0"
                    " WHERE status != 'finished'",
                    list(row.values()),
                )

    def stop_active(self) -> None:
        self.db.execute("UPDATE runs SET status = 'stopped' WHERE status IN (?, ?)", ACTIVE)

    def update(self, run: str, **columns: object) -> None:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        values = _stored(columns).values()
        self.db.execute(f"UPDATE runs SET {assignments} WHERE id = ?", (*values, run))

    def delete(self, run: str) -> None:
        self.db.execute("DELETE FROM runs WHERE id = ?", (run,))
        shutil.rmtree(self.checkpoints(run), ignore_errors=True)

    def checkpoints(self, run: str) -> Path:
        return self.project.folder("checkpoints") / run

    def add_round(self, run: str, result: Round) -> None:
        """Only the latest round's memory is of use, so the earlier ones' goes."""
        counts = {
            level: {label: astuple(count) for label, count in by_type.items()}
            for level, by_type in result.counts.items()
        }
        values = {
            "cost": astuple(result.cost),
            "counts": counts,
            "diagnostics": asdict(result.diagnostics),
            "sample": result.sample and asdict(result.sample),
            "rates": result.rates and result.rates.model_dump(),
            **{name: getattr(result, name) for name in ("timings", "estimates", "hints", "memory")},
        }
        row = {"run": run, "round": result.number}
        row |= {"strategy": result.strategy, "learner": result.learner}
        row |= {name: json.dumps(value) for name, value in values.items()}
        with transaction(self.db):
            self.db.execute("UPDATE rounds SET memory = '{}' WHERE run = ?", (run,))
            self.db.execute(f"REPLACE INTO rounds {_columns(row)}", list(row.values()))

    def rounds(self, run: str) -> list[Round]:
        query = "SELECT * FROM rounds WHERE run = ? ORDER BY round"
        return [_parse_round(row) for row in self.db.execute(query, (run,)).fetchall()]

    def last_round(self, run: str) -> Round | None:
        query = "SELECT * FROM rounds WHERE run = ? ORDER BY round DESC LIMIT 1"
        return next(map(_parse_round, self.db.execute(query, (run,)).fetchall()), None)

    def stamps(self) -> dict[str, tuple[int, int]]:
        """For each run with a round, what changes when one is stored: a reader reloads those."""
        query = "SELECT run, count(*), max(rowid) FROM rounds GROUP BY run"
        return {run: (count, last) for run, count, last in self.db.execute(query).fetchall()}

    def selections_stamp(self) -> int:
        """Changes when any run stores a new batch."""
        return int(self.db.execute("SELECT max(rowid) FROM selections").fetchone()[0] or 0)

    def add_selections(self, run: str, number: int, selections: Sequence[Selection]) -> None:
        """`number` is the round that first trains on them."""
        with transaction(self.db):
            self.db.execute("DELETE FROM selections WHERE run = ? AND round = ?", (run, number))
            for rank, selection in enumerate(selections):
                detail = dict(vars(selection))
                detail |= {name: list(map(encode_span, detail[name])) for name in _SPAN_FIELDS}
                columns = [detail.pop(name) for name in ("sentence", "score", "reason")]
                self.db.execute(
                    "INSERT INTO selections VALUES (?, ?, ?, ?, ?, ?, ?)",
                    (run, number, rank, *columns, json.dumps(detail)),
                )

    def selected_sentences(self, run: str) -> dict[int, list[int]]:
        """The ids alone, by round."""
        by_round: dict[int, list[int]] = {}
        query = "SELECT round, sentence FROM selections WHERE run = ? ORDER BY round, rank"
        for number, sentence in self.db.execute(query, (run,)).fetchall():
            by_round.setdefault(number, []).append(sentence)
        return by_round

    def selections(self, run: str, only_round: int | None = None) -> dict[int, list[Selection]]:
        """By round, best first. Round 0 is the initial set."""
        by_round: dict[int, list[Selection]] = {}
        query = (
            "SELECT * FROM selections WHERE run = ? AND round = coalesce(?, round)"
            " ORDER BY round, rank"
        )
        for row in self.db.execute(query, (run, only_round)).fetchall():
            detail = json.loads(row["detail"])
            detail |= {name: tuple(map(decode_span, detail[name])) for name in _SPAN_FIELDS}
            detail["uncertainty"] = tuple(detail["uncertainty"])
            selection = Selection(row["sentence"], row["score"], row["reason"], **detail)
            by_round.setdefault(row["round"], []).append(selection)
        return by_round

    def feature_names(self, runs: Iterable[str]) -> list[str]:
        """Every feature that the selections of these runs have a value for."""
        query = (
            "SELECT DISTINCT feature.key FROM selections, json_each(detail, '$.features')"
            " AS feature WHERE run = ?"
        )
        rows = (row for run in runs for row in self.db.execute(query, (run,)).fetchall())
        return list(dict.fromkeys(name for (name,) in rows))

    def set_predictions(self, run: str, spans: Mapping[int, Sequence[Span]]) -> None:
        dumped = json.dumps(
            {sentence: list(map(encode_span, own)) for sentence, own in spans.items()}
        )
        self.db.execute("REPLACE INTO predictions VALUES (?, ?)", (run, dumped))

    def predictions(self, run: str) -> dict[int, tuple[Span, ...]]:
        """The latest model's spans on each test sentence."""
        row = self.db.execute("SELECT spans FROM predictions WHERE run = ?", (run,)).fetchone()
        dumped = json.loads(row[0]) if row else {}
        return {int(sentence): tuple(map(decode_span, own)) for sentence, own in dumped.items()}


def _stored(fields: Mapping[str, object]) -> dict[str, object]:
    """Some of a run's fields, as its columns hold them."""
    plain = {k: astuple(value) if isinstance(value, Cost) else value for k, value in fields.items()}
    return {k: json.dumps(v) if isinstance(v, tuple | dict) else v for k, v in plain.items()}


def _columns(row: Mapping[str, object]) -> str:
    return f"({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"


def _parse_run(row: sqlite3.Row, engine_is_dead: bool = False) -> Run:
    values = dict(row)
    values |= {name: json.loads(row[name]) for name in ("settings", "provenance")}
    values |= {"rare": tuple(json.loads(row["rare"])), "pool": Cost(*json.loads(row["pool"]))}
    if engine_is_dead and row["status"] in ACTIVE:
        values["status"] = "stopped"
    return Run(**values)


def _parse_round(row: sqlite3.Row) -> Round:
    counts = {
        match: {label: Counts(*count) for label, count in by_type.items()}
        for match, by_type in json.loads(row["counts"]).items()
    }
    rates, estimates = json.loads(row["rates"]), json.loads(row["estimates"])
    return Round(
        number=row["round"],
        strategy=row["strategy"],
        learner=row["learner"],
        cost=Cost(*json.loads(row["cost"])),
        counts=counts,
        timings=json.loads(row["timings"]),
        diagnostics=Diagnostics(**json.loads(row["diagnostics"])),
        estimates={label: value and F1Estimate(*value) for label, value in estimates.items()},
        sample=_REPORT.validate_json(row["sample"]),
        hints={label: Hint(hint) for label, hint in json.loads(row["hints"]).items()},
        rates=rates and CostSettings(**rates),
        memory=json.loads(row["memory"]),
    )
