import random
from collections import Counter

import pytest
from scipy.stats import betabinom

from alner_tui.analysis.cases.missed import Missed
from alner_tui.analysis.cases.summary import error_statement
from alner_tui.evaluation.audit import Stratum, draw_sample, interval_of_total
from alner_tui.workflows.cases.auditing import missed_patients
from alner_tui.workflows.cases.visit import occurrences
from tests.cases.sittings import RASH, add_notes, answer_all, project_of, sitting, subject_of


def test_the_interval_of_one_stratum_is_the_beta_binomials():
    low, high = (3 + betabinom.ppf(q, 900, 3 + a, 97.5) for q, a in ((0.025, 0.5), (0.975, 0.75)))
    assert interval_of_total([Stratum(1_000, 100, 3)]) == (low, high)
    assert interval_of_total([Stratum(40, 40, 3), Stratum(9, 9, 1)]) == (4, 4)


def test_every_member_has_its_stated_chance():
    draws = draw_sample(10_000, random.Random(0))
    assert len({draw.rank for draw in draws}) == len(draws)
    assert sum(1 / draw.chance for draw in draws) == pytest.approx(10_000)
    assert Counter(draw.stratum for draw in draws[:100]) == {0: 20, 1: 20, 2: 60}
    assert sorted(draw.rank for draw in draw_sample(2, random.Random(0))) == [0, 1]


@pytest.mark.parametrize("count", [5, 20, 35, 80])
@pytest.mark.parametrize("where", ["first", "last", "anywhere"])
def test_the_interval_holds_however_bad_the_ranking(count, where):
    rng, sizes, held = random.Random(count), (100, 200, 700), 0
    places = {"first": range(100), "last": range(300, 1_000), "anywhere": range(1_000)}
    events = set(rng.sample(places[where], count))
    for _ in range(200):
        draws = draw_sample(1_000, rng)[:100]
        found = ([d.rank in events for d in draws if d.stratum == n] for n in range(3))
        strata = [Stratum(size, len(own), sum(own)) for size, own in zip(sizes, found, strict=True)]
        low, high = interval_of_total(strata)
        held += low <= count <= high
    assert held >= 0.92 * 200


def test_a_clean_sample_never_says_that_nobody_was_missed():
    strata = [Stratum(100, 10, 0), Stratum(200, 10, 0), Stratum(700, 30, 0)]
    estimate, low, high = Missed(strata, 50, 40, 0, 0).still_missed()
    assert (estimate, low) == (0, 0) and high > 50
    assert Missed(strata, 50, 400, 360, 0).still_missed() == (0, 0, high)
    assert Missed([Stratum(100, 2, 0), Stratum(900, 8, 0)], 10, 4, 0, 0).still_missed() is None


def audited(tmp_path):
    quiet = [(f"p{n}", f"Visit {n}. {'Felt odd on it.' if n < 3 else 'Well.'}") for n in range(40)]
    project = project_of(tmp_path, ("known", RASH), *quiet, ("p0", "A second note."))
    answer_all(review := sitting(project))
    assert "not known" in " ".join(error_statement(review.subject.book, None))
    assert review.switch_audit(can_wait=True) is None
    return project, review


def read_note(review):
    if places := occurrences(review.visit.note, "odd"):
        review.add_event(places)
        review.decide(True)
    review.decide(False)


def test_an_audit_of_everyone_finds_exactly_the_missed(tmp_path):
    project, review = audited(tmp_path)
    assert review.skip()
    seen = []
    while review.visit:
        seen.append(review.visit.note.patient)
        read_note(review)
    assert sorted(seen) == sorted(f"p{n}" for n in range(40))
    missed = missed_patients(subject_of(project))
    assert (missed.read, missed.found, missed.known) == (40, 3, 4)
    assert missed.still_missed() == (0, 0, 0)


def test_an_audit_goes_on_in_the_next_sitting_and_speaks_only_for_its_notes(tmp_path):
    project, review = audited(tmp_path)
    for _ in range(25):
        read_note(review)
    next_note = review.visit.note.id
    review.decide(False)
    review.undo()
    review = sitting(project)
    review.switch_audit(can_wait=True)
    assert review.visit.note.id == next_note
    first = missed_patients(review.subject)
    assert (first.population, first.read) == (40, 25)
    add_notes(project, ("new", "Well."))
    assert "nothing of the 1 note imported since" in missed_patients(review.subject).statement()[-1]
    review = sitting(project)
    review.switch_audit(can_wait=True)
    assert missed_patients(review.subject).population == 16
