"""The guides and the API page, run as they are written."""

import csv
import json
import os
import re
import select
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from alner_tui.store import Project
from tests.helpers import ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell and terminal")


def blocks(page):
    return re.findall(r"```(sh|python)\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)


def label_by_keyboard(command, sentences=3):
    """Press Enter on each sentence, then q."""
    import pty

    keyboard, terminal = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    labeller = subprocess.Popen(f"exec {command}", shell=True, **streams)
    db, deadline = Project(Path("study")).db, time.monotonic() + 120
    try:
        while labeller.poll() is None:
            assert time.monotonic() < deadline
            while select.select([keyboard], [], [], 0.2)[0] and time.monotonic() < deadline:
                os.read(keyboard, 1 << 16)
                if labeller.poll() is not None:
                    break
            done = db.execute("SELECT count(*) FROM labels").fetchone()[0]
            os.write(keyboard, b"\r" if done < sentences else b"q")
    finally:
        labeller.kill()
        os.close(keyboard)
        os.close(terminal)
    assert labeller.wait() == 0
    assert done >= sentences


def open_the_dashboard(command):
    """Go to the Compare page, wait for its table, and quit."""
    import pty

    keyboard, terminal = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    dashboard = subprocess.Popen(f"exec {command}", shell=True, **streams)
    shown, deadline = b"", time.monotonic() + 120
    try:
        while dashboard.poll() is None:
            assert time.monotonic() < deadline
            if select.select([keyboard], [], [], 0.2)[0]:
                shown += os.read(keyboard, 1 << 16)
            else:
                os.write(keyboard, b"q" if b"saving" in shown.lower() else b"3")
    finally:
        dashboard.kill()
        os.close(keyboard)
        os.close(terminal)
    assert dashboard.wait() == 0


def shell(code):
    result = subprocess.run(["sh", "-ec", code], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A working folder with the sample notes, and alner on the path."""
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


def test_comparing_strategies(checkout):
    for _, code in blocks("guides/compare-strategies.md"):
        (open_the_dashboard if code.startswith("alner tui") else shell)(code)
    [experiment] = json.loads(Path("results/summary.json").read_bytes())["experiments"]
    assert [run["status"] for run in experiment["runs"]] == ["finished"] * 6
    assert "rare-first" in Path("results/report.html").read_text("utf-8")


def test_looking_after_a_project(checkout):
    for _, code in blocks("guides/upkeep.md"):
        shell(code)

    def patients(project):
        rows = shell(f"alner export annotations -p {project} -o -").splitlines()
        return {json.loads(row)["doc"] for row in rows}

    assert all(patient.startswith("P") for patient in patients("ward"))  # And so none is a ward.
    assert patients("ward-restored") - patients("ward") == {"P192"}


def test_installing_offline(checkout):
    """Without the gigabytes of dependencies, and so without the steps that fetch torch and the
    encoder. It shows that the wheel holds the data files."""
    build, _, _, install = (code.strip() for _, code in blocks("guides/offline.md"))
    build = f"{build.removesuffix('.')} --no-deps '{ROOT}'"
    if "hatchling" in subprocess.run(build, shell=True, capture_output=True, text=True).stderr:
        pytest.skip("needs a package index, to build the wheel")
    shell(install.replace("python3.14", "python") + " --no-deps")
    installed = {path.name for path in Path("alner-env").rglob("*")}
    assert {"alner", "weights.safetensors", "cases.json", "january.csv", "report.css"} <= installed


def test_labelling_and_the_api(checkout):
    names = {"__name__": "notebook"}
    for language, code in (*blocks("guides/label.md"), *blocks("reference/api.md")):
        if language == "python":
            exec(code, names)
        elif code.startswith("alner label"):
            label_by_keyboard(code)
        else:
            shell(code)

    assert len(Path("predictions.jsonl").read_bytes().splitlines()) == 19
    with Path("events.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {case["type"] for case in csv.DictReader(file)} == {"ADE"}
    assert "vancomycin" in [mention.text for mention in names["mentions"]]
    assert names["drugs"] == [["warfarin"], []]
    assert len(names["curve"]) == 4
