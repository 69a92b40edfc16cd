"""`python -m benchmarks`, which remakes every table."""

import re
import subprocess

import pytest

from benchmarks import __main__ as runner
from tests.helpers import ROOT


def test_it_runs_every_benchmark_that_the_pages_name():
    pages = (page.read_text("utf-8") for page in (ROOT / "docs" / "benchmarks").glob("*.md"))
    named = set(re.findall(r"python (?:-m )?benchmarks[./](\w+)", "".join(pages)))
    listed = {command.split()[0] for own in runner.TABLES.values() for command, _ in own}
    assert named <= listed <= {path.stem for path in (ROOT / "benchmarks").glob("*.py")}


def test_it_resumes_and_goes_on_past_a_failure_or_a_missing_corpus(tmp_path, monkeypatch, capsys):
    commands = [("broken", ""), ("absent", "tac"), ("lexicon --help", "")]
    monkeypatch.setattr(runner, "TABLES", {"page": commands})
    monkeypatch.setattr(runner, "WORK", tmp_path)
    monkeypatch.setattr(runner, "CORPORA", tmp_path)
    monkeypatch.chdir(ROOT)
    assert runner.main([]) == 1
    assert re.search("failed.*lacks tac.*written to", capsys.readouterr().out, re.S)
    assert "a million terms" in (tmp_path / "tables/page/lexicon-help.md").read_text()

    monkeypatch.setattr(subprocess, "run", lambda *_, **__: pytest.fail("It ran again."))
    assert runner.remake("page", *commands[-1]).startswith("kept in")
