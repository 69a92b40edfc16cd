"""Training with CRFsuite."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from types import MappingProxyType

import numpy as np
import pycrfsuite
from scipy.sparse import csr_array, vstack

from alner_tui.learners.base import Progress, Resources, Training
from alner_tui.learners.chain import Chain, Floats, bio_penalties
from alner_tui.learners.features.attributes import Extractor, Text
from alner_tui.learners.features.keys import Keys
from alner_tui.learners.features.model import FeatureModel
from alner_tui.learners.features.unsupervised import file_fingerprint, project_vectors
from alner_tui.lexicon.index import HashSet
from alner_tui.text import Example, bio
from alner_tui.text.tokens import Offsets

_WEIGHT = re.compile(r"\) (\d+) --> (\d+): (\S+)")
_UNSEEN = -8.0  # For a tag that no training word had, such as the I of a one-word type.


class FeatureLearner:
    """Trains a linear-chain CRF on word features with CRFsuite."""

    continues = False
    starter_types: Mapping[str, str] = MappingProxyType({})

    def __init__(self, resources: Resources) -> None:
        self.resources, self.settings = resources, resources.settings.features
        self._file_print = file_fingerprint(self.settings.vectors) if self.settings.vectors else ""
        self.device = f"cpu, vectors {self._file_print}" if self._file_print else "cpu"

    @cached_property
    def extractor(self) -> Extractor:
        vectors = project_vectors(self.resources, self._file_print)
        return Extractor(self.settings.groups, self.resources.lexicon, vectors)

    def fit(self, training: Training) -> FeatureModel:
        """CRFsuite takes no partial labels, so types offered on other sentences are fitted apart.

        The model is the product of those CRFs: each reads the others' tags as O. The judged words
        of a verdict are a sequence of their own, with the features that their sentence gives them.
        """
        examples, types = training.examples, bio.types_in(training.examples)
        families = _offered_together(examples, types)
        tagged = {
            own: [
                *((bio.tag(examples[row], own), None) for row in rows),
                *(pair for verdict in training.verdicts for pair in _judged(verdict, own)),
            ]
            for rows, own in families.items()
        }
        sentences = [sentence for family in tagged.values() for sentence, _ in family]
        attributes, design = _design(Text([s.words for s in sentences], self.extractor))
        names = bio.tag_names(types)
        weights = np.zeros((len(attributes), len(names)), np.float32)
        (start, transitions), first = bio_penalties(len(names)), 0
        for done, (own, family) in enumerate(tagged.items()):
            bounds = first + np.cumsum([0, *(len(sentence.tags) for sentence, _ in family)])
            trainer = _Trainer(self.settings.l1, self.settings.l2, self.settings.iterations)
            trainer.watch(training.progress, done, len(tagged))
            for (sentence, part), first in zip(family, bounds.tolist(), strict=False):
                start_at, stop_at = part or (0, len(sentence.tags))
                trainer.add(
                    design, first + start_at, first + stop_at, sentence.tags[start_at:stop_at]
                )
            own_names, first = bio.tag_names(own), bounds[-1]
            states, steps, floor = trainer.solve(len(attributes), len(own_names))
            view = [own_names.index(name) if name in own_names else 0 for name in names]
            weights += states[:, view]
            start, transitions = start + floor[view], transitions + (steps + floor)[view][:, view]
        used = weights.any(axis=1)
        bias = self.settings.entity_bias * (np.arange(len(names)) > 0)
        scores = Chain(start + bias, transitions + bias, np.zeros(len(names)))
        return FeatureModel(types, self.extractor, attributes[used], weights[used], scores)


def _offered_together(
    examples: Sequence[Example], types: Sequence[str]
) -> dict[tuple[int, ...], tuple[str, ...]]:
    """The types that were on offer for the same examples, by those examples' positions."""
    families: dict[tuple[int, ...], tuple[str, ...]] = defaultdict(tuple)
    for label in types:
        rows = tuple(
            row
            for row, example in enumerate(examples)
            if example.offers(label) or any(span.label == label for span in example.spans)
        )
        families[rows] += (label,)
    return families


def _judged(verdict: Example, types: Sequence[str]) -> Iterator[tuple[bio.Tagged, Offsets | None]]:
    """The sentence once for each span that was confirmed or rejected, with that span's words."""
    tagged = bio.tag(verdict, types)
    for span in (span for span in (*verdict.spans, *verdict.rejected) if span.label in types):
        if words := np.flatnonzero(bio.encode(tagged.tokens, [span], types)).tolist():
            yield tagged, (words[0], words[-1] + 1)


def _design(text: Text) -> tuple[Keys, csr_array]:
    """The attributes that occur, and words by attributes."""
    blocks = list(text.blocks())
    attributes = HashSet.of(*(block.keys for block in blocks))
    # Summing the stacked blocks' rows for each word is one sparse product.
    bases = np.cumsum([0, *(len(block.sizes) for block in blocks)])
    items = (np.column_stack([block.items for block in blocks]) + bases[:-1]).ravel()
    chosen = csr_array(
        (np.ones(len(items), np.float32), items, np.arange(0, len(items) + 1, len(blocks))),
        (len(text.words), bases[-1]),
    )
    return attributes.hashes, chosen @ vstack([block.matrix(attributes) for block in blocks], "csr")


class _Trainer(pycrfsuite.Trainer):  # type: ignore[misc]
    """CRFsuite sees attributes and tags as numbers, so its temporary file holds no text."""

    def __init__(self, l1: float, l2: float, iterations: int) -> None:
        options = {"c1": l1, "c2": l2, "max_iterations": iterations}
        super().__init__("lbfgs", options | {"feature.possible_transitions": True}, verbose=False)
        self._iterations, self._done = iterations, 0

    def watch(self, progress: Progress, part: int, parts: int) -> None:
        self._progress: Progress = lambda share: progress((part + share) / parts)

    def add(self, design: csr_array, first: int, stop: int, tags: Sequence[int]) -> None:
        bounds = design.indptr[first : stop + 1]
        counts = design.data[bounds[0] : bounds[-1]].astype(int)  # A bag can hold a word twice.
        columns = list(map(str, design.indices[bounds[0] : bounds[-1]].repeat(counts).tolist()))
        ends = np.r_[0, np.cumsum(counts)][bounds - bounds[0]]
        words = [columns[a:b] for a, b in pairwise(ends.tolist())]
        self.append(words, list(map(str, tags)))

    def message(self, message: str) -> None:
        if message.startswith("***** Iteration"):
            self._done += 1
            self._progress(self._done / self._iterations)

    def solve(self, attribute_count: int, tag_count: int) -> tuple[Floats, Floats, Floats]:
        """Weights of attributes by tags and of transitions, and what to add for entering a tag."""
        with TemporaryDirectory() as folder:
            model, dump = Path(folder) / "model", Path(folder) / "dump"
            self.train(str(model))
            tagger = pycrfsuite.Tagger()
            with tagger.open(str(model)):
                tagger.dump(str(dump))  # `info` parses the same dump, several times slower.
                seen = tagger.labels()
            sections = dump.read_text().partition("STATE_FEATURES")[::2]
        steps, states = np.zeros((tag_count, tag_count)), np.zeros((attribute_count, tag_count))
        for table, section in zip((steps, states), sections, strict=True):
            found = np.fromstring(" ".join(chain(*_WEIGHT.findall(section))), sep=" ").reshape(
                -1, 3
            )
            table[tuple(found[:, :2].astype(int).T)] = found[:, 2]
        floor = np.array([0 if str(tag) in seen else _UNSEEN for tag in range(tag_count)])
        return states, steps, floor
