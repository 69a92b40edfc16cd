"""Public corpora: download, check, and set up a project."""

import hashlib
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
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
from alner_tui.workflows.dataset import e3c, fetching


@dataclass(frozen=True)
class Dataset:
    """A public corpus: where its files are, and the settings that suit it."""

    credit: str
    url: str
    gather: Callable[[str, Sequence[str]], Mapping[str, bytes]]  # From a source, the named files.
    format: str
    sentences: SentenceMode
    files: Mapping[str, tuple[str, str]]  # For each split, a file's name and its SHA-256.
    settings: Mapping[str, Any]


DATASETS = {
    "phee": Dataset(
        credit="PHEE v2, by Sun et al. (2022, 2024), under the MIT licence",
        url="https://raw.githubusercontent.com/ZhaoyueSun/phee-with-chatgpt/"
        "a90c680b08464e731635eb2d2f2c49be6ad5e3e5/data/datasets/phee2/source",
        gather=fetching.read_files,
        format="phee",
        sentences=SentenceMode.RECORD,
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
    ),
    "cases": Dataset(
        credit="2,300 CC BY case reports from E3C, by Magnini et al. (2020). The collection is"
        " CC BY-NC. Its adverse events are model-labelled, and no clinician has checked them",
        url="https://codeload.github.com/hltfbk/E3C-Corpus/tar.gz/"
        "8196181eacd5d65828d324dcc63970c503aff5e9",
        gather=e3c.build_files,
        format="jsonl",
        sentences=SentenceMode.AUTO,
        files={
            "train": (
                "pool.jsonl",
                "19e948846b860cdd6a7613b05c52a170043e701ef6072d3e709ba3e586c4773b",
            ),
            "test": (
                "test.jsonl",
                "fa9e2ddbc0a4f3a2924926d6fad724a708a5441793c607e9b8f08d16b63428c8",
            ),
        },
        settings={"rare": ["ADE"], "initial": "0", "batch": ["2500t"], "rounds": 4},
    ),
}


def dataset_named(name: str) -> Dataset:
    if name.lower() not in DATASETS:
        raise unknown("data set", name, DATASETS)
    return DATASETS[name.lower()]


def set_up(dataset: Dataset, folder: Path, origin: str | None = None) -> dict[str, ImportCounts]:
    """Make a project in a new folder, or leave nothing. `origin` is a mirror or a local copy."""
    added = {}
    with atomic_folder(folder) as draft, tempfile.TemporaryDirectory() as downloads:
        for name, content in _checked_files(dataset, origin or dataset.url).items():
            Path(downloads, name).write_bytes(content)
        project = Project.create(draft, settings=dataset.settings)
        try:
            for split, (name, _) in dataset.files.items():
                documents = read_documents([Path(downloads, name)], ReadOptions(dataset.format))
                added[split] = import_documents(project, documents, split, dataset.sentences)
        finally:
            project.db.close()  # Windows cannot move an open file.
    make_private(folder, is_new=True)
    return added


def _checked_files(dataset: Dataset, origin: str) -> Mapping[str, bytes]:
    checksums = dict(dataset.files.values())
    contents = dataset.gather(origin, list(checksums))
    for name, content in contents.items():
        if hashlib.sha256(content).hexdigest() != checksums[name]:
            problem = f"This is not the published corpus: the SHA-256 of {name} differs."
            remedy = "Try again, or fetch it another way and give --from FOLDER."
            raise AlnerError(problem, remedy, origin)
    return contents
