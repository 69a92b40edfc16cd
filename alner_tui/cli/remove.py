"""`alner remove`."""

import sys
from typing import Annotated

from alner_tui.analysis.phrases import counted
from alner_tui.cli.messages import Yes, confirm
from alner_tui.cli.options import HERE, ProjectFolder
from alner_tui.cli.reading import flag
from alner_tui.errors import AlnerError


def remove(
    project: ProjectFolder = HERE,
    patient: Annotated[str | None, flag("ID", "Erase every note of this patient.")] = None,
    note: Annotated[str | None, flag("ID", "Erase this note.")] = None,
    yes: Yes = False,
) -> None:
    """Erase a patient or a note from the project.

    Its text and labels go from every file of the project. This cannot be undone.
    """
    from alner_tui.store import Project, removal
    from alner_tui.store.models import current_model

    if (patient is None) == (note is None):
        raise AlnerError("Say what to remove.", "Give either --patient ID or --note ID.")
    target, name, is_patient = Project(project), patient or note or "", patient is not None
    plan = removal.plan_removal(target, name, is_patient)
    what = (
        f"every version of {counted(plan.notes, 'note')}, with"
        f" {counted(plan.sentences, 'sentence')} and {counted(plan.answers, 'answer')} by people"
    )
    if not yes:
        confirm(f"This will erase {what}, and the project's exported results. It cannot be undone.")
    others = removal.remove(target, name, is_patient)
    print(f"Erased {what}. Later imports will leave them out.")
    if current_model(target):
        print("The model is stale, as it may have learned from them. `alner train` replaces it.")
    print("Earlier backups, exports and exported models are unchanged, and may hold them.")
    for path in others:
        print(f"Note: {path} is yours to delete; it may still hold the text.", file=sys.stderr)
