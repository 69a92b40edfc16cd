"""Model folders: the card that describes one, and the one that is a project's own."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import file_digest
from pathlib import Path
from tempfile import mkdtemp
from typing import Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from alner_tui.config.context import ContextSettings
from alner_tui.errors import AlnerError
from alner_tui.evaluation.records import Bar, Json, SampleReport
from alner_tui.store.project import Project
from alner_tui.store.sharing import share
from alner_tui.text.sentences import SentenceMode

CARD = "card.json"
_POINTER = "current"


class TypeScores(BaseModel):
    """`interval` is that of the lenient F1, where that is an estimate."""

    spans: int
    precision: float
    recall: float
    f1: float
    strict_f1: float
    interval: tuple[float, float] | None = None


class CardScores(BaseModel):
    """A model's scores, and what they were measured on."""

    source: Literal["test", "held-out"]
    fingerprint: str
    sentences: int
    seen_in_training: int  # Sentences whose text or group was trained on.
    unseen_f1: dict[str, float] = {}  # Lenient, on the others alone.
    types: dict[str, TypeScores | None]  # With `micro`. None: too few to say.
    sample: SampleReport | None = None  # Which text an estimate speaks for, and what it lacks.


class Splitting(BaseModel):
    """How a project's documents were cut, and the largest of its sentences."""

    mode: SentenceMode
    characters: int
    lines: int

    def mode_for(self, text: str) -> SentenceMode:
        """A model of ready-cut sentences must not be handed a whole note as one."""
        bare = text.strip()
        is_note = len(bare) > self.characters or len(bare.splitlines()) > self.lines
        return SentenceMode.AUTO if self.mode == SentenceMode.RECORD and is_note else self.mode


class Card(BaseModel):
    """It quotes no note and names no document. Fields that a later release adds are ignored."""

    trained: str
    learner: str
    options: Json  # The learner's settings.
    seed: int
    device: str
    versions: dict[str, str]
    fingerprint: str  # Of the training labels.
    inputs: dict[str, str] = {}  # Fingerprints of all else that it was made from.
    sentences: int
    spans: dict[str, int]
    lexicons: list[str]
    splitting: Splitting
    starter: dict[str, str] = {}  # Each type, with the starter model's type that it began from.
    unlearned: list[str] = []  # The types that the model has not learned yet.
    context: ContextSettings = ContextSettings()  # The project's own cues, as at the export.
    scores: CardScores | None = None
    first_pass: dict[str, Bar] = {}  # For each type that `predict --types` has one for.
    # Only a small model has it: each type's F1 against the full model, where that found any.
    agreement: dict[str, float | None] = {}
    stale: bool = False  # Exported though it was out of date.
    files: dict[str, str] = {}  # The SHA-256 of each.

    @classmethod
    def read(cls, folder: Path) -> Card:
        try:
            return cls.model_validate_json((folder / CARD).read_bytes())
        except FileNotFoundError, NotADirectoryError, ValidationError:
            remedy = _remedy(folder, "Give a folder made by `alner export model`.")
            raise AlnerError(f"There is no readable {CARD} here.", remedy, folder) from None

    def write(self, folder: Path) -> None:
        (folder / CARD).write_text(self.model_dump_json(indent=2), "utf-8")

    def check_files(self, folder: Path) -> None:
        for name, digest in self.files.items():
            if not (folder / name).is_file() or hash_file(folder / name) != digest:
                remedy = _remedy(folder, "Copy the folder again, or repeat `alner export model`.")
                raise AlnerError("This file is missing or damaged.", remedy, folder / name)


def _remedy(folder: Path, for_an_export: str) -> str:
    is_a_projects = (
        folder.parent.parent / "project.db"
    ).exists() and folder.parent.name == "models"
    return "Run `alner train`, which replaces this model." if is_a_projects else for_an_export


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def files_in(folder: Path) -> list[str]:
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


class Current(NamedTuple):
    """A project's trained model."""

    folder: Path
    flags: Json  # Those given to `alner train`. They may hold paths, so they stay in the project.


def current_model(project: Project) -> Current | None:
    pointer = project.root / "models" / _POINTER
    try:
        said = json.loads(pointer.read_bytes())
        folder, flags = pointer.parent / said["folder"], said["flags"]
    except FileNotFoundError, ValueError, KeyError, TypeError:  # It can be trained again.
        return None
    return Current(folder, flags) if folder.is_dir() else None


@contextmanager
def new_model(project: Project, flags: Json) -> Iterator[Path]:
    """A folder to fill. It becomes the project's model in one step, once it is whole."""
    models = project.folder("models")
    folder = Path(mkdtemp(prefix="trained-", dir=models))
    share(folder)
    try:
        yield folder
        for path in sorted(folder.rglob("*")):
            share(path)  # safetensors keeps its files from the owner's group.
        pointer = models / f"{_POINTER}.new"
        pointer.write_text(json.dumps({"folder": folder.name, "flags": flags}), "utf-8")
        share(pointer)
        pointer.replace(models / _POINTER)
    finally:
        kept = current_model(project)
        for other in models.glob("trained-*"):
            if not kept or other != kept.folder:
                shutil.rmtree(other, ignore_errors=True)
