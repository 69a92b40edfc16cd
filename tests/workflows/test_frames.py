import os
import shutil
import signal
import sys
from datetime import datetime
from pathlib import Path

import pandas
import pytest

from alner_tui.api import AlnerError, load_model, predict_frame
from tests.helpers import ROOT, toy_documents
from tests.test_tutorial import blocks, shell

pytestmark = pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")

TEXTS = [d.text for d in toy_documents(40, 2)] + [None, "", "Denies rash after warfarin on day 2."]


@pytest.fixture
def frame():
    seen = datetime(2024, 1, 2, 3, 4)
    notes = pandas.DataFrame({"note": range(len(TEXTS)), "text": TEXTS, "label": "x", "seen": seen})
    return notes.set_axis([f"row {n}" for n in notes.note])


def test_pandas_gets_a_row_for_each_span(model, frame):
    spans = predict_frame(loaded := load_model(model), frame, "text")
    assert list(spans)[:7] == ["note", "note_label", "seen", "start", "end", "label", "confidence"]
    found = [(n, m) for n, own in enumerate(loaded.predict_many(TEXTS)) for m in own]
    columns = ["note", "start", "end", "label", "confidence", "span", "negated", "drugs"]
    assert len(found) > 20 and spans[columns].to_numpy().tolist() == [
        [n, m.start, m.end, m.label, m.confidence, m.text, "negated" in m.cues, list(m.drugs)]
        for n, m in found
    ]
    assert list(spans.index) == [f"row {n}" for n, _ in found]
    assert set(predict_frame(model, frame, types=["ADE"]).label) == {"ADE"}
    empty = predict_frame(loaded, frame[:0])
    assert empty.empty and empty.dtypes.equals(spans.dtypes)


def test_a_wrong_frame_or_column_is_named(model, frame):
    with pytest.raises(AlnerError, match="Did you mean 'text'"):
        predict_frame(model, frame, "Text")
    with pytest.raises(AlnerError, match="Row 1: This is a int"):
        predict_frame(model, frame, "note")
    with pytest.raises(AlnerError, match="given a Series"):
        predict_frame(model, frame.text)


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """The working folder, which Java cannot change once it has started."""
    folder = tmp_path_factory.mktemp("desk")
    shutil.copytree(ROOT / "sample_data", folder / "sample_data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        patch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.chdir(folder)
        yield folder


@pytest.fixture(scope="module")
def spark(desk):
    sql = pytest.importorskip("pyspark.sql")
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("Spark needs Java")
    options = {
        "spark.master": "local[2,2]",  # Two cores, and two tries at each task.
        "spark.ui.enabled": "false",
        "spark.local.dir": str(desk / "scratch"),
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",  # It starts sooner.
    }
    with sql.SparkSession.builder.config(map=options).getOrCreate() as session:
        yield session


def test_spark_gives_the_same_spans_though_a_worker_is_killed(model, frame, spark, tmp_path):
    mark = tmp_path / "killed"

    def fragile(batches):
        for batch in batches:
            yield batch
            if not mark.exists() and 0 in batch["note"].to_pylist():
                mark.touch()
                os.kill(os.getpid(), signal.SIGKILL)

    notes = spark.createDataFrame(frame)
    copy = shutil.copytree(model, tmp_path / "model")
    spans = predict_frame(copy, notes.mapInArrow(fragile, notes.schema), "text")
    shutil.rmtree(copy)  # As on another machine.
    expected = predict_frame(model, frame, "text")
    assert [row.asDict() for row in spans.collect()] == expected.to_dict("records")
    assert mark.exists()
    with pytest.raises(AlnerError, match="holds bigint"):
        predict_frame(model, notes, "note")


def test_the_guide_runs(model, spark):
    """A small model stands in for the one that the first block exports, as each load takes long."""
    (_, export), *steps = blocks("guides/warehouse.md")
    shell(export.replace("alner export model -p screening -o model", f"cp -r {model} model"))
    for language, code in steps:
        exec(code, {}) if language == "python" else shell(code)
    whole, events = pandas.read_parquet("spans.parquet"), pandas.read_parquet("events")
    assert len(whole) > 10 and pandas.read_parquet("spans").equals(whole.drop(columns="note_date"))
    assert len(pandas.read_csv("NOTE_NLP.csv")) == (whole.note_date < "2026-02").sum()
    ruled_out = whole[["negated", "hypothetical", "family", "allergy"]].any(axis="columns")
    assert sorted(events.note_id) == sorted(whole.note[(whole.label == "ADE") & ~ruled_out]) != []
