"""The project's lexicons.

Each is one file in `lexicons/`: a line of JSON that describes it, then one for each type's terms
and their concepts. Types go by id, so terms follow a rename or a merge. The indexes are a cache.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any
from uuid import uuid4
from zipfile import BadZipFile

from alner_tui import __version__
from alner_tui.config import Settings
from alner_tui.errors import AlnerError, unknown
from alner_tui.formats.plumbing.output import atomic_file
from alner_tui.lexicon import Lexicon, starter_lexicon
from alner_tui.lexicon.concepts import Concept, Concepts, ConceptTable, Terms
from alner_tui.lexicon.index import TermIndex
from alner_tui.lexicon.lexicon import starter_tables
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
        except ValueError, KeyError, TypeError:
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
        for type_id, index in _indexed(project, stored, Lexicon, _lexicon).indexes.items():
            lexicon |= Lexicon({types.name_of(int(type_id)): index})
    return lexicon


def project_concepts(project: Project, settings: Settings) -> Concepts:
    """Those of the added lexicons, then the starter's, which knows drugs in any project."""
    types = project.types()
    tables = [
        (types.name_of(int(type_id)), table)
        for stored in stored_lexicons(project)
        for type_id, table in _indexed(project, stored, Concepts, _concepts).tables
    ]
    if settings.starter_lexicons:
        starters = starter_tables([*types.names, *types.former])
        tables += ((types.current(name), table) for name, table in starters)
        tables += starter_tables([] if "Drug" in types.names else ["Drug"])
    return Concepts(tables)


def _row(type_id: str, terms: Terms) -> dict[str, Any]:
    numbers = {concept: n for n, concept in enumerate(dict.fromkeys(terms.values()))}
    row: dict[str, Any] = {"type": type_id, "terms": list(terms)}
    if any(numbers):
        row |= {"concepts": list(numbers), "concept_of": [numbers[c] for c in terms.values()]}
    return row


def _lexicon(rows: Sequence[Mapping[str, Any]]) -> Lexicon:
    return Lexicon({row["type"]: TermIndex.build(row["terms"]) for row in rows})


def _concepts(rows: Sequence[Mapping[str, Any]]) -> Concepts:
    tables = []
    for row in (row for row in rows if "concepts" in row):
        concepts = [pair and Concept(*pair) for pair in row["concepts"]]
        terms = zip(row["terms"], map(concepts.__getitem__, row["concept_of"]), strict=True)
        tables.append((row["type"], ConceptTable.build(dict(terms))))
    return Concepts(tables)


def _indexed[Index: (Lexicon, Concepts)](
    project: Project,
    stored: Stored,
    kind: type[Index],
    build: Callable[[Sequence[Mapping[str, Any]]], Index],
) -> Index:
    """With type ids for labels."""
    path = project.folder("cache") / f"lexicon-{stored.digest}-{kind.__name__}-{__version__}.npz"
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile):
        return kind.load(path)
    try:
        with stored.path.open("rb") as file:
            rows = {row["type"]: row for row in [json.loads(line) for line in file][1:]}
        index = build([rows[type_id] for type_id in stored.counts])
    except ValueError, LookupError, TypeError:
        raise _damaged(stored.path) from None
    index.save(draft := path.with_suffix(f".{uuid4().hex}"))
    draft.replace(path)
    return index


def _forget(project: Project, stored: Stored) -> None:
    for path in project.folder("cache").glob(f"lexicon-{stored.digest}-*"):
        path.unlink(missing_ok=True)


def add_lexicon(
    project: Project, name: str, origin: str, terms: Mapping[str, Terms]
) -> tuple[Stored, bool]:
    """Also says whether it replaced one of the same origin, or with the same terms."""
    with project.lock("lexicon change"):
        by_id = _by_type_id(project, terms)
        rows = [json.dumps(_row(type_id, own)) for type_id, own in by_id.items()]
        digest = sha256("".join(rows).encode()).hexdigest()[:16]
        counts = {type_id: len(own) for type_id, own in by_id.items()}
        others = stored_lexicons(project)
        old = next((s for s in others if s.origin == origin or s.digest == digest), None)
        path = old.path if old else project.folder("lexicons") / f"{_free(name, others)}.jsonl"
        head = {"format": _FORMAT, "origin": origin, "digest": digest, "counts": counts}
        with atomic_file(path) as file:
            file.writelines(f"{line}\n" for line in (json.dumps(head), *rows))
        if old and old.digest != digest:
            _forget(project, old)
        stored = Stored(path, origin, digest, counts)
        _indexed(project, stored, Lexicon, _lexicon)
        _indexed(project, stored, Concepts, _concepts)
    return stored, old is not None


def _by_type_id(project: Project, terms: Mapping[str, Terms]) -> dict[str, Terms]:
    """A project that has neither declared types nor labels yet takes on the lexicon's types."""
    with transaction(project.db):
        if not has_labels(project.db) and not project.fact("declared_types"):
            for label in [label for label in terms if label not in project.types()]:
                add_type(project.db, label)
        types, by_id = project.types(), dict[str, Terms]()
        for label, own in terms.items():
            type_id = str(types.id_of(label))
            by_id[type_id] = {**by_id.get(type_id, {}), **own}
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
        _forget(project, stored[name])
