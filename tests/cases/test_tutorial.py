"""The tutorial, run as it is written, with the starter model and a real terminal."""

import csv
import os
import select
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from alner_tui.store import Project
from alner_tui.workflows.cases.auditing import missed_patients
from alner_tui.workflows.cases.review import Review
from alner_tui.workflows.cases.subject import open_subject
from tests.helpers import ROOT
from tests.test_tutorial import blocks, shell

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell and terminal")


def review_by_keyboard(command, confirmed, audited):
    """Confirm the first cases, audit some patients, and then kill the screen."""
    import pty

    keyboard, terminal = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    project, deadline = Project(Path("safety")), time.monotonic() + 240
    subject = open_subject(project, project.settings(), None)
    watcher, before = Review(subject, "watcher", 99).queue, len(subject.book.verdicts)
    watcher.poll()
    imports, screen = (
        watcher.status.imports,
        subprocess.Popen(f"exec {command}", shell=True, **streams),
    )

    def wait_until(is_done):
        while not is_done():
            assert time.monotonic() < deadline and screen.poll() is None
            if select.select([keyboard], [], [], 0.02)[0]:
                os.read(keyboard, 1 << 16)
            watcher.poll()
            subject.refresh()

    def press(key, count):
        was = count()
        wait_until(lambda: not select.select([keyboard], [], [], 0.05)[0])
        os.write(keyboard, key)
        wait_until(lambda: count() > was)

    def read():
        missed = missed_patients(subject)
        return -1 if not missed or missed.later_notes else missed.notes_read

    try:
        wait_until(lambda: watcher.status.imports > imports and not watcher.status.phase)
        time.sleep(1)  # The screen looks for news four times a second.
        for _ in range(confirmed):
            press(b"y", lambda: len(subject.book.verdicts))
        press(b"A", read)
        for _ in range(audited):
            press(b"n", read)
    finally:
        screen.kill()
        screen.wait()
        os.close(keyboard)
        os.close(terminal)
    assert len(subject.book.verdicts) == before + confirmed


def test_from_a_warehouse_export_to_the_committees_page(tmp_path, monkeypatch, default_encoder):
    shutil.copytree(ROOT / "sample_data" / "warehouse", tmp_path / "sample_data" / "warehouse")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    sittings = iter([(7, 22), (2, 0)])
    for _, code in blocks("guides/find-cases.md"):
        for command in code.splitlines():
            if command.startswith("alner cases"):
                review_by_keyboard(command, *next(sittings))
            else:
                shell(command)

    with Path("cases.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    found = {(row["drug_concepts"], row["first_noted"][:7]) for row in rows}
    assert len({(row["patient"], row["event_concept"]) for row in rows}) == len(rows) == 9
    assert {("warfarin", "2026-01"), ("simvastatin", "2026-02")} <= found
    assert all(row["ward"] for row in rows)
    page = Path("january.html").read_text("utf-8")
    assert "with 95% confidence" in page and "warfarin" in page
    assert not any(row["patient"] in page or row["sentence"] in page for row in rows)
