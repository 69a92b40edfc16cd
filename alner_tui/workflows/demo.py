"""The demo's project: the sample notes, and the default strategy against random."""

from importlib.resources import as_file, files
from pathlib import Path

from alner_tui.config import Settings
from alner_tui.errors import AlnerError
from alner_tui.store import Project
from alner_tui.store.documents import count_documents

# Written before anything else, so that a demo which was cut short is still known for one.
_MARKER = "DEMO.txt"
_SAMPLE_SIZE = "sample_documents"
NOTICE = "The demo's notes are synthetic and model-labelled; its scores say nothing of real notes."


def prepare_demo(folder: Path) -> Project:
    """Make the project, or finish making it. A folder that holds anything else is left alone."""
    if not (folder / _MARKER).is_file() or (folder / _MARKER).read_bytes() != NOTICE.encode():
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            remedy = "Name a new or empty folder: `alner demo DIR`."
            raise AlnerError("This exists, and is not a demo.", remedy, folder)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _MARKER).write_bytes(NOTICE.encode())
    if not (folder / "project.db").exists():
        settings = {
            "strategy": [*Settings().strategy, "random"],
            "rare": ["ADE", "Duration", "Reason"],
            "initial": "0",
            "batch": ["1000t"],
            "rounds": 3,
        }
        Project.create(folder, settings=settings)
    project = Project(folder)
    if not project.fact(_SAMPLE_SIZE):
        _import_sample(project)
    return project


def is_synthetic(project: Project) -> bool:
    """Whether it holds the sample notes and no others."""
    size = project.fact(_SAMPLE_SIZE)
    return bool(size) and int(size) == count_documents(project).documents


def _import_sample(project: Project) -> None:
    from alner_tui.formats.plumbing.base import ReadOptions
    from alner_tui.formats.reading import read_documents
    from alner_tui.store.importing import import_documents

    for split in ("train", "test"):
        with as_file(files("alner_sample_data") / split) as notes:
            import_documents(project, read_documents([notes], ReadOptions()), split)
    project.set_fact(_SAMPLE_SIZE, str(count_documents(project).documents))
