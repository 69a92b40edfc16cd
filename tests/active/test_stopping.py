from alner_tui.active.stopping import stopping_hints
from alner_tui.evaluation.records import Hint
from alner_tui.evaluation.scores import Counts
from alner_tui.text import Span


def hints(probes, unseen, first=200):
    memory, batch = {}, {"ADE": unseen}
    return [
        stopping_hints(memory, {"ADE": first * 2**step}, probe, batch)["ADE"]
        for step, probe in enumerate(probes)
    ]


def answers(first, count=20):
    return [Span(n, n + 1, "ADE") for n in range(first, first + count)]


def test_a_model_that_never_predicts_the_type_has_not_learned_it():
    assert set(hints([[]] * 6, Counts(0, 0, 20))) == {Hint.NOT_LEARNED}


def test_steady_answers_level_off_until_they_change():
    probes = [answers(0)] * 3 + [answers(10)]
    assert hints(probes, Counts(18, 1, 2)) == [
        Hint.IMPROVING,
        Hint.IMPROVING,
        Hint.LEVEL,
        Hint.IMPROVING,
    ]


def test_steady_answers_that_miss_most_new_labels_do_not():
    assert Hint.LEVEL not in hints([answers(0)] * 6, Counts(4, 0, 16))


def test_with_few_labels_steady_answers_must_also_be_nearly_all_right():
    assert Hint.LEVEL not in hints([answers(0)] * 3, Counts(16, 0, 4), first=20)
    assert Hint.LEVEL in hints([answers(0)] * 3, Counts(20, 0, 0), first=20)


def test_retraining_without_new_labels_of_the_type_is_no_evidence():
    memory = {}
    for _ in range(10):
        hint = stopping_hints(memory, {"ADE": 30}, answers(0), {"ADE": Counts(1)})
    assert hint == {"ADE": Hint.IMPROVING}
