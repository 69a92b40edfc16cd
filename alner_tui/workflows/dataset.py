"""Public corpora: download, check, and set up a project."""

import hashlib
import tempfile
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from typing import Any

from alner_tui.errors import AlnerError, unknown
from alner_tui.formats.plumbing.base import ReadOptions
from alner_tui.formats.plumbing.output import atomic_folder
from alner_tui.formats.reading import read_documents
from alner_tui.store import Project
from alner_tui.store.importing import ImportCounts, import_documents
from alner_tui.store.sharing import make_private
from alner_tui.text.sentences import SentenceMode

_LARGEST_FILE = 50_000_000  # Bytes.


@dataclass(frozen=True)
class Dataset:
    """A public corpus: where its files are, and the settings that suit it."""

    credit: str
    url: str  # Of the folder that holds its files.
    format: str
    files: Mapping[str, tuple[str, str]]  # For each split, a file's name and its SHA-256.
    settings: Mapping[str, Any]


DATASETS = {
    "phee": Dataset(
        credit="PHEE v2, by Sun et al. (2022, 2024), under the MIT licence",
        url="https://raw.githubusercontent.com/ZhaoyueSun/phee-with-chatgpt/"
        "a90c680b08464e731635eb2d2f2c49be6ad5e3e5/data/datasets/phee2/source",
        format="phee",
        files={
            "train": (
                "train.json",
                "381210851bfc8ac7e34eeba1e134bb4b9be595f29806eb687c42b7623f536ace",
            ),
            "test": (
                "dev.json",
                "3fef1a8efe87bf144c6eca2ede1e5ade5c6d77444477924483d22f955385375f",
            ),
        },
        settings={
            "rare": ["Dosage", "Duration", "Frequency", "Route"],
            "initial": "3000t",
            "batch": ["1500t"],
            "rounds": 4,
        },
    )
}


def dataset_named(name: str) -> Dataset:
    if name.lower() not in DATASETS:
        raise unknown("data set", name, DATASETS)
    return DATASETS[name.lower()]


def set_up(dataset: Dataset, folder: Path, origin: str | None = None) -> dict[str, ImportCounts]:
    """Make a project in a new folder, or leave nothing. `origin` is a mirror or a local folder."""
    added = {}
    with atomic_folder(folder) as draft, tempfile.TemporaryDirectory() as downloads:
        for name, checksum in dataset.files.values():
            Path(downloads, name).write_bytes(_fetch(origin or dataset.url, name, checksum))
        project = Project.create(draft, settings=dataset.settings)
        try:
            for split, (name, _) in dataset.files.items():
                documents = read_documents([Path(downloads, name)], ReadOptions(dataset.format))
                added[split] = import_documents(project, documents, split, SentenceMode.RECORD)
        finally:
            project.db.close()  # Windows cannot move an open file.
    make_private(folder, is_new=True)
    return added


def _fetch(origin: str, name: str, checksum: str) -> bytes:
    is_remote = origin.startswith(("http://", "https://"))
    where = f"{origin.rstrip('/')}/{name}" if is_remote else str(Path(origin, name))
    try:
        with (
            urllib.request.urlopen(where, timeout=30)
            if is_remote
            else Path(where).open("rb") as file
        ):
            content: bytes = file.read(_LARGEST_FILE)
    except (OSError, HTTPException, ValueError) as error:
        reason = getattr(error, "reason", None) or getattr(error, "strerror", None) or error
        remedy = "With no internet here, fetch the files elsewhere and give --from FOLDER."
        raise AlnerError(f"This could not be read: {reason}.", remedy, where) from None
    if hashlib.sha256(content).hexdigest() != checksum:
        problem = "This is not the published file: its SHA-256 differs."
        raise AlnerError(
            problem, "Try again, or fetch it another way and give --from FOLDER.", where
        )
    return content
