import pytest

from alner_tui.errors import AlnerError
from alner_tui.store.importing import import_documents
from alner_tui.store.runs import RunStore
from alner_tui.workflows.demo import is_synthetic, prepare_demo
from alner_tui.workflows.processes.simulation import start_simulation
from tests.helpers import alner, toy_documents, toy_project


def test_with_no_terminal_it_runs_headless_and_then_reuses_its_runs(tmp_path):
    project = prepare_demo(tmp_path / "demo")
    strategies = project.settings().strategy
    assert len(strategies) == 2 and "random" in strategies
    with (project.root / "alner.yaml").open("a") as settings:  # The last of a key counts.
        settings.write("initial: 200t\nbatch: 100t\nrounds: 1\nfeatures: {groups: A}\n")
    first = alner("demo", project.root, "--learner", "features")
    assert "synthetic" in first.stderr
    assert all(name in first.stdout for name in (*strategies, "ADE, Duration, Reason"))
    stored = RunStore(project).stamps()
    assert alner("demo", project.root, "--learner", "features").stdout == first.stdout
    assert RunStore(project).stamps() == stored


@pytest.mark.parametrize("content", ["thesis.txt", "project.db", "DEMO.txt"])
def test_a_folder_that_is_not_a_demo_is_left_alone(tmp_path, content):
    (tmp_path / content).write_text("mine")
    with pytest.raises(AlnerError, match="not a demo"):
        prepare_demo(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(content, "mine")]


def test_it_is_called_synthetic_only_while_it_holds_nothing_else(tmp_path):
    project = prepare_demo(tmp_path)
    assert is_synthetic(project)
    import_documents(project, toy_documents(1))
    assert not is_synthetic(prepare_demo(tmp_path))


def test_a_tied_engine_ends_when_its_screen_is_gone(tmp_path):
    project = toy_project(tmp_path, settings={"learner": "features", "features": {"groups": "A"}})
    assert start_simulation(project, project.settings(), tied_to="demo").wait(120) == 0
    assert [run.status for run in RunStore(project).runs()] == ["stopped"]
