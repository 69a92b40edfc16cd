"""Learning the vectors and clusters, once for a project's text."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import file_digest, sha256
from importlib.util import find_spec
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
from alner_tui.text import Sentence

_METHOD = "1"  # Raise it when the same text would give other vectors.
_SIZE = 100
_MOST_SENTENCES = 40_000
_FEWEST_WORDS = 3_000  # Below this, skip-gram learns nothing, and lexical vectors stand alone.
_WORDS_TO_READ = 1_500_000  # A small corpus gets more passes.
_MOST_LOADED_WORDS = 200_000  # A word2vec file lists the commonest first.
_MOST_CLUSTERED = 20_000
_SEQUENCE_CLUSTERS = {"bigrams": ("JK", 512), "sentences": ("L", 256), "fine_sentences": ("M", 512)}
_FILE_REMEDY = (
    "Set features.vectors to a word2vec file: text, or binary with a name ending in .bin."
)


def has_gensim() -> bool:
    """It cannot be installed with pip on Python 3.14."""
    return find_spec("gensim") is not None


def file_fingerprint(path: str) -> str:
    try:
        with Path(path).expanduser().open("rb") as file:
            return file_digest(file, "sha256").hexdigest()[:12]
    except OSError as error:
        raise AlnerError(f"{error.strerror}.", _FILE_REMEDY, path) from None


def project_vectors(resources: Resources, file_print: str) -> Vectors:
    """From the cache if they are there."""
    options, text = resources.settings.features, resources.text
    sample = [text[i] for i in range(0, len(text), ceil(len(text) / _MOST_SENTENCES) or 1)]
    kinds = [k for k, (letters, _) in _SEQUENCE_CLUSTERS.items() if {*letters} & {*options.groups}]
    if resources.cache is None:
        return learn(sample, kinds, options.vectors)
    method = _METHOD if has_gensim() else f"{_METHOD} without gensim"
    name = sha256(ascii([method, file_print, kinds, [s.text for s in sample]]).encode())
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
    words, rows = _read_word2vec(file) if file else _skip_gram(texts)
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


def _skip_gram(texts: list[list[str]]) -> tuple[list[str], Floats]:
    nothing, total = (list[str](), np.zeros((0, _SIZE), np.float32)), sum(map(len, texts))
    if total < _FEWEST_WORDS:
        return nothing
    if not has_gensim():
        words, rows = cooccurrence_vectors(texts, _SIZE)
        return (words, unit(rows - rows.mean(axis=0))) if words else nothing
    from gensim.models import Word2Vec

    # One worker, as several make the result depend on their timing.
    model = Word2Vec(vector_size=_SIZE, sg=1, window=2, min_count=2, workers=1, seed=0)
    model.build_vocab(texts)
    if not len(model.wv):
        return nothing
    model.train(texts, total_examples=len(texts), epochs=min(max(_WORDS_TO_READ // total, 2), 20))
    # On little text all vectors lean one way, which says nothing of any word.
    return model.wv.index_to_key, unit(model.wv.vectors - model.wv.vectors.mean(axis=0))


def _read_word2vec(file: str) -> tuple[list[str], Floats]:
    if not has_gensim():
        remedy = "Install alner on Python 3.13 or earlier, or leave features.vectors unset."
        raise AlnerError("Reading a word2vec file needs gensim, which is missing.", remedy, file)
    from gensim.models import KeyedVectors

    path = Path(file).expanduser().resolve()  # Absolute, so that gensim takes it for no address.
    try:
        loaded = KeyedVectors.load_word2vec_format(
            str(path), binary=".bin" in map(str.lower, path.suffixes), limit=_MOST_LOADED_WORDS
        )
    except (ValueError, EOFError, OSError):
        raise AlnerError("This is not a word2vec file.", _FILE_REMEDY, file) from None
    kept = [row for row, word in enumerate(loaded.index_to_key) if word and preprocess(word)]
    words = [preprocess(loaded.index_to_key[row]) for row in kept]
    return words, unit(np.nan_to_num(loaded.vectors[kept]))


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
