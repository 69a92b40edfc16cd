"""Patients, where a note's folder plainly names one: `notes/PATIENT/day1.txt`."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

_PATIENT = re.compile(r"(?:patient|pat|pt|mrn|subject|subj|p(?=\d{3}))[-_ ]?\d[\w-]*", re.I)
_DATE = re.compile(r"(?:19|20)\d\d(?:[-_. ]?(?:[01]\d|q[1-4])(?:[-_. ]?[0-3]\d)?)?", re.I)
_OTHER_WORDS = frozenset(
    """train training test testing dev val valid validation batch part fold set split chunk shard
    round run version v export data corpus gold annotator note notes text txt docs documents files
    report reports letter letters discharge radiology pathology nursing progress consult clinic
    ward site hospital unit year month week day visit admission encounter old new labelled labeled
    unlabelled unlabeled jan feb mar apr jun jul aug sep oct nov dec january february march july
    september october november december""".split()
)
_MANY = 20  # More folders than a hospital has kinds of note.


def patients_of(paths: Sequence[Path]) -> dict[Path, str]:
    """The outermost level of folders that are named like patients gives each file its own."""
    if not paths:
        return {}
    resolved = {folder: folder.resolve() for folder in {path.parent for path in paths}}
    root = Path(os.path.commonpath(list(resolved.values())))
    if _PATIENT.fullmatch(root.name):
        return dict.fromkeys(paths, root.name)
    below = {path: (*resolved[path.parent].parts[len(root.parts) :], path.name) for path in paths}
    for depth in range(1, max(map(len, below.values()))):
        folders = defaultdict(list)
        for path, parts in below.items():
            if len(parts) > depth:
                folders[parts[:depth]].append(path)
        files = Counter(below[path][depth:] for own in folders.values() for path in own)
        if _are_patients({parts[-1] for parts in folders}, files):
            names = _names(folders)
            return {path: names[parts] for parts, own in folders.items() for path in own}
    return {}


def _is_other(name: str) -> bool:
    """Whether a folder is named after a date, a batch, a place or a kind of note."""
    words = re.findall(r"[^\W\d_]+", name.lower())
    return bool(_DATE.fullmatch(name)) or not _OTHER_WORDS.isdisjoint(words)


def _are_patients(names: Collection[str], files: Counter[tuple[str, ...]]) -> bool:
    if all(map(_PATIENT.fullmatch, names)):
        return True
    if len(names) < 2 or sum(map(_is_other, names)) > len(names) / 2:
        return False
    are_numbered = all(re.search(r"\d{3}", name) for name in names)
    are_few_each = files.total() <= 50 * len(names)
    are_alike = len(names) > 2 and len(files) <= files.total() / 2  # Each has its `day1.txt`.
    return are_numbered or (are_few_each and (are_alike or len(names) >= _MANY))


def _names(folders: Collection[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    """`2023/17` and `2024/17` are one patient, but two hospitals may each have a patient 17."""
    places = {p: "/".join(name for name in p if not _DATE.fullmatch(name)) for p in folders}
    uses = Counter(name for name, _ in {(parts[-1], place) for parts, place in places.items()})
    return {parts: place if uses[parts[-1]] > 1 else parts[-1] for parts, place in places.items()}
