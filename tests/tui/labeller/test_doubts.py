import json
import shutil

import pytest
from typer.testing import CliRunner

from alner_tui.cli import app
from alner_tui.store import Project
from alner_tui.store.importing import import_documents
from alner_tui.workflows.doubts import find_doubts
from tests.helpers import marked, toy_documents
from tests.tui.labeller.sittings import labelling, project_of, saved, shown, until

SLIPS = {
    "dropped": "Developed nausea after {Drug|digoxin} on day 100.",
    "retyped": "She takes {ADE|insulin} every 100 hours.",
    "shifted": "Started {Drug|heparin on} day 100.",
}


def run(project, *arguments):
    command = ["doubts", "-p", str(project.root), *arguments]
    return CliRunner().invoke(app, command, catch_exceptions=False)


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    documents = toy_documents(150) + [marked(name, text) for name, text in SLIPS.items()]
    project = project_of(tmp_path_factory.mktemp("doubts"), documents)
    for split in ("held-out", "test"):
        import_documents(project, [marked(split, "{ADE|Vitals} are fine.")], split)
    return project, json.loads(run(project, "--json").stdout)


def test_slips_come_first_with_their_mends_and_held_out_labels_are_left_alone(searched):
    _, doubts = searched
    assert {doubt["document"]: doubt["mend"] for doubt in doubts[:3]} == {
        "dropped": "mark “nausea” as ADE?",
        "retyped": "make “insulin” Drug, not ADE?",
        "shifted": "change “heparin on” to “heparin”?",
    }
    dropped = next(doubt for doubt in doubts if doubt["document"] == "dropped")
    assert (dropped["start"], dropped["end"], dropped["labelled"]) == (10, 16, None)
    assert not {"held-out", "test"} & {doubt["document"] for doubt in doubts}


async def test_a_mend_takes_one_key_and_a_confirmed_label_is_not_raised_again(searched, tmp_path):
    project = Project(shutil.copytree(searched[0].root, tmp_path / "copy"))
    before = saved(project)
    async with labelling(project) as pilot:
        await pilot.press("/", *["down"] * 5, "enter")
        assert searched[1][0]["mend"] in shown(pilot.app)
        await pilot.press("enter")
        mended = pilot.app.session.visit.task.sentence
        await pilot.press("=", "enter")
        confirmed = pilot.app.session.visit.task.sentence
        await pilot.press("enter", "/", *["down"] * 5)
        assert searched[1][1]["mend"] not in shown(pilot.app)
        assert searched[1][2]["mend"] in shown(pilot.app)
    assert [text for text, spans in saved(project).items() if spans != before[text]] == [
        mended.text
    ]
    assert confirmed.id not in {
        doubt.sentence for doubt in find_doubts(project, project.settings())
    }


async def test_the_review_looks_for_slips_by_itself(tmp_path):
    documents = [*toy_documents(40), marked("slip", SLIPS["retyped"])]
    async with labelling(project_of(tmp_path, documents)) as pilot:
        await pilot.press("/", *["down"] * 5)
        assert "Looking for slips" in shown(pilot.app)
        await until(lambda: "Looking for slips" not in shown(pilot.app))
        assert "Drug, not ADE?" in shown(pilot.app)


def test_an_encoder_adds_its_opinion_even_of_one_type_in_a_long_sentence(tmp_path, tiny_encoder):
    documents = [marked(f"d{n}", f"Started {{Drug|heparin}} on day {n}.") for n in range(40)]
    documents += [marked("slip", SLIPS["shifted"]), marked("long", "Walked. " * 150)]
    flags = "--json", "--learner", "transformer", "--encoder", str(tiny_encoder)
    first = json.loads(run(project_of(tmp_path, documents, ["Drug"]), *flags).stdout)[0]
    assert first["mend"] == "change “heparin on” to “heparin”?"


def test_too_few_labels_give_an_empty_list_and_the_reason(tmp_path):
    result = run(project_of(tmp_path, toy_documents(5)), "--json")
    assert json.loads(result.stdout) == [] and "needs 20 labelled" in result.stderr
