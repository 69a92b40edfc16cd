"""A project's model as a folder that stands alone."""

import shutil
from contextlib import suppress
from pathlib import Path

from alner_tui.errors import AlnerError
from alner_tui.export.model_card import render_card
from alner_tui.formats.plumbing.output import atomic_folder, check_folder, check_output
from alner_tui.learners import load_model
from alner_tui.store import Project
from alner_tui.store.models import CARD, Card, files_in, hash_file
from alner_tui.workflows.distil import add_first_pass, write_small_model
from alner_tui.workflows.phases import PhaseWatcher, unwatched
from alner_tui.workflows.predictor import model_folder
from alner_tui.workflows.train import refreshed

README = "README.md"


def export_model(
    project: Project,
    folder: Path,
    accept_stale: bool = False,
    watch: PhaseWatcher = unwatched,
    fast: bool = False,
) -> Card:
    """An earlier export in the folder is replaced; anything else there is left alone.

    With `fast`, a small model that imitates the project's is written in its place.
    """
    check_output(folder, overwrite=True, project=project.root)
    check_folder(folder)
    _earlier_export(folder)
    card = refreshed(project, accept_stale, watch)
    card.context = project.settings().context
    target = folder.resolve()
    # An earlier export goes only once the new one is whole.
    draft = target.with_name(f".{target.name}.new") if _earlier_export(folder) else target
    if draft != target:
        shutil.rmtree(draft, ignore_errors=True)
    with atomic_folder(draft) as new:
        with project.lock("export", wait=60):
            source = model_folder(project.root)
            card.check_files(source)
            if fast:
                model = load_model(source.resolve())
            else:
                _copy(source, new)
        if fast:
            write_small_model(project, card, model, new, watch)
        else:
            add_first_pass(project, card, new, watch)
        card.files = {name: hash_file(new / name) for name in files_in(new)}
        card.write(new)
        (new / README).write_text(render_card(card), "utf-8")
    if draft != target:
        shutil.rmtree(target)
        draft.rename(target)
    return card


def _copy(source: Path, folder: Path) -> None:
    """Without the files' modes, which are for the project's team."""
    for name in set(files_in(source)) - {CARD}:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, folder / name)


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
