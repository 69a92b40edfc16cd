"""What INCEpTION's and WebAnno's formats share: layers of features, and a project's folders."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.base import Source, document_as_read, own_stretches
from alner_tui.formats.plumbing.files import read_text
from alner_tui.text import Document, Span
from alner_tui.text.spans import attributes_of

PROJECT_FILE = re.compile(r"exportedproject\d*\.json")

_BUILT_IN = ("de.tudarmstadt.", "org.dkpro.", "uima.")
_STRUCTURE = re.compile(r"\.(?:syntax|textspan|structured|util)\.|\.(?:Token|Sentence|Paragraph)$")
_TYPE_FEATURES = ("value", "label", "type", "entitytype", "category", "tag", "class")
_FLAGS = ("true", "false")


class Annotation(NamedTuple):
    """A span of a layer, in code points, with the features that have a value."""

    start: int
    end: int
    features: Mapping[str, str]


def holds_entities(layer: str) -> bool:
    """The project's own layers and named entities do; tokens, lemmas and the like do not."""
    is_built_in = layer.startswith(_BUILT_IN) or _STRUCTURE.search(layer)
    return layer.endswith(".NamedEntity") or not is_built_in


def _type_feature(layer: str, features: Sequence[str], found: Sequence[Annotation]) -> str | None:
    """The feature that gives a span's type. Without one, the layer's name does."""
    named = {name.lower(): name for name in features}
    for name in (*_TYPE_FEATURES, layer.lower()):
        if name in named:
            return named[name]
    is_sole = len(features) == 1 and layer.lower().endswith(("entity", "entities", "span", "ner"))
    is_flag = is_sole and any(a.features.get(features[0]) in _FLAGS for a in found)
    return features[0] if is_sole and not is_flag else None


def layered_document(
    source: Source, text: str, layers: Mapping[str, tuple[Sequence[str], Sequence[Annotation]]]
) -> Document:
    """`layers` gives each entity layer's features and annotations."""
    name, annotator = _names(source.path, source.stem)
    note = Document(name, text, source=str(source.path), annotator=annotator)
    spans, is_whole = [], True
    for layer, (features, found) in layers.items():
        short = layer.rpartition(".")[2]
        typed = _type_feature(short, features, found)
        for start, end, values in found:
            label = values.get(typed) if typed else short
            if label and text[start:end].strip():
                others = {key: value for key, value in values.items() if key != typed}
                spans.append(Span(start, end, label, attributes=attributes_of(others)))
            else:
                is_whole &= not text[start:end].strip()
    if not layers or source.stem == "INITIAL_CAS":
        return replace(note, annotator=None)
    if source.path in source.peers[0].once(_unfinished):
        source.notices["notes that were not finished, of which only the spans count"] += 1
        return replace(note, spans=tuple(spans), labelled=own_stretches(spans))
    return document_as_read(note, spans, is_whole, source.notices)


def _names(path: Path, stem: str) -> tuple[str, str | None]:
    """A project's export has `annotation/NOTE/USER.xmi`, and `curation/NOTE/CURATION_USER.xmi`."""
    folder = path.resolve().parent
    if folder.parent.name not in ("annotation", "curation"):
        return stem.removesuffix(".txt"), None
    return folder.name.removesuffix(".txt"), stem if folder.parent.name == "annotation" else None


def is_superseded(source: Source) -> bool:
    """A curator's finished version stands for the annotators', and theirs for any other."""
    is_passed_over = source.path in source.peers[0].once(_superseded)
    notice = "versions passed over for the curator's finished one, or for the annotators'"
    source.notices[notice] += is_passed_over and source.stem != "INITIAL_CAS"
    return is_passed_over


def _versions(source: Source) -> dict[tuple[Path, str], list[tuple[str, Path]]]:
    """For each project and note, whose each file is. A curator's has no name."""
    versions: dict[tuple[Path, str], list[tuple[str, Path]]] = {}
    for peer in source.peers:
        folder = peer.path.resolve().parent
        if folder.parent.name in ("annotation", "curation"):
            who = peer.stem if folder.parent.name == "annotation" else ""
            versions.setdefault((folder.parent.parent, folder.name), []).append((who, peer.path))
    return versions


def _superseded(source: Source) -> set[Path]:
    unfinished, superseded = source.once(_unfinished), set()
    for versions in source.once(_versions).values():
        ranks = {
            path: 0 if who == "INITIAL_CAS" else 2 if who else 1 if path in unfinished else 3
            for who, path in versions
        }
        superseded |= {path for path, rank in ranks.items() if rank < max(ranks.values())}
    return superseded


def _unfinished(source: Source) -> set[Path]:
    """A project exports a note as soon as someone opens it, and says elsewhere how far they got."""
    versions = source.once(_versions)
    started = {project: _started(project) for project in {project for project, _ in versions}}
    return {
        path
        for (project, note), own in versions.items()
        for who, path in own
        if (note, who) in started[project]
    }


def _started(project: Path) -> set[tuple[str, str]]:
    """Each note and person whose work is not finished."""
    path = next((path for path in project.iterdir() if PROJECT_FILE.fullmatch(path.name)), None)
    try:
        facts = json.loads(read_text(path)) if path else {}
        return {
            (note["name"], note.get("user", ""))
            for note in (*facts.get("source_documents", ()), *facts.get("annotation_documents", ()))
            if note["state"] not in ("FINISHED", "CURATION_FINISHED")
        }
    except ValueError, KeyError, TypeError, AttributeError, RecursionError:
        raise AlnerError("This file is damaged.", "Export the project again.", path) from None
