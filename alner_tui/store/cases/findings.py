"""Findings, and the files in which the search leaves them. All of these can be made again."""

import json
import shutil
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from alner_tui.formats.plumbing.output import atomic_file
from alner_tui.store.cases.notes import NoteState
from alner_tui.store.project import Project
from alner_tui.store.sharing import share
from alner_tui.text.context import Cues
from alner_tui.text.view import readable

RULING_OUT = ("negated", "hypothetical", "family", "allergy")


@dataclass(frozen=True, slots=True)
class Finding:
    """Words of one sentence that may name an event. Offsets count from the sentence's start."""

    sentence: int
    start: int
    end: int
    text: str = field(repr=False)  # The sentence's, masked.
    patient: str = field(repr=False)
    imported: float  # When the patient's notes first held the sentence.
    chance: float  # By the model alone.
    drugs: tuple[str, ...] = field(default=(), repr=False)  # Likeliest first.
    cues: Cues = field(default_factory=dict, repr=False, hash=False)

    @property
    def words(self) -> str:
        return " ".join(readable(self.text[self.start : self.end]).split())

    @property
    def is_ruled_out(self) -> bool:
        return any(name in self.cues for name in RULING_OUT)

    def encode(self) -> list[Any]:
        return [getattr(self, name) for name in self.__slots__]

    @classmethod
    def decode(cls, values: list[Any]) -> Finding:
        sentence, start, end, text, patient, imported, chance, drugs, cues = values
        return cls(sentence, start, end, text, patient, imported, chance, tuple(drugs), cues)


class ScoredNote(NamedTuple):
    """A note's findings, with the model and the state of the note that gave them."""

    model: str
    state: NoteState
    findings: list[Finding]


class FindingsCache:
    """The folder of one type. Each file is written whole, so a reader needs no lock."""

    def __init__(self, project: Project, label: str) -> None:
        project.folder("cache")
        self.folder = project.folder(f"cache/cases-{project.types().id_of(label)}")

    def write(self, name: str, content: object) -> None:
        with atomic_file(path := self.folder / f"{name}.json") as file:
            file.write(json.dumps(content))
        share(path)

    def read(self, name: str) -> Any:
        """None if it is absent or damaged."""
        try:
            return json.loads((self.folder / f"{name}.json").read_bytes())
        except FileNotFoundError, ValueError:
            return None

    def written(self, name: str) -> int:
        """A number that changes whenever the file does."""
        path = self.folder / f"{name}.json"
        return path.stat().st_mtime_ns if path.exists() else 0

    def add_notes(self, notes: Mapping[int, ScoredNote]) -> None:
        rows = [
            [number, model, state, [finding.encode() for finding in findings]]
            for number, (model, state, findings) in notes.items()
        ]
        self.write(f"notes-{time.time_ns()}", rows)

    def notes(self) -> Iterator[tuple[int, ScoredNote]]:
        """Oldest first."""
        for path in self._note_files():
            for number, model, state, findings in self.read(path.stem) or ():
                decoded = list(map(Finding.decode, findings))
                yield number, ScoredNote(model, NoteState(*state), decoded)

    def replace_notes(self, notes: Mapping[int, ScoredNote]) -> None:
        outdated = self._note_files()
        self.add_notes(notes)
        for path in outdated:
            path.unlink(missing_ok=True)

    def model_folder(self, name: str) -> Path:
        return self.folder / f"model-{name}"

    def drop_models(self, but: Path) -> None:
        for folder in set(self.folder.glob("model-*")) - {but}:
            shutil.rmtree(folder, ignore_errors=True)

    def _note_files(self) -> list[Path]:
        return sorted(self.folder.glob("notes-*.json"))
