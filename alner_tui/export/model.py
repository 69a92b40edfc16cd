"""A project's model as a folder that stands alone."""

import shutil
from contextlib import suppress
from pathlib import Path

from alner_tui.errors import AlnerError
from alner_tui.export.model_card import render_card
from alner_tui.formats.plumbing.output import atomic_folder, check_folder, check_output
from alner_tui.store import Project
from alner_tui.store.models import CARD, Card, files_in
from alner_tui.workflows.phases import PhaseWatcher, unwatched
from alner_tui.workflows.predictor import model_folder
from alner_tui.workflows.train import refreshed

README = "README.md"


def export_model(
    project: Project, folder: Path, accept_stale: bool = False, watch: PhaseWatcher = unwatched
) -> Card:
    """An earlier export in the folder is replaced; anything else there is left alone."""
    check_output(folder, overwrite=True, project=project.root)
    check_folder(folder)
    _earlier_export(folder)
    card = refreshed(project, accept_stale, watch)
    card.context = project.settings().context
    with project.lock("export", wait=60):
        source = model_folder(project.root)
        card.check_files(source)
        target = folder.resolve()
        # An earlier export goes only once the new one is whole.
        draft = target.with_name(f".{target.name}.new") if _earlier_export(folder) else target
        if draft != target:
            shutil.rmtree(draft, ignore_errors=True)
        with atomic_folder(draft) as new:
            for name in files_in(source):  # Without their modes, which are for the project's team.
                (new / name).parent.mkdir(parents=True, exist_ok=True)
                with (source / name).open("rb") as own, (new / name).open("wb") as copy:
                    shutil.copyfileobj(own, copy)
            card.write(new)
            (new / README).write_text(render_card(card), "utf-8")
        if draft != target:
            shutil.rmtree(target)
            draft.rename(target)
    return card


def _earlier_export(folder: Path) -> bool:
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return False
    with suppress(AlnerError):
        if set(files_in(folder)) <= {CARD, README, *Card.read(folder).files} and (
            (folder / README).exists()
        ):
            return True
    problem = "Something other than an exported model is there."
    raise AlnerError(problem, "Name a new or empty folder.", folder)
