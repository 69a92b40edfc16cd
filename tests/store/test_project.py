import os
import sqlite3

import pytest

from alner_tui.errors import AlnerError
from alner_tui.store import Project
from tests.helpers import alner


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_init_makes_a_private_project_and_never_overwrites_one(tmp_path):
    alner("init", tmp_path / "p", "--labels", "Drug, ADE")
    assert Project(tmp_path / "p").types().names == ("Drug", "ADE")
    assert not any(path.stat().st_mode & 0o007 for path in tmp_path.rglob("*"))
    assert "already a project" in alner("init", tmp_path / "p", check=False).stderr


def test_a_bad_type_name_leaves_no_folder(tmp_path):
    with pytest.raises(AlnerError, match="average"):
        Project.create(tmp_path / "p", ["micro"])
    assert not (tmp_path / "p").exists()


def test_a_later_releases_project_is_left_alone(tmp_path):
    Project.create(tmp_path)
    sqlite3.connect(tmp_path / "project.db").execute("PRAGMA user_version = 99")
    with pytest.raises(AlnerError, match="Upgrade alner"):
        Project(tmp_path).types()
