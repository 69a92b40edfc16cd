import random
import sys

import pytest
from typer.testing import CliRunner

from alner_tui.cli import app
from alner_tui.errors import AlnerError
from alner_tui.store import Project
from tests.helpers import marked
from tests.tui.labeller.sittings import project_of


def run(project, *arguments):
    return CliRunner().invoke(app, [*arguments, "-p", str(project.root)], catch_exceptions=False)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_kill_loses_no_sentence_and_leaves_no_engine(tmp_path):
    from benchmarks.labelling_terminal import engine_ends, kill_once

    project = project_of(tmp_path, [f"Gave aspirin on day {n}." for n in range(40)])
    rng = random.Random(1)
    for _ in range(2):
        assert kill_once(project, rng) == 0
        assert engine_ends(project)


def test_label_says_what_is_missing(tmp_path):
    with pytest.raises(AlnerError, match="alner import"):
        run(Project.create(tmp_path / "empty"), "label")
    with pytest.raises(AlnerError, match="alner types add"):
        run(project_of(tmp_path / "untyped", ["Well."], types=()), "label")
    with pytest.raises(AlnerError, match="needs a terminal"):
        run(project_of(tmp_path / "ready", ["Well."]), "label", "--learner", "features")


def test_types_are_added_renamed_and_merged_without_losing_a_span(tmp_path):
    project = project_of(tmp_path, [marked("a", "{ADE|Rash} after {Drug|aspirin}.")])
    run(project, "types", "add", "Route,Form")
    run(project, "types", "rename", "ADE", "Harm")
    run(project, "types", "merge", "Drug", "Form")
    assert run(project, "types", "list").stdout.split() == ["Harm", "1", "Route", "0", "Form", "1"]
    with pytest.raises(AlnerError, match="already a type"):
        run(project, "types", "add", "New", "Harm")
    assert "New" not in project.types()
