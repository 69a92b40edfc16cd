from itertools import islice

import pytest

from alner_tui.active.strategies.rare_first import rare_first
from alner_tui.config import Settings
from alner_tui.learners import Resources, Training, create_learner
from alner_tui.lexicon import Lexicon
from alner_tui.text import Example, Sentence
from tests.candidates import candidates
from tests.helpers import marked, toy_documents

FALLS = [f"She fell in the {room} overnight." for room in ("bathroom", "hall", "garden", "ward")]
LOOKALIKES = [f"The classic classification {n} was used." for n in range(30)]
POOL = [
    Sentence(n, text)
    for n, text in enumerate([*(d.text for d in toy_documents(200)), *FALLS, *LOOKALIKES])
]


def first_picks(label, count, labelled=(), **settings):
    settings = Settings(learner="features", features={"groups": "A"}, **settings)
    learner = create_learner(Resources(settings, Lexicon(), POOL))
    model = learner.fit(Training(labelled, 0))
    fields = {"settings": settings, "types": ("Drug", label), "rare": (label,)}
    fields["lexicon"] = Lexicon().grown(labelled)
    picks = rare_first(candidates(POOL, labelled, model, learner, **fields))
    return [POOL[pick.position].text for pick in islice(picks, count)]


@pytest.mark.parametrize(
    "seed",
    [
        {"examples": {"Incident": ["fell out of bed"]}},
        {"labelling": {"guidelines": {"Incident": "The patient slipped or fell."}}},
    ],
)
def test_phrases_or_a_guideline_start_the_hunt(seed):
    assert set(first_picks("Incident", 4, **seed)) == set(FALLS)


def test_one_labelled_search_hit_starts_the_hunt():
    hit = marked("hit", "He {Incident|fell} from a chair overnight.")
    labelled = [Example(Sentence(999, hit.text), hit.spans)]
    assert len(set(first_picks("Incident", 10, labelled)) & set(FALLS)) >= 3


def test_a_name_alone_does_not_fill_the_queue_with_look_alikes():
    assert len(set(first_picks("Class", 12)) & set(LOOKALIKES)) <= 3
