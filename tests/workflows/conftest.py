import pytest

from alner_tui.export.model import export_model
from tests.helpers import toy_project


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """An exported model that knows the toy corpus."""
    folder = tmp_path_factory.mktemp("exported")
    project = toy_project(folder / "project", settings={"learner": "features"})
    export_model(project, folder / "model")
    return folder / "model"
