"""Learning the vectors and clusters, once for a project's text."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import file_digest, sha256
from itertools import pairwise
from math import ceil
from pathlib import Path
from uuid import uuid4
from zipfile import BadZipFile

import numpy as np

from alner_tui.errors import AlnerError
from alner_tui.learners.base import Resources
from alner_tui.learners.chain import Floats
from alner_tui.learners.features.cooccurrence import cooccurrence_vectors
from alner_tui.learners.features.keys import keys_of
from alner_tui.learners.features.vectors import (
    Vectors,
    nearest,
    preprocess,
    sentence_vectors,
    sequence_vectors,
    unit,
)
from alner_tui.learners.features.word2vec import REMEDY, read_word2vec
from alner_tui.text import Sentence

_METHOD = "2"  # Raise it when the same text would give other vectors.
_SIZE = 100
_MOST_SENTENCES = 40_000
_FEWEST_WORDS = 3_000  # Below this, neighbours tell nothing, and lexical vectors stand alone.
_MOST_CLUSTERED = 20_000
_SEQUENCE_CLUSTERS = {"bigrams": ("JK", 512), "sentences": ("L", 256), "fine_sentences": ("M", 512)}


def file_fingerprint(path: str) -> str:
    try:
        with Path(path).expanduser().open("rb") as file:
            return file_digest(file, "sha256").hexdigest()[:12]
    except OSError as error:
        raise AlnerError(f"{error.strerror}.", REMEDY, path) from None


def project_vectors(resources: Resources, file_print: str) -> Vectors:
    """From the cache if they are there."""
    options, text = resources.settings.features, resources.text
    sample = [text[i] for i in range(0, len(text), ceil(len(text) / _MOST_SENTENCES) or 1)]
    kinds = [k for k, (letters, _) in _SEQUENCE_CLUSTERS.items() if {*letters} & {*options.groups}]
    if resources.cache is None:
        return learn(sample, kinds, options.vectors)
    name = sha256(ascii([_METHOD, file_print, kinds, [s.text for s in sample]]).encode())
    path = resources.cache / f"vectors-{name.hexdigest()[:16]}.npz"
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile):
        return Vectors.load(path)
    vectors = learn(sample, kinds, options.vectors)
    path.parent.mkdir(parents=True, exist_ok=True)
    vectors.save(unfinished := path.with_suffix(f".{uuid4().hex}"))
    unfinished.replace(path)
    return vectors


def learn(sentences: Sequence[Sentence], kinds: Sequence[str], file: str | None) -> Vectors:
    texts = [[plain for word in s.words if (plain := preprocess(word))] for s in sentences]
    words, rows = _loaded(file) if file else _counted(texts)
    clusters = [
        nearest(_centres(rows, min(most, len(rows) // share)), rows)
        for most, share in ((256, 32), (1_024, 8))
    ]
    keys, order = np.unique(keys_of(words), return_index=True)
    vectors = Vectors(
        keys,
        np.pad(rows[order], ((0, 1), (0, 0))),
        np.pad(np.column_stack(clusters)[order], ((0, 1), (0, 0)), constant_values=-1),
    )
    return replace(vectors, centres={kind: _cluster(kind, texts, vectors) for kind in kinds})


def _counted(texts: list[list[str]]) -> tuple[list[str], Floats]:
    is_enough = sum(map(len, texts)) >= _FEWEST_WORDS
    words, rows = cooccurrence_vectors(texts if is_enough else [], _SIZE)
    # On little text all vectors lean one way, which says nothing of any word.
    return words, unit(rows - rows.mean(axis=0)) if words else rows


def _loaded(file: str) -> tuple[list[str], Floats]:
    words, rows = read_word2vec(Path(file).expanduser())
    plain = list(map(preprocess, words))
    return list(filter(None, plain)), unit(rows[list(map(bool, plain))])


def _cluster(kind: str, texts: list[list[str]], vectors: Vectors) -> Floats:
    numbers: dict[str, int] = {}
    numbered = [[numbers.setdefault(word, len(numbers)) for word in text] for text in texts]
    rows, _ = vectors.of_words(list(numbers))
    if kind == "bigrams":
        pairs = _thinned(np.array(sorted({p for text in numbered for p in pairwise(text)}), int))
        points = sequence_vectors(rows[pairs.reshape(-1, 2)].sum(axis=1))
    else:
        words = np.array([word for text in numbered for word in text], int)
        points = sentence_vectors(rows, words, np.array([len(text) for text in texts], int))
    most = _SEQUENCE_CLUSTERS[kind][1]
    return _centres(points, min(most, len(points) * most // 8_192))


def _thinned(rows: np.ndarray) -> np.ndarray:
    return rows[:: ceil(len(rows) / _MOST_CLUSTERED) or 1]


def _centres(points: Floats, count: int) -> Floats:
    if count < 2:
        return points[:0]
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Repeated text.
        means = KMeans(count, init="random", n_init=1, max_iter=30, random_state=0)
        centres: Floats = means.fit(_thinned(points)).cluster_centers_
    return centres
