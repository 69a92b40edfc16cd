"""How a simulation starts: the initial set, the validation set and the pool that is left."""

from collections.abc import Sequence

import numpy as np

from alner_tui.active.oracle import GoldOracle
from alner_tui.active.seeds import generator
from alner_tui.config import Settings
from alner_tui.config.budget import Budget
from alner_tui.text import Sentence

PAPER_RATIO = (4_006, 1_249, 3_949)  # Initial, validation, pool (paper 1, section 4.3).
_CLUSTERS = 10


def draw_initial_set(oracle: GoldOracle, settings: Settings, seed: int) -> None:
    """Have a new oracle answer it. It is the same for every strategy and learner of a seed."""
    if settings.split == "kmeans":
        oracle.answered, oracle.validation, rest = kmeans_split(oracle.sentences)
        oracle.pool_size = len(rest)
    elif settings.initial != "0":
        order = generator(seed, 0, "initial").permutation(len(oracle.sentences))
        oracle.answer((oracle.sentences[row] for row in order), Budget.parse(settings.initial))


def kmeans_split(sentences: Sequence[Sentence]) -> list[list[int]]:
    """Deal the sentences out, cluster by cluster and from the centre outward, in the paper's ratio.

    The embedding is latent semantic analysis (TF-IDF, then SVD), which no learner or seed changes.
    """
    from sklearn.cluster import KMeans
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    documents = [[word.casefold() for word in sentence.words] for sentence in sentences]
    weights = TfidfVectorizer(analyzer=list, sublinear_tf=True).fit_transform(documents)
    left, strengths, _ = randomized_svd(weights, min(100, *weights.shape), random_state=0)
    distances = KMeans(min(_CLUSTERS, len(sentences)), n_init=3, random_state=0).fit_transform(
        normalize(left * strengths)
    )
    shares = np.array(PAPER_RATIO) / sum(PAPER_RATIO)
    parts: list[list[int]] = [[], [], []]
    for dealt, index in enumerate(np.lexsort((distances.min(axis=1), distances.argmin(axis=1))), 1):
        owed = shares * dealt - [len(part) for part in parts]
        parts[owed.argmax()].append(sentences[index].id)
    return parts
