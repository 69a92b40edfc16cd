"""The CRF's loss, best path and marginals, against the enumeration of every path."""

from itertools import pairwise, product

import numpy as np
import pytest
import torch
from torch.nn.utils.rnn import pad_sequence

from alner_tui.learners.transformer.crf import BioCrf

TAGS = 5
LENGTHS = np.array([3, 1, 4, 2])


def is_valid(path):
    return all(b % 2 or not b or a in (b - 1, b) for a, b in pairwise((0, *path)))


def enumerate_paths(chain, emissions):
    paths = [path for path in product(range(TAGS), repeat=len(emissions)) if is_valid(path)]
    scores = [
        chain.start[path[0]]
        + sum(emissions[t, tag] for t, tag in enumerate(path))
        + sum(chain.transitions[step] for step in pairwise(path))
        + chain.end[path[-1]]
        for path in paths
    ]
    return np.array(paths), np.exp(scores) / np.exp(scores).sum()


@pytest.fixture(params=range(4))
def case(request):
    torch.manual_seed(request.param)
    crf = BioCrf(TAGS)
    for weights in crf.parameters():
        torch.nn.init.normal_(weights)
    return crf, [3 * torch.randn(length, TAGS) for length in LENGTHS]


def test_marginals_and_best_paths(case):
    crf, sentences = case
    tags, marginals, log_probability = crf.chain().infer(torch.cat(sentences).numpy(), LENGTHS)
    for n, (emissions, stop) in enumerate(zip(sentences, np.cumsum(LENGTHS), strict=True)):
        paths, chances = enumerate_paths(crf.chain(), emissions.double().numpy())
        words = slice(stop - len(emissions), stop)
        assert tags[words].tolist() == paths[chances.argmax()].tolist()
        assert log_probability[n] == pytest.approx(np.log(chances.max()), abs=1e-4)
        expected = np.tensordot(chances, np.eye(TAGS)[paths], 1)
        np.testing.assert_allclose(marginals[words], expected, atol=1e-5)


def test_the_loss_sums_over_the_paths_that_labels_allow(case):
    crf, sentences = case
    allowed = [torch.rand(length, TAGS) < 0.4 for length in LENGTHS]
    for tags in allowed:
        tags[:, 0] = True
    padded = pad_sequence(allowed)
    losses = crf.loss(pad_sequence(sentences), padded, padded.any(dim=2))
    for emissions, tags, loss in zip(sentences, allowed, losses.tolist(), strict=True):
        paths, chances = enumerate_paths(crf.chain(), emissions.double().numpy())
        fits = tags.numpy()[np.arange(len(tags)), paths].all(axis=1)
        assert loss == pytest.approx(-np.log(chances[fits].sum()), abs=1e-3)


def test_a_long_sentence_does_not_underflow():
    emissions = 30 * np.random.default_rng(0).normal(size=(3_000, TAGS))
    inference = BioCrf(TAGS).chain().infer(emissions, np.array([3_000]))
    np.testing.assert_allclose(inference.marginals.sum(axis=1), 1, atol=1e-4)
    assert is_valid(inference.tags)
