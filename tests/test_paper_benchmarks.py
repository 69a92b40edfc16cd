"""The papers' commands, on a toy corpus."""

import json
import subprocess
import sys

import pytest

from alner_tui.cli.compare_features import compare_features
from alner_tui.errors import AlnerError
from tests.helpers import ROOT, toy_documents, toy_project


@pytest.fixture
def benchmark(tmp_path):
    (tmp_path / "toy").mkdir()

    def run(script, pool_size, *arguments):
        for name, count in (("pool", pool_size), ("test", 30)):
            rows = [
                {
                    "id": document.id,
                    "text": document.text,
                    "spans": [
                        {"start": s.start, "end": s.end, "label": s.label} for s in document.spans
                    ],
                }
                for document in toy_documents(count, count, name)
            ]
            (tmp_path / "toy" / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
        command = [sys.executable, "-X", "utf8", "-m", f"benchmarks.{script}", tmp_path / "toy"]
        command += ["--work", tmp_path / "work", *arguments]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=ROOT)
        assert result.returncode == 0, result.stderr
        return result

    return run


def test_paper_1_resumes(benchmark):
    flags = ("--parts", "features", "--strategy", "random,m-ade", "--seeds", "0,1")
    first, again = (benchmark("paper1", 480, *flags) for _ in range(2))
    for text in ("Table 1, toy", "Against random", "Tables 4 and 5", "| B-Init | 2 |", "| m-ade |"):
        assert text in first.stdout
    assert "seed 1" in first.stderr
    assert (again.stdout, again.stderr) == (first.stdout, "")


def test_paper_2_stops_at_the_target(benchmark):
    tables = benchmark("paper2", 80, "--features", "A,AB", "--batch", "25", "--seeds", "0").stdout
    assert "| AB |" in tables.partition("Table 3")[0]
    rates = tables.partition("Table 3")[2].partition("Figure 4")[0]
    assert rates.count("%") == 5 * 2 * 3


def test_compare_features_tests_each_set_against_the_first(tmp_path, capsys):
    project = toy_project(tmp_path / "project")
    compare_features("b,ab", project.root)
    header, baseline, better = map(str.split, capsys.readouterr().out.splitlines())
    assert (header[-2:], baseline[0], better[0]) == (["t", "p"], "B", "AB")
    assert float(better[4]) > float(baseline[4])
    assert float(better[5]) > 0
    with pytest.raises(AlnerError, match="letters ABCDGHJKLM"):
        compare_features("A,XYZ", project.root)
