"""Whether a project's model is still the one that `alner train` would make."""

from pathlib import Path

from alner_tui.config import Settings
from alner_tui.store import Project
from alner_tui.store.checking import has_sound_model
from alner_tui.store.lexicons import project_lexicon, stored_lexicons
from alner_tui.store.models import Card, current_model, files_in
from alner_tui.store.removal import REMOVALS
from alner_tui.store.training import TrainingData
from alner_tui.workflows.provenance import data_fingerprint, short_hash

DAMAGED = "its files were damaged"

_SHARED_SETTINGS = {"learner", "starter", "starter_types", "examples"}
_CHANGES = {
    "removals": "notes were removed",
    "settings": "the learner's settings changed",
    "types": "the types changed",
    "lexicons": "the lexicons changed",
    "files": "the files that it began from changed",
}


def model_inputs(project: Project, settings: Settings) -> dict[str, str]:
    """Fingerprints of what a model is made from, other than its labels."""
    options = getattr(settings, settings.learner).model_dump(mode="json")
    options |= settings.model_dump(mode="json", include=_SHARED_SETTINGS)
    named = (key for key in options if key.endswith(("encoder", "vectors", "starter")))
    paths = {k: Path(options[k]).expanduser() for k in named if isinstance(options[k], str)}
    # A path may be spelled in several ways, so only what lies there counts.
    options |= {key: path.resolve().name for key, path in paths.items()}
    names = project.types().names
    return {
        "removals": project.fact(REMOVALS),
        "settings": short_hash(options, settings.seeds[0]),
        "lexicons": project_lexicon(project, settings).only(names).digest()[:12],
        "types": short_hash(sorted(names)),
        "files": short_hash([_stamps(path) for path in paths.values() if path.exists()]),
    }


def _stamps(path: Path) -> list[tuple[str, int, int]]:
    """Sizes and times, as hashing an encoder would take seconds at each `predict`."""
    files = [path / name for name in files_in(path)] if path.is_dir() else [path]
    return [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]


def what_changed(project: Project) -> str:
    """Why the project's model is out of date, as a clause; empty if it is not, or is absent."""
    if (model := current_model(project)) is None:
        return ""
    if not has_sound_model(project):
        return DAMAGED
    card, settings = Card.read(model.folder), project.settings(model.flags)
    now = model_inputs(project, settings)
    before = card.inputs or _inputs_of_old_card(project, card, settings, now)
    if now["files"] == short_hash([]):  # The model holds its own encoder, and needs no other.
        now["files"] = before["files"]
    for name, change in _CHANGES.items():
        if before.get(name, now[name]) != now[name]:
            return change
    data = TrainingData(project)
    is_same = card.fingerprint == data_fingerprint([[*data.examples(), *data.verdicts()]])
    return "" if is_same else "the labels changed"


def _inputs_of_old_card(
    project: Project, card: Card, settings: Settings, now: dict[str, str]
) -> dict[str, str]:
    """A card of release 0.1.0 names only its learner and lexicons."""
    lexicons = [stored.name for stored in stored_lexicons(project)]
    differs = {"settings": card.learner != settings.learner, "lexicons": card.lexicons != lexicons}
    return now | {"removals": ""} | {name: "" for name in differs if differs[name]}
