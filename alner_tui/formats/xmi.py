"""UIMA CAS XMI, as INCEpTION and WebAnno export it: with `TypeSystem.xml`, loose or in a zip."""

import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.base import Source
from alner_tui.formats.plumbing.files import check_unpacked_size, open_bytes, suffix_of
from alner_tui.formats.plumbing.layers import (
    Annotation,
    holds_entities,
    is_superseded,
    layered_document,
)
from alner_tui.text import Document

TYPE_SYSTEM = "typesystem.xml"
_PLAIN = ("String", "Boolean", "Integer", "Float", "Double", "Long", "Short")


def is_archive(path: Path) -> bool:
    """Whether a zip file holds one note's export."""
    try:
        with zipfile.ZipFile(path) as archive:
            return TYPE_SYSTEM in map(str.lower, archive.namelist())
    except zipfile.BadZipFile:
        return False


def read(source: Source) -> Iterator[Document]:
    if is_superseded(source):
        return
    cas = _load(*_contents(source.path), source.path)
    layers = {}
    for kind in cas.typesystem.get_types():
        if not (
            holds_entities(kind.name) and cas.typesystem.subsumes("uima.tcas.Annotation", kind)
        ):
            continue
        found = [own for own in cas.select(kind) if own.type.name == kind.name]
        if any(feature.name in ("Governor", "next") for feature in kind.all_features):
            source.notices["relations ignored"] += len(found)
            continue
        names = [
            feature.name
            for feature in kind.all_features
            if feature.name not in ("begin", "end")
            and any(cas.typesystem.subsumes(f"uima.cas.{p}", feature.rangeType) for p in _PLAIN)
        ]
        # The library renames the features `type` and `self`, with an underscore.
        shown = [name.rstrip("_") for name in names]
        layers[kind.name] = shown, [Annotation(a.begin, a.end, _values(a, names)) for a in found]
    yield layered_document(source, cas.sofa_string or "", layers)


def _values(annotation: Any, names: list[str]) -> dict[str, str]:
    values = {name.rstrip("_"): annotation.get(name) for name in names}
    return {k: str(v).lower() if isinstance(v, bool) else str(v) for k, v in values.items() if v}


def _contents(path: Path) -> tuple[bytes, bytes]:
    """The annotations, and their type system."""
    if suffix_of(path) == ".zip":
        try:
            with zipfile.ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist())
                check_unpacked_size(path, path.stat().st_size, size)
                names = {name.lower(): name for name in archive.namelist()}
                (note,) = (names[name] for name in names if name.endswith(".xmi"))
                return archive.read(note), archive.read(names[TYPE_SYSTEM])
        except zipfile.BadZipFile, zlib.error, ValueError, KeyError, RuntimeError:
            problem = "This is not a zip of one .xmi file and its TypeSystem.xml."
            raise AlnerError(problem, "Unpack it, and import the folder.", path) from None
    names_tried = ("TypeSystem.xml", TYPE_SYSTEM, "typeSystem.xml")
    places = (folder / name for folder in path.resolve().parents[:3] for name in names_tried)
    if (types := next(filter(Path.is_file, places), None)) is None:
        raise AlnerError("Its TypeSystem.xml is missing.", "Put that file beside it.", path)
    with open_bytes(path) as file:
        return file.read(), types.read_bytes()


@lru_cache(maxsize=1)  # Every note of an export has the same, and it is slow to read.
def _type_system(content: bytes) -> Any:
    import cassis

    return cassis.load_typesystem(io.BytesIO(content))


def _load(note: bytes, types: bytes, path: Path) -> Any:
    try:
        import cassis
    except ImportError:
        remedy = "Install it with: pip install 'alner[inception]'."
        raise AlnerError("Reading XMI takes the package dkpro-cassis.", remedy, path) from None
    if any(b"<!ENTITY" in content.replace(b"\0", b"") for content in (note, types)):
        problem = "This XML declares entities, which could expand without limit."
        raise AlnerError(problem, "Remove its <!ENTITY> declarations.", path)
    try:
        with warnings.catch_warnings(action="ignore"):  # They can quote the note.
            return cassis.load_cas_from_xmi(io.BytesIO(note), _type_system(types))
    except Exception:  # The library has no error class of its own, and its messages quote text.
        problem = "This is not well-formed UIMA CAS XMI 1.0, or does not fit its TypeSystem.xml."
        raise AlnerError(problem, "Export both again, as XML 1.0.", path) from None
