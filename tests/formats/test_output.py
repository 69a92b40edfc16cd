"""No command writes over a project's, a model's or an input file."""

import shutil

import pytest

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.output import check_output
from tests.formats.tools import lines, put, row, rows_of, run
from tests.helpers import toy_project

COMMANDS = [("predict", "p", "notes"), ("export", "annotations", "-p", "p")]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    project = toy_project(folder / "p", settings={"learner": "features"})
    run("export", "model", "-p", project.root, "-o", folder / "model")
    put(folder / "notes/a.jsonl", lines(row("a", "Started heparin on day 3.")))
    return folder


@pytest.fixture(autouse=True)
def here(made, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(made, tmp_path / "here"))
    return tmp_path / "here"


def refused(path, *arguments, match=None):
    before = path.is_file() and path.read_bytes()
    with pytest.raises(AlnerError, match=match):
        run(*arguments)
    assert (path.is_file() and path.read_bytes()) == before


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    "name",
    [
        *["p/project.db", "p/runs.db", "p/alner.yaml", "p/project.db-wal", "p/PROJECT.DB"],
        *["notes/../p/project.db", "p/lexicons/own.jsonl", "p/.train.lock", "model/card.json"],
        *["link.jsonl", "linked/card.json"],
    ],
)
def test_own_files_are_refused_however_they_are_spelled(here, command, name):
    (here / "link.jsonl").symlink_to("p/project.db")
    (here / "linked").symlink_to("model")
    with pytest.raises(AlnerError, match=r"project's own|model's folder"):
        run(*command, "-o", name, "--overwrite")


@pytest.mark.parametrize("command", COMMANDS)
def test_a_project_file_that_lies_elsewhere_is_refused(here, command):
    (here / "p/alner.yaml").rename(moved := here / "settings.txt")
    (here / "p/alner.yaml").symlink_to(moved)
    refused(moved, *command, "-o", moved, "--overwrite", match="project's own")


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("name", ["out.jsonl", "p/out.jsonl"])
def test_an_existing_file_is_replaced_only_when_asked(here, command, name):
    refused(put(here / name, "reviewed"), *command, "-o", name, match="--overwrite")
    run(*command, "-o", name, "--overwrite")
    assert rows_of(here / name)


def test_input_is_refused_through_a_link_and_as_a_working_file(here):
    source = put(here / "b.jsonl", lines(row("b", "Stable.")))
    (here / "notes/b.jsonl").symlink_to(source)
    refused(source, *COMMANDS[0], "-o", source, "--overwrite", match="among the input")
    draft = put(here / "out.jsonl.partial", source.read_bytes())
    refused(draft, "predict", "p", draft, "-o", "out.jsonl", match="among the input")


def test_folders_of_output_stay_out_of_a_projects_own(here):
    refused(here, "export", "model", "-p", "p", "-o", "p/models/new", match="project's own")
    run("simulate", "-p", "p", "--strategy", "random", "--initial", "20", "--rounds", "1")
    refused(here, "export", "results", "-p", "p", "-o", "p/cache", match="project's own")


def test_an_encoders_files_are_refused(here):
    put(here / "encoder/pytorch_model.bin", "")
    with pytest.raises(AlnerError, match="model's folder"):
        check_output(put(here / "encoder/vocab.txt", "a"), overwrite=True)
