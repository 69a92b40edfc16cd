"""The tutorial and the API page, run as they are written."""

import csv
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


def test_the_commands_and_examples_run(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {"__name__": "notebook"}
    for language, code in (*blocks("guides/label.md"), *blocks("reference/api.md")):
        if language == "python":
            exec(code, names)
        elif code.startswith("alner label"):
            label_by_keyboard(code)
        else:
            result = subprocess.run(["sh", "-ec", code], capture_output=True, text=True)
            assert result.returncode == 0, result.stderr

    assert len(Path("predictions.jsonl").read_bytes().splitlines()) == 19
    with Path("cases.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {case["type"] for case in csv.DictReader(file)} == {"ADE"}
    assert "vancomycin" in [mention.text for mention in names["mentions"]]
    assert names["drugs"] == [["warfarin"], []]
    assert len(names["curve"]) == 4
