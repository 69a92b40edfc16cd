"""The project's lexicons.

Each is one file in `lexicons/`: a line of JSON that describes it, then one for each type's terms.
Types go by id, so terms follow a rename or a merge. The index is a cache.
"""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from uuid import uuid4
from zipfile import BadZipFile

from alner_tui import __version__
from alner_tui.config import Settings
from alner_tui.errors import AlnerError, unknown
from alner_tui.formats.plumbing.output import atomic_file
from alner_tui.lexicon import Lexicon, starter_lexicon
from alner_tui.lexicon.index import TermIndex
from alner_tui.store.database import transaction
from alner_tui.store.labels import has_labels
from alner_tui.store.project import Project
from alner_tui.store.types import add_type

_FORMAT = 1


@dataclass(frozen=True)
class Stored:
    """A lexicon that was added to a project."""

    path: Path
    origin: str  # The file, and the options that chose from it.
    digest: str
    counts: dict[str, int]  # By type id.

    @property
    def name(self) -> str:
        return self.path.stem


def stored_lexicons(project: Project) -> list[Stored]:
    found = []
    for path in sorted((project.root / "lexicons").glob("[!.]*.jsonl")):
        try:
            with path.open("rb") as file:
                head = json.loads(file.readline())
            if head["format"] > _FORMAT:
                raise AlnerError("A later release added this lexicon.", "Upgrade alner.", path)
            found.append(Stored(path, head["origin"], head["digest"], head["counts"]))
        except (ValueError, KeyError, TypeError):
            raise _damaged(path) from None
    return found


def _damaged(path: Path) -> AlnerError:
    return AlnerError("This lexicon is damaged.", "Delete this file, and add it again.", path)


def project_lexicon(project: Project, settings: Settings) -> Lexicon:
    types = project.types()
    lexicon = Lexicon()
    if settings.starter_lexicons:
        for name, index in starter_lexicon([*types.names, *types.former]).indexes.items():
            lexicon |= Lexicon({types.current(name): index})
    for stored in stored_lexicons(project):
        for type_id, index in _indexed(project, stored).indexes.items():
            lexicon |= Lexicon({types.name_of(int(type_id)): index})
    return lexicon


def _cache(project: Project, stored: Stored) -> Path:
    return project.folder("cache") / f"lexicon-{stored.digest}-{__version__}.npz"


def _indexed(project: Project, stored: Stored) -> Lexicon:
    """With type ids for labels."""
    path = _cache(project, stored)
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile):
        return Lexicon.load(path)
    try:
        with stored.path.open("rb") as file:
            rows = [json.loads(line) for line in file][1:]
        terms = {row["type"]: row["terms"] for row in rows}
        lexicon = Lexicon({type_id: TermIndex.build(terms[type_id]) for type_id in stored.counts})
    except (ValueError, KeyError, TypeError):
        raise _damaged(stored.path) from None
    lexicon.save(draft := path.with_suffix(f".{uuid4().hex}"))
    draft.replace(path)
    return lexicon


def add_lexicon(
    project: Project, name: str, origin: str, terms: Mapping[str, Sequence[str]]
) -> tuple[Stored, bool]:
    """Also says whether it replaced one of the same origin, or with the same terms."""
    with project.lock("lexicon change"):
        by_id = _by_type_id(project, terms)
        rows = [json.dumps({"type": type_id, "terms": own}) for type_id, own in by_id.items()]
        digest = sha256("".join(rows).encode()).hexdigest()[:16]
        counts = {type_id: len(own) for type_id, own in by_id.items()}
        others = stored_lexicons(project)
        old = next((s for s in others if s.origin == origin or s.digest == digest), None)
        path = old.path if old else project.folder("lexicons") / f"{_free(name, others)}.jsonl"
        head = {"format": _FORMAT, "origin": origin, "digest": digest, "counts": counts}
        with atomic_file(path) as file:
            file.writelines(f"{line}\n" for line in (json.dumps(head), *rows))
        if old and old.digest != digest:
            _cache(project, old).unlink(missing_ok=True)
        stored = Stored(path, origin, digest, counts)
        _indexed(project, stored)
    return stored, old is not None


def _by_type_id(project: Project, terms: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """A project that has neither declared types nor labels yet takes on the lexicon's types."""
    with transaction(project.db):
        if not has_labels(project.db) and not project.fact("declared_types"):
            for label in [label for label in terms if label not in project.types()]:
                add_type(project.db, label)
        types, by_id = project.types(), dict[str, list[str]]()
        for label, own in terms.items():
            by_id.setdefault(str(types.id_of(label)), []).extend(own)
    return by_id


def _free(name: str, others: Sequence[Stored]) -> str:
    name = re.sub(r"[^\w-]+", "-", name).strip("-")[:60] or "lexicon"
    taken = {other.name.casefold() for other in others}
    choices = (f"{name}-{n}" if n > 1 else name for n in range(1, len(taken) + 2))
    return next(choice for choice in choices if choice.casefold() not in taken)


def remove_lexicon(project: Project, name: str) -> None:
    with project.lock("lexicon change"):
        stored = {each.name: each for each in stored_lexicons(project)}
        if name not in stored:
            raise unknown("lexicon", name, stored)
        stored[name].path.unlink()
        _cache(project, stored[name]).unlink(missing_ok=True)
