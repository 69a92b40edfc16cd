"""The starter model: its files, the types that it knows, and the text that it has seen.

README.md here is its card. `learners/transformer/starter.py` puts its weights to use.
"""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from alner_tui.errors import AlnerError, unknown

WEIGHTS = Path(__file__).with_name("weights.safetensors")
CREDIT = (
    "That was trained on PHEE (MIT), BC5CDR and NCBI-disease (public domain), TAC 2017 ADR and "
    "DrugBank's open vocabulary (CC0), Chia (CC BY 4.0), case reports from E3C (each CC BY, the "
    "collection CC BY-NC) whose adverse events are model-labelled, and synthetic notes."
)

# Each type, with the names that projects give it. Of two in one project, the earlier takes it.
TYPES = {
    "ADE": "ade adr adversedrugevent adversedrugreaction adverseevent adverseeffect"
    " adversereaction sideeffect",
    "Condition": "condition disease disorder problem medicalproblem diagnosis",
    "Dosage": "strength dosage dose",
    "Drug": "drug medication medicine med drugname chemical",
    "Duration": "duration",
    "Frequency": "frequency",
    "Reason": "reason indication",
    "Route": "route",
}
RARE_TYPE = "ADE"
ROLES = ("ADE", "Reason")  # Any condition can be one of these. Only its context tells.

_PHRASE, _ONE_PHRASE_IN = 10, 16  # Words; and how thinly the phrases are sampled.
_SEEN_SHARE, _FEWEST_SEEN = 0.03, 3  # Unrelated notes share well under 1% of their phrases.


class Starter(NamedTuple):
    """A starter's weights, and for each project type that it knows, its own name for that type."""

    weights: Path
    types: Mapping[str, str]


def known_as(name: str) -> str | None:
    """The starter's type that a name stands for, however it is spelled."""
    return next((own for own, names in TYPES.items() if _letters(name) in names.split()), None)


def map_types(names: Iterable[str], chosen: Mapping[str, str | None]) -> dict[str, str]:
    """The starter's type for each of a project's that has one. `chosen` overrides the names."""
    for own in chosen.values():
        if own is not None and own not in TYPES:
            raise unknown("type of the starter model", own, TYPES, "starter_types")
    names = list(names)
    owners = {own: name for name in names if (own := chosen.get(name))}
    for own, aliases in TYPES.items():
        fitting = [name for name in names if name not in chosen and known_as(name) == own]
        if fitting and own not in owners:
            owners[own] = min(fitting, key=lambda name: aliases.split().index(_letters(name)))
    return {name: own for own, name in sorted(owners.items())}


def _letters(name: str) -> str:
    letters = "".join(filter(str.isalpha, name.casefold()))
    return letters if letters.endswith("is") else letters.removesuffix("s")


def phrase_hashes(texts: Iterable[str]) -> np.ndarray:
    """A fixed sample of the texts' phrases, which is the same however they are cut or wrapped."""
    hashes = set()
    for words in (re.findall(r"\w+", text.casefold()) for text in texts):
        for first in range(len(words) - _PHRASE + 1):
            if (
                not (hashed := crc32(" ".join(words[first : first + _PHRASE]).encode()))
                % _ONE_PHRASE_IN
            ):
                hashes.add(hashed)
    return np.array(sorted(hashes), np.uint32)


def has_seen(weights: Path, texts: Iterable[str]) -> bool:
    """Whether enough of the texts were in the starter's training to flatter its scores on them."""
    found = np.isin(phrase_hashes(texts), read_tensors(weights)["seen"])
    return bool(found.sum() >= max(_SEEN_SHARE * len(found), _FEWEST_SEEN))


def read_tensors(weights: Path) -> dict[str, np.ndarray]:
    try:
        return load_file(weights)
    except OSError, SafetensorError:
        remedy = "Set starter to false, or to a file that `python -m starter.build` made."
        raise AlnerError("The starter model cannot be read.", remedy, weights) from None
