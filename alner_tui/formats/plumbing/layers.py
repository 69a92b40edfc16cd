"""What INCEpTION's and WebAnno's formats share: layers of features, and a project's folders."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from alner_tui.formats.plumbing.base import Source, document_as_read
from alner_tui.text import Document, Span
from alner_tui.text.spans import attributes_of

_BUILT_IN = ("de.tudarmstadt.", "org.dkpro.", "uima.")
_TYPE_FEATURES = ("value", "label", "type", "entitytype", "category", "tag", "class")
_FLAGS = ("true", "false")


class Annotation(NamedTuple):
    """A span of a layer, in code points, with the features that have a value."""

    start: int
    end: int
    features: Mapping[str, str]


def holds_entities(layer: str) -> bool:
    """The project's own layers and named entities do; tokens, lemmas and the like do not."""
    return layer.endswith(".NamedEntity") or not layer.startswith(_BUILT_IN)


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
    return document_as_read(note, spans, is_whole, source.notices)


def _names(path: Path, stem: str) -> tuple[str, str | None]:
    """A project's export has `annotation/NOTE/USER.xmi`, and `curation/NOTE/CURATION_USER.xmi`."""
    folder = path.resolve().parent
    if folder.parent.name not in ("annotation", "curation"):
        return stem.removesuffix(".txt"), None
    return folder.name.removesuffix(".txt"), stem if folder.parent.name == "annotation" else None


def is_superseded(source: Source) -> bool:
    """A curator's version stands for the annotators', and theirs for the untouched note."""
    folder = source.path.resolve().parent
    if folder.parent.name != "annotation":
        return False
    curated = folder.parent.parent / "curation" / folder.name
    is_curated = curated in source.peers[0].once(_folders)
    source.notices["annotators' versions passed over for the curator's"] += is_curated
    return is_curated or (source.stem == "INITIAL_CAS" and len(list(folder.iterdir())) > 1)


def _folders(source: Source) -> set[Path]:
    return {peer.path.resolve().parent for peer in source.peers}
