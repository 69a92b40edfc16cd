"""The file that holds an index: the same number of arrays for each entity type."""

from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def save_arrays(path: Path, arrays: Mapping[str, Sequence[NDArray[Any]]]) -> None:
    with path.open("wb") as file:
        np.savez(file, *chain(*arrays.values()), labels=np.array(list(arrays), str))


def load_arrays(path: Path) -> list[tuple[str, list[NDArray[Any]]]]:
    with np.load(path, allow_pickle=False) as arrays:
        labels = arrays["labels"].tolist()
        each = (len(arrays) - 1) // max(len(labels), 1)
        return [
            (label, [arrays[f"arr_{each * n + i}"] for i in range(each)])
            for n, label in enumerate(labels)
        ]
