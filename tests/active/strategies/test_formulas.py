"""Each formula on a case small enough to work out on paper."""

from dataclasses import replace
from itertools import cycle
from math import log, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from alner_tui.active.strategies import diversity, find_strategy, rank
from alner_tui.active.strategies.knowledge import concept_length
from alner_tui.active.strategies.meta_features import meta_features, standardised
from alner_tui.config import Settings
from alner_tui.errors import AlnerError
from alner_tui.lexicon import Lexicon
from tests.candidates import Reading, SetModel, set_candidates

OUT, B_ADE, I_ADE, B_DRUG = np.eye(5)[:4].tolist()
COIN = [0.5, 0, 0, 0.5, 0]  # Entropy ln 2; read as O.
LIKELY_ADE = [0.25, 0.5, 0, 0.25, 0]  # Entropy 1.5 ln 2.
LN2 = log(2)

POOL = {
    "rash and itch": Reading([LIKELY_ADE, OUT, B_ADE], 0.5, (3, 4)),
    "failure , renal acute": Reading([B_ADE, OUT, COIN, COIN], 0.25, (0, 2)),
    "aspirin": Reading([B_DRUG], 0.9, (5, 0)),
}
LABELLED = {"fine": Reading([OUT], 1, (2, 0)), "fever": Reading([LIKELY_ADE], 0.5, (0, 2))}
LEXICON = Lexicon.of([("ADE", "rash"), ("ADE", "acute renal failure"), ("Drug", "aspirin")])

ENTROPY = [1.5 * LN2 / 3, 2 * LN2 / 4, 0]
LC = [0.5, 0.75, 0.1]
# The pool's directions are (.6, .8), (0, 1) and (1, 0); the labelled ones (1, 0) and (0, 1).
DISTANCE = [1 - (0.6 + 0.8) / 2, 1 - (0 + 1) / 2, 1 - (1 + 0) / 2]
POOL_SIMILARITY = [(1 + 0.8 + 0.6) / 3, (0.8 + 1 + 0) / 3, (0.6 + 0 + 1) / 3]

WORKED = {
    "u-ent": ENTROPY,
    "lc": LC,
    "mnlp": [LN2 / 3, 2 * LN2 / 4, -log(0.9)],
    "d-cos": DISTANCE,
    "density": [2, 1, 0],
    "m-ade": [ENTROPY[0] + 0.5 + 0.5, ENTROPY[1] + 0.5, 0],
    "m-focusade": [0.5 - ENTROPY[0], 0.5 - ENTROPY[1], 0],
    "idiv": [0.15, 0.375, 0.05],
    "idd": [0.15 * POOL_SIMILARITY[0], 0.375 * POOL_SIMILARITY[1], 0.05 * POOL_SIMILARITY[2]],
    "dki": [0.5 * (1 + 1 / 3) / 2, 0.75 * 1 / 2, 0.1 * 2 / 2],
}


def worked(**fields):
    return set_candidates(POOL, LABELLED, lexicon=LEXICON, **fields)


@pytest.mark.parametrize("name", WORKED)
def test_scores(name):
    assert find_strategy(name)(worked()) == approx(WORKED[name], abs=1e-9)


def test_meta_features():
    assert {name: values.tolist() for name, values in meta_features(worked()).items()} == {
        "entropy": approx(ENTROPY),
        "present_ADE": [1, 1, 0],
        "in_ontology_ADE": [1, 0, 0],
        "novelty": approx([sqrt(13), sqrt(2), sqrt(17)]),  # From (1, 1).
        "count_ADE": [2, 1, 0],
        "mwom": [0, 1, 0],
    }


def test_features_are_standardised_on_the_labelled_set():
    # There, entropy is 0 and 1.5 ln 2, and the ADE counts are 0 and 1. The rest are constant.
    assert {name: values.tolist() for name, values in standardised(worked()).items()} == {
        "entropy": approx([-1 / 3, -1 / 3, -1]),
        "present_ADE": [1, 1, -1],
        "in_ontology_ADE": [0, 0, 0],
        "novelty": [0, 0, 0],
        "count_ADE": [3, 1, -1],
        "mwom": [0, 0, 0],
    }


def test_ablation_leaves_features_out():
    def without(names):
        return list(standardised(worked(settings=Settings(meta_model={"without": names}))))

    assert without("count,novelty") == ["entropy", "present_ADE", "in_ontology_ADE", "mwom"]
    with pytest.raises(AlnerError, match="No meta-feature is left"):
        without("entropy,present,in_ontology,novelty,count,mwom")


def test_the_longest_concept_covers_a_word():
    terms = ["renal failure", "acute renal", "failure to thrive"]
    lexicon = Lexicon.of([*(("ADE", term) for term in terms), ("Drug", "acute")])
    pool = set_candidates(
        {"no acute renal failure to thrive": None, "renal": None}, lexicon=lexicon
    )
    assert concept_length(pool) == approx([(0 + 2 + 2 + 3 + 3 + 3) / 6, 0])


def test_dropout_disagreement_is_not_entropy():
    class Sampled(SetModel):
        flips = cycle([OUT, B_ADE])

        def sample(self, sentences, seed):
            readings = {"flips once": Reading([next(self.flips), OUT]), "unsure": Reading([COIN])}
            return SetModel(readings).predict(sentences)

    pool = replace(set_candidates({"flips once": None, "unsure": None}), model=Sampled({}))
    assert find_strategy("u-mcd")(pool) == approx([LN2 / 2, 0], abs=1e-6)


def at_angles(degrees):
    return {
        f"w{n}": Reading([OUT], 1, (np.cos(angle), np.sin(angle)))
        for n, angle in enumerate(np.radians(degrees))
    }


def test_k_centre_passes_over_the_neighbour_of_a_pick():
    pool = set_candidates(at_angles([180, 170, 90, 60]), {"seen": Reading([OUT], 1, (1, 0))})
    picks = list(rank(diversity.k_centre, pool))
    assert [pick.position for pick in picks] == [0, 2, 3, 1]
    assert [pick.score for pick in picks] == approx(1 - np.cos(np.radians([180, 90, 30, 10])))


@given(st.lists(st.integers(0, 359), min_size=1, max_size=12))
def test_k_centre_serves_every_sentence_past_its_shortlist(degrees):
    pool = set_candidates(at_angles(degrees), {"seen": Reading([OUT], 1, (1, 0))})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(diversity, "_SHORTLIST", 5)
        patch.setattr(diversity, "_PAIRS_AT_ONCE", 2)
        positions = [pick.position for pick in rank(diversity.k_centre, pool)]
    assert sorted(positions) == list(range(len(degrees)))
