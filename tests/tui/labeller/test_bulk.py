from contextlib import closing

import pytest

from alner_tui.errors import AlnerError
from alner_tui.labelling.bulk import find_mentions
from alner_tui.store.search_index import SearchIndex, update_index
from alner_tui.store.sentences import read_examples
from alner_tui.store.types import add_type
from alner_tui.text.terms import Term
from tests.helpers import marked
from tests.tui.labeller.sittings import labelling, project_of, saved, shown, sitting

TEXTS = [
    "Gave {ADE|vitamin K} and {Drug|aspirin}.",
    "{ADE|Vitamin\nK} again.",
    "{ADE|vitamin K} stays.",
    "{ADE|vitamin K deficiency}",
    "Some vitamin K.",
]


def ward(folder):
    return project_of(folder, [marked(f"n{n}", text) for n, text in enumerate(TEXTS)])


def labels(project):
    return [[label for _, label in own] for own in saved(project).values()]


def mentions(session, phrase):
    update_index(session.tasks.project)
    with closing(SearchIndex(session.tasks.project)) as index:
        return find_mentions(session.tasks, index, Term.of(phrase))


async def test_ticked_mentions_are_retyped_deleted_and_undone_a_step_at_a_time(tmp_path):
    project = ward(tmp_path)
    before = saved(project)
    async with labelling(project) as pilot:
        await pilot.press("*", *"vitamin", "space", "k", "enter")
        assert "3 of 5 mentions ticked" in shown(pilot.app)
        await pilot.press("down", "down", "space", "down", "space", "1")
        retyped = [["Drug", "Drug"], ["Drug"], ["ADE"], ["ADE"], ["Drug"]]
        assert labels(project) == retyped
        await pilot.press("x")
        assert labels(project) == [["Drug"], [], ["ADE"], ["ADE"], []]
        await pilot.press("escape", "u")
        assert labels(project) == retyped
    with sitting(project) as later:
        assert "3 sentences" in later.undo_bulk()
        assert later.undo_bulk() == ""
    assert saved(project) == before


def test_a_change_to_a_newer_type_is_no_reading_of_the_sentence_for_it(tmp_path):
    project = ward(tmp_path)
    add_type(project.db, "Vitamin")
    with sitting(project) as session:
        session.change_in_bulk(mentions(session, "vitamin k")[0][:1], "Vitamin")
        assert labels(project)[0] == ["Vitamin", "Drug"]
        assert not read_examples(project)[0].offers("Vitamin")
        session.change_in_bulk(mentions(session, "vitamin k")[0][:1], None)
    assert labels(project)[0] == ["Drug"]


def test_a_colleagues_change_meanwhile_stops_the_whole_step(tmp_path):
    project = ward(tmp_path)
    with sitting(project) as ana, sitting(project, "ben") as ben:
        listed, _ = mentions(ana, "vitamin k")
        ben.change_in_bulk(mentions(ben, "vitamin k")[0][1:2], None)
        before = saved(project)
        with pytest.raises(AlnerError, match="just changed"):
            ana.change_in_bulk(listed, "Drug")
    assert saved(project) == before


def test_an_answer_that_awaits_a_second_opinion_stays_hidden(tmp_path):
    project = project_of(tmp_path, ["Gave aspirin."], overlap=1)
    with sitting(project) as ana:
        ana.accept()
        ana.change_in_bulk(mentions(ana, "aspirin")[0], "ADE")
    with sitting(project, "ben") as ben:
        assert mentions(ben, "aspirin") == ([], 1)
