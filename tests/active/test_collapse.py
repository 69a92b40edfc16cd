from alner_tui.active.collapse import has_collapsed
from alner_tui.text import Example, Sentence, Span
from tests.candidates import Reading, SetModel

EVENT, NOTHING = Reading([[0, 1, 0, 0, 0]]), Reading([[1, 0, 0, 0, 0]])
LABELLED = [Example(Sentence(n, "rash"), (Span(0, 4, "ADE"),)) for n in range(12)]
PROBE = [Sentence(n, "well") for n in range(20)]
WORKING = SetModel({"rash": EVENT, "well": NOTHING})
SILENT = SetModel({"rash": NOTHING, "well": NOTHING})


def test_marking_nothing_or_everything_is_a_collapse():
    assert has_collapsed(SILENT, WORKING, LABELLED, PROBE)
    assert has_collapsed(SetModel({"rash": EVENT, "well": EVENT}), WORKING, LABELLED, PROBE)
    assert not has_collapsed(WORKING, WORKING, LABELLED, PROBE)


def test_following_a_changed_guideline_is_no_collapse():
    emptied = [Example(example.sentence, ()) for example in LABELLED]
    assert not has_collapsed(SILENT, WORKING, emptied, PROBE)
