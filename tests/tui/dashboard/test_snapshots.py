"""After a change that is meant, look at the screens, then run pytest with --snapshot-update."""

import pytest

from alner_tui.store import Project
from alner_tui.tui.dashboard import Dashboard
from tests.helpers import toy_project
from tests.stored_runs import FORTY, NINE, TWO, add_labelling, stored_project

PAGES = {"overview": "1", "selections": "2", "compare": "3", "errors": "4", "runs": "5"}


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    folder = tmp_path_factory.mktemp("snapshots")
    return {
        "two": stored_project(folder / "two", TWO),
        "nine": stored_project(folder / "nine", NINE),
        "forty": stored_project(folder / "forty", FORTY),
        "labelling": add_labelling(toy_project(folder / "labelling")),
        "empty": Project.create(folder / "empty"),
    }


@pytest.fixture(autouse=True)
def colour(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)


async def settle(pilot):
    await pilot.pause()
    await pilot.pause()


@pytest.mark.parametrize("page", PAGES)
def test_small_and_dark(snap_compare, projects, page):
    assert snap_compare(Dashboard(projects["nine"]), [PAGES[page]], (80, 24), settle)


@pytest.mark.parametrize("page", PAGES)
def test_large_and_light_with_forty_types(snap_compare, projects, page):
    assert snap_compare(Dashboard(projects["forty"]), ["t", PAGES[page]], (200, 60), settle)


@pytest.mark.parametrize("page", PAGES)
def test_no_colour_with_two_types(snap_compare, projects, monkeypatch, page):
    monkeypatch.setenv("NO_COLOR", "1")
    assert snap_compare(Dashboard(projects["two"]), [PAGES[page]], (80, 24), settle)


@pytest.mark.parametrize(
    ("name", "key"), [("labelling", "1"), ("empty", "1"), ("two", "question_mark"), ("two", "n")]
)
def test_other_screens(snap_compare, projects, monkeypatch, name, key):
    from alner_tui.active.strategies import RegisteredStrategy
    from alner_tui.tui.dashboard import form

    listed = {
        "random": RegisteredStrategy("", "drawn at random"),
        "lc": RegisteredStrategy("", "the model doubts it"),
    }
    monkeypatch.setattr(form, "STRATEGIES", listed)
    (projects["two"].root / "alner.yaml").write_text(
        "{strategy: random, seeds: 0, initial: 3000t, batch: 1500t, rounds: 4}"
    )
    assert snap_compare(Dashboard(projects[name]), [key], (80, 24), settle)
