from itertools import islice
from statistics import fmean

import numpy as np
import pytest

from alner_tui.active.sampling import SampleMember, asking_order, stratify, stratum_sizes
from alner_tui.config.settings import CostSettings
from alner_tui.evaluation.copies import families
from alner_tui.evaluation.cost import Cost
from alner_tui.evaluation.estimates import Observation, StratifiedSample
from alner_tui.evaluation.timing import refit
from alner_tui.lexicon import Lexicon
from alner_tui.text import Example, Sentence, Span

ADE = (Span(0, 4, "ADE"),)


def seen(stratum, gold=(), predicted=(), types=None):
    return Observation(stratum, Example(Sentence(0, "rash"), gold, types), predicted)


def estimate(observations, sizes):
    return StratifiedSample(observations, sizes, ["ADE"]).estimates(np.random.default_rng(0))["ADE"]


def test_intervals_cover_the_truth_where_the_cued_spans_are_the_easy_ones():
    population = [seen("cue", ADE, ADE)] * 80 + [seen("cue", (), ADE)] * 20
    population += [seen("", ADE)] * 40 + [seen("")] * 1860
    truth, rng, found = 160 / (160 + 20 + 40), np.random.default_rng(0), []
    for _ in range(60):
        members = [SampleMember(n, one.stratum, rng.random()) for n, one in enumerate(population)]
        rows = islice(asking_order(members), 120)
        found.append(estimate([population[row] for row in rows], stratum_sizes(members)))
    assert fmean(one.low <= truth <= one.high for one in found) >= 0.93
    assert fmean(one.f1 for one in found) == pytest.approx(truth, abs=0.04)


def test_recall_allows_for_misses_where_few_sentences_were_checked():
    checks = [seen("marked", ADE, ADE)] * 30 + [seen("")] * 10
    sample = StratifiedSample(checks, {"marked": 40, "": 1_000}, ["ADE"])
    rng = np.random.default_rng(0)
    assert sample.recalls(rng)["ADE"].low < 0.3 and sample.precisions(rng)["ADE"].low > 0.8


def test_copies_of_one_check_tell_no_more_than_it_does():
    text = "She came out in a rash on both arms two days after the drug."
    assert families({4: text, 5: "Well.", 6: f"Today: {text}"}) == {4: 4, 5: 5, 6: 4}
    checks = [seen("", ADE, ADE)] * 40 + [seen("", ADE)] * 40
    copies = [one._replace(family=n // 8) for n, one in enumerate(checks)]
    apart, together = (estimate(own, {"": 500}) for own in (checks, copies))
    assert together.f1 == apart.f1 and together.low < apart.low - 0.05


def test_too_few_spans_or_an_unsampled_stratum_give_no_figure():
    hits = [seen("cue", ADE, ADE)] * 10
    assert estimate([], {}) is None
    assert estimate(hits[:9], {"cue": 50}) is None
    assert estimate(hits, {"cue": 50, "": 500}) is None
    assert estimate(hits, {"cue": 50}).low < 0.9


def test_a_sentence_that_was_not_read_for_a_type_does_not_count_against_it():
    observations = [seen("", ADE, ADE)] * 10 + [seen("", (), ADE, frozenset({"Drug"}))] * 10
    assert estimate(observations, {"": 100}).f1 == 1


def test_a_sentence_goes_to_the_stratum_of_its_rarest_cue():
    lexicon = Lexicon.of([("Drug", "aspirin"), ("ADE", "rash")])
    sentences = [Sentence(n, text) for n, text in enumerate(["aspirin", "aspirin rash", "well"])]
    assert stratify(sentences, lexicon) == ["Drug", "ADE", ""]


def test_the_cost_model_is_refitted_once_there_are_enough_times():
    timed = [Cost(1, 5 + n, n % 4, 0.1 * (5 + n) + 2 * (n % 4)) for n in range(40)]
    assert refit(timed[:10], CostSettings()) == CostSettings()
    rates = refit(timed, CostSettings())
    assert (rates.seconds_per_token, rates.seconds_per_span) == pytest.approx((0.1, 2))
